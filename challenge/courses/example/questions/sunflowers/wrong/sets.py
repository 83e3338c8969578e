heights = []
for word in input().split():
    heights.append(int(word))
for height in set(sorted(heights, reverse=True)):
    print(height)
print("Gap:", max(heights) - min(heights))
