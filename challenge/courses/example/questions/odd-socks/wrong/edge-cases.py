counts = {}
for colour in input().split():
    counts[colour] = counts.get(colour, 0) + 1
odd = []
for colour in sorted(counts):
    if counts[colour] % 2 == 1:
        odd.append(colour)
for colour in odd:
    print(colour)
