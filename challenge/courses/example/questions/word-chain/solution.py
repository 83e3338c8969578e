first = input().lower()
second = input().lower()
if first[-1] == second[0]:
    print("Chain!")
else:
    print("Broken")
