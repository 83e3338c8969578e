coins = int(input())
pirates = input()
print("Each pirate:", coins // pirates)
print("Parrot:", coins % pirates)
