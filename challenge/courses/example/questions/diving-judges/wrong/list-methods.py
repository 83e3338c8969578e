scores = []
for word in input().split():
    scores = scores.append(int(word))
print(sum(scores) - max(scores) - min(scores))
