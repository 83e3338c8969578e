"""NumPy array type aliases."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
"""Indices into another array."""
