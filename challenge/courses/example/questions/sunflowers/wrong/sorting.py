heights = []
for word in input().split():
    heights.append(int(word))
for height in sorted(set(heights)):
    print(height)
print("Gap:", max(heights) - min(heights))
