total = int(input())
hours = total // 360
left = total % 360
minutes = left // 60
seconds = left % 60
print(hours, "h", minutes, "min", seconds, "s")
