flapjacks = int(input())
apples = int(input())
paid = int(input())
change = paid - flapjacks * 65 + apples * 30
print("Change in pence:", change)
