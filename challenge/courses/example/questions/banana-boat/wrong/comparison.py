load = 0
while True:
    crate = int(input())
    if crate == 0 or load + crate >= 100:
        break
    load = load + crate
print(load)
