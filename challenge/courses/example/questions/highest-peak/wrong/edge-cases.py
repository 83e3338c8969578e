def highest(peaks):
    best = peaks[0]
    for peak in peaks:
        if peak > best:
            best = peak
    return best
