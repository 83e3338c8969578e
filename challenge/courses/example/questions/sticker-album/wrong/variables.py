packets = int(input())
stickers = packets * 5
print("Full pages:", stickers // 12)
print("Spare stickers:", packets % 12)
