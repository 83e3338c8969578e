def total(box):
    money = 0
    for item in box:
        if isinstance(item, list):
            money = money + total(item)
        else:
            money = money + item
    return money
