packets = int(input())
stickers = packets * 5
print("Full pages:", stickers // 12)
print("Extra stickers:", stickers % 12)
print("Per cent filled:", round(stickers / 360 * 100))
