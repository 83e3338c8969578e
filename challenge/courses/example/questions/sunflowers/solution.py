heights = []
for word in input().split():
    heights.append(int(word))
heights.sort(reverse=True)
for height in heights:
    print(height)
print("Gap:", max(heights) - min(heights))
