results = []
for runner in range(int(input())):
    name, seconds = input().split()
    results.append((int(seconds), name))
results.sort()
place = 1
for seconds, name in results[:3]:
    print(f"{place}. {name} ({seconds} s)")
    place = place + 1
