word = input().lower()
if "z" in word:
    print("Snore")
else:
    print(word[-1] + word[1:] + word[0])
