mine = set(input().split())
theirs = set(input().split())
missing = list(theirs - mine).sort()
if len(missing) == 0:
    print("Nothing new")
for monster in missing:
    print(monster)
