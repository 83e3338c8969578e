height = int(input())
if height < 130:
    print("Too short")
if height > 195:
    print("Too tall")
else:
    print("Hold on tight!")
