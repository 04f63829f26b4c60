"""Dense vectors, a row each."""

from typing import Any

import numpy as np

from emojigraph.numeric import Floats
from emojigraph.numeric.compiled import inlined

_ONE_THREAD = 200_000  # multiplications


def product(left: Any, right: Floats) -> Floats:
    """`left @ right`. A tall array goes in parts too small to wake BLAS's threads, which spin long after their work."""
    if not isinstance(left, np.ndarray) or len(left) * right.size <= _ONE_THREAD:
        return left @ right
    size = max(_ONE_THREAD // max(right.size, 1), 8)
    whole = len(left) // size * size
    parts = left[:whole].reshape(whole // size, size, left.shape[1]) @ right
    return np.concatenate([parts.reshape(whole, right.shape[1]), left[whole:] @ right])


def norms(vectors: Floats) -> Floats:
    """Each row's length, as a column that is safe to divide by."""
    return np.maximum(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)), 1e-12)[..., None]


def unit(vectors: Floats) -> Floats:
    """Each row at length one. A row of zeros stays so."""
    scaled: Floats = vectors / norms(vectors)
    return scaled


@inlined
def dot(one: Floats, other: Floats) -> Any:
    """For compiled loops. Four sums side by side need not wait for each other."""
    a = b = c = d = np.float32(0)
    for step in range(len(one) // 4):  # counted from zero, an index needs no check for its sign
        k = 4 * step
        a, b = a + one[k] * other[k], b + one[k + 1] * other[k + 1]
        c, d = c + one[k + 2] * other[k + 2], d + one[k + 3] * other[k + 3]
    for k in range(len(one) - len(one) % 4, len(one)):
        a += one[k] * other[k]
    return a + b + c + d


@inlined
def normalise(vector: Floats) -> None:
    """`unit`, in place, for compiled loops."""
    scale = np.float32(1) / max(np.sqrt(dot(vector, vector)), np.float32(1e-12))
    for k in range(len(vector)):
        vector[k] *= scale


def as_saved(values: Floats) -> Floats:
    """Rounded to float16, so that a loaded model predicts as the trained one did."""
    return values.astype(np.float16).astype(np.float32)


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(1, keepdims=True), dtype=np.float64)
    return powers / powers.sum(1, keepdims=True)
