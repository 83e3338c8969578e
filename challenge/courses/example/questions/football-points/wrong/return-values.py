def points(wins, draws):
    print(wins * 3 + draws)
