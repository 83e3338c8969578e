depth = int(input())
height = 0
day = 0
while True:
    day = day + 1
    height = height + 5
    if height >= depth:
        break
    height = height - 2
print(day)
