votes = {}
for animal in input().split():
    votes[animal] = votes[animal] + 1
most = 0
for animal in sorted(votes):
    print(animal, votes[animal])
    if votes[animal] > most:
        most = votes[animal]
        winner = animal
print("Winner:", winner)
