def points(draws, wins):
    return wins * 3 + draws
