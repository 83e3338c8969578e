def highest(peaks):
    if len(peaks) == 0:
        return None
    best = peaks[0]
    for peak in peaks:
        if peak > best:
            best = peak
    return best
