def first_frost(temperatures):
    night = 1
    for temperature in temperatures:
        if temperature < 0:
            return night
        night = night + 1
    return None
