load = 0
while True:
    crate = int(input())
    if crate == 0:
        break
    if load + crate > 100:
        continue
    load = load + crate
print(load)
