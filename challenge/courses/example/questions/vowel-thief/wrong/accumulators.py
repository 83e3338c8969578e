sign = input()
left = ""
for character in sign:
    if character not in "aeiouAEIOU":
        left = character
print(left)
