packets = int(input())
stickers = packets * 5
print("Full pages:", stickers // 12)
print("Spare stickers:", stickers % 12)
