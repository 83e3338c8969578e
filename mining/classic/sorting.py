import numpy as np
from numpy.typing import NDArray


def argsort_stable(keys: NDArray[np.integer]) -> NDArray[np.int64]:
    """Return a stable argsort of non-negative `keys`.

    Sort packed (key, index) values, because NumPy vectorizes `sort` but not a stable `argsort`.
    """
    index_bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + index_bits > 63:
        return np.argsort(keys, kind="stable")
    packed_keys = keys.astype(np.int64) << index_bits | np.arange(len(keys))
    packed_keys.sort()
    return packed_keys & ((1 << index_bits) - 1)
