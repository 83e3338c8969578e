first = input().lower()
second = input().lower()
if first[len(first)] == second[0]:
    print("Chain!")
else:
    print("Broken")
