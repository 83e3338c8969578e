load = 0
crate = int(input())
while crate != 0 and load + crate <= 100:
    load = load + crate
print(load)
