spiders = int(input())
beetles = int(input())
print(spiders * 8 + beetles * 6)
