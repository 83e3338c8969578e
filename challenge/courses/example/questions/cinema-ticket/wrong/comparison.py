age = int(input())
if age < 3:
    print("Free")
elif age < 16 or age > 65:
    print("5 pounds")
else:
    print("9 pounds")
