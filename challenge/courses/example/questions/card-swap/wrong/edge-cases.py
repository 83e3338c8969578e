mine = set(input().split())
theirs = set(input().split())
missing = sorted(theirs - mine)
for monster in missing:
    print(monster)
