queue = []
line = input()
while line != "end":
    if line != "next":
        queue = queue + line
    elif len(queue) == 0:
        print("Nobody is waiting")
    else:
        print("Serving", queue.pop(0))
    line = input()
print("Still hungry:", len(queue))
