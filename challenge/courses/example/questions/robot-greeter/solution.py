name = input()
print("Beep boop. Hello", name)
print("Please wipe your feet.")
