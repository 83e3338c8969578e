sides = int(input())
needed = int(input())
for red in range(1, sides + 1):
    ways = 0
    for blue in range(1, sides + 1):
        if red + blue >= needed:
            ways = ways + 1
print(ways)
