first = input()
surname = input()
code = first[1:3] + surname[-2:]
code = code.upper()
print("Agent " + code)
