queue = []
line = input()
while line != "end":
    if line != "next":
        queue.append(line)
    else:
        print("Serving", queue.pop(0))
    line = input()
print("Still hungry:", len(queue))
