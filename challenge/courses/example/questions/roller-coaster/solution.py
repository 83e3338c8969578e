height = int(input())
if height < 130:
    print("Too short")
elif height > 195:
    print("Too tall")
else:
    print("Hold on tight!")
