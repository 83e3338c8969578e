age = int(input())
if age < 3:
    print("Free")
elif age < 16 and age >= 65:
    print("5 pounds")
else:
    print("9 pounds")
