mine = set(input().split())
theirs = set(input().split())
missing = sorted(mine - theirs)
if len(missing) == 0:
    print("Nothing new")
for monster in missing:
    print(monster)
