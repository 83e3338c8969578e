first = input()
second = input()
if first[-1] == second[0]:
    print("Chain!")
else:
    print("Broken")
