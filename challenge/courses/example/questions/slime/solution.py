slime = int(input())
tank = int(input())
nights = 0
while slime <= tank:
    slime = slime * 2
    nights = nights + 1
print(nights)
