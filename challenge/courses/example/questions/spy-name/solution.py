first = input()
surname = input()
code = first[:3] + surname[-2:]
code = code.upper()
print("Agent " + code)
