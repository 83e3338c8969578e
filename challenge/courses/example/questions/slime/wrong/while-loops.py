slime = int(input())
tank = int(input())
nights = 0
while slime <= tank:
    bigger = slime * 2
    nights = nights + 1
print(nights)
