spiders = int(input())
beetles = spiders
print(spiders * 8 + beetles * 6)
