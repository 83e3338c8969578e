votes = {}
for animal in input().split():
    votes[animal] = votes.get(animal, 0) + 1
most = 0
for animal in votes:
    print(animal, votes[animal])
    if votes[animal] > most:
        most = votes[animal]
        winner = animal
print("Winner:", winner)
