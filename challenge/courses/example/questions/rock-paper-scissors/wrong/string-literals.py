one = input()
two = input()
if one == two:
    print("Draw")
elif one == "rock" and two == "scissors":
    print("Player 1 wins")
elif one == "scissors" and two == paper:
    print("Player 1 wins")
elif one == paper and two == "rock":
    print("Player 1 wins")
else:
    print("Player 2 wins")
