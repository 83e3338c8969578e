counts = {}
for colour in input().split():
    counts[colour] = counts.get(colour, 0) + 1
odd = []
for colour in counts:
    if counts[colour] % 2 == 1:
        odd.append(colour)
if len(odd) == 0:
    print("All paired")
for colour in odd:
    print(colour)
