heights = []
for word in input().split():
    heights = heights.append(int(word))
heights.sort(reverse=True)
for height in heights:
    print(height)
print("Gap:", max(heights) - min(heights))
