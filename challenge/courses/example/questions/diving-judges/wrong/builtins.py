scores = []
for word in input().split():
    scores.append(int(word))
print(len(scores) - max(scores) - min(scores))
