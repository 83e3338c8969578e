counts = {}
for colour in input().split():
    counts[colour] = counts[colour] + 1
odd = []
for colour in sorted(counts):
    if counts[colour] % 2 == 1:
        odd.append(colour)
if len(odd) == 0:
    print("All paired")
for colour in odd:
    print(colour)
