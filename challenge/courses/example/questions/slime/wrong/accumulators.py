slime = int(input())
tank = int(input())
nights = 1
while slime <= tank:
    slime = slime * 2
    nights = nights + 1
print(nights)
