"""Arrays for native code."""

import numpy as np
from numpy.typing import DTypeLike

ALIGNMENT = 64


def aligned_empty(count: int, dtype: DTypeLike) -> np.ndarray:
    size = count * np.dtype(dtype).itemsize
    memory = np.empty(size + ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT
    return memory[start : start + size].view(dtype)


def aligned_copy(array: np.ndarray) -> np.ndarray:
    copy = aligned_empty(array.size, array.dtype).reshape(array.shape)
    copy[...] = array
    return copy
