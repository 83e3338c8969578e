spiders = input()
beetles = input()
print(spiders * 8 + beetles * 6)
