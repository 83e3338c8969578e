def humans(guests):
    for name in guests:
        if name.endswith("rgh"):
            guests.remove(name)
    return guests
