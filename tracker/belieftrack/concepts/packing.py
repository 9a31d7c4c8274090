"""Weights in a model file: little-endian 16-bit floats, row by row, which JSON holds as base64."""

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Indexes = NDArray[np.intp]
_HALF = np.dtype("<f2")


def pack_weights(weights: Singles) -> bytes:
    return weights.astype(_HALF).tobytes()


def unpack_weights(packed: bytes, rows: int, columns: int) -> Singles:
    if len(packed) == rows * columns * _HALF.itemsize:
        weights = np.frombuffer(packed, _HALF).reshape(rows, columns).astype(np.float32)
        if np.isfinite(weights).all():
            return weights
    raise ValueError("The weights are damaged")
