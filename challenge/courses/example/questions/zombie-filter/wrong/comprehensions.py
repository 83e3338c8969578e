def humans(guests):
    return [not name.endswith("rgh") for name in guests]
