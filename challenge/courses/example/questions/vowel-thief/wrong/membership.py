sign = input()
left = ""
for character in sign:
    if character != "aeiouAEIOU":
        left = left + character
print(left)
