sign = input()
left = ""
for character in len(sign):
    if character not in "aeiouAEIOU":
        left = left + character
print(left)
