def humans(guests):
    return [name for name in guests if not name.endswith("rgh")]
