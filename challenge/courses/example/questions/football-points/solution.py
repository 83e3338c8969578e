def points(wins, draws):
    return wins * 3 + draws
