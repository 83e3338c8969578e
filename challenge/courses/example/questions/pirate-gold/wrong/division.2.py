coins = int(input())
pirates = int(input())
print("Each pirate:", coins // pirates)
print("Parrot:", pirates % coins)
