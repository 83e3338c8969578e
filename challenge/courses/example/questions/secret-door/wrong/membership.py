word = input().lower()
if word in "z":
    print("Snore")
else:
    print(word[-1] + word[1:-1] + word[0])
