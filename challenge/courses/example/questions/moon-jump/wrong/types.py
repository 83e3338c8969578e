earth = int(input())
moon = earth * 9.81 / 1.62
print(round(moon, 2))
