def has_digit(text):
    for character in text:
        if character in "0123456789":
            return True
        else:
            return False
    return False


def is_allowed(password):
    return len(password) >= 8 and has_digit(password)
