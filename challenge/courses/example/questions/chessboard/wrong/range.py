rows = int(input())
columns = int(input())
for row in range(1, rows):
    line = ""
    for column in range(columns):
        if (row + column) % 2 == 0:
            line = line + "#"
        else:
            line = line + "."
    print(line)
