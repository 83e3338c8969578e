sides = int(input())
needed = int(input())
ways = 0
for red in range(1, sides):
    for blue in range(1, sides):
        if red + blue >= needed:
            ways = ways + 1
print(ways)
