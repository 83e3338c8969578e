spiders = int(input())
beetles = int(input())
print((spiders + beetles) * 8)
