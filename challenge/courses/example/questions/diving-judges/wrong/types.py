scores = []
for word in input().split():
    scores.append(word)
print(sum(scores) - max(scores) - min(scores))
