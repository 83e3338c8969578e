mine = set(input().split())
theirs = set(input().split())
missing = sorted(theirs - mine)
if len(missing) == 0:
    print("Nothing new")
for monster in missing:
    print(monster)
