name = input()
print("Beep boop. Hello", Name)
print("Please wipe your feet.")
