def humans(guests):
    kept = [name for name in guests if not name.endswith("rgh")]
