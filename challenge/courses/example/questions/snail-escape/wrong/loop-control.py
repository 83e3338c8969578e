depth = int(input())
height = 0
day = 0
while True:
    day = day + 1
    height = height + 5
    height = height - 2
    if height >= depth:
        break
print(day)
