report = input().lower()
if report in "dragon" or report in "smoke":
    print("Sound the alarm!")
else:
    print("All is well.")
