report = input().lower()
if "dragon" in report or "smoke" in report:
    print("Sound the alarm!")
else:
    print("All is well.")
