report = input().lower()
if "dragon" or "smoke" in report:
    print("Sound the alarm!")
else:
    print("All is well.")
