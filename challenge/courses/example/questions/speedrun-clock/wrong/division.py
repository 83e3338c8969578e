total = int(input())
hours = total / 3600
left = total % 3600
minutes = left / 60
seconds = left % 60
print(hours, "h", minutes, "min", seconds, "s")
