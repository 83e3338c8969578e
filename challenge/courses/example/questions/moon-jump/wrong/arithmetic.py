earth = float(input())
moon = earth * 1.62 / 9.81
print(round(moon, 2))
