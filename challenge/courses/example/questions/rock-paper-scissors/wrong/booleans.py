one = input()
two = input()
if one == two:
    print("Draw")
elif one == "rock" or two == "scissors":
    print("Player 1 wins")
elif one == "scissors" or two == "paper":
    print("Player 1 wins")
elif one == "paper" or two == "rock":
    print("Player 1 wins")
else:
    print("Player 2 wins")
