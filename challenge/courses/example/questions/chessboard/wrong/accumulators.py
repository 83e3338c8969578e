rows = int(input())
columns = int(input())
line = ""
for row in range(rows):
    for column in range(columns):
        if (row + column) % 2 == 0:
            line = line + "#"
        else:
            line = line + "."
    print(line)
