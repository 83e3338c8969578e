votes = {}
for animal in input().split():
    votes[animal] = votes.get(animal, 0) + 1
most = 0
for animal in sorted(votes):
    print(animal, votes[animal])
    if votes[animal] > most:
        winner = animal
print("Winner:", winner)
