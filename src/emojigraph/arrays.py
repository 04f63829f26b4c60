"""Ragged arrays: many rows of different lengths, held as flat values and row offsets."""

import gc
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import lru_cache
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Item = TypeVar("Item")

_FEW_ROWS = 500
_ONE_THREAD = 200_000  # multiplications


def offsets_of(lengths: ArrayLike) -> Ints:
    """Where each row starts, and where the last one ends."""
    lengths = np.asarray(lengths)
    offsets = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=offsets[1:], dtype=np.int64)
    return offsets


def lengths_of(offsets: Ints) -> Ints:
    return offsets[1:] - offsets[:-1]


def owners(offsets: Ints) -> Ints:
    """The row of each flat value."""
    return np.arange(len(offsets) - 1, dtype=np.int32).repeat(lengths_of(offsets))


def gather(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The flat positions of the values in `rows`, and the offsets of those rows laid end to end."""
    starts = offsets.take(rows)
    lengths = offsets[1:].take(rows) - starts
    gathered = offsets_of(lengths)
    index = np.int32 if max(offsets[-1], gathered[-1]) < 2**31 else np.int64
    positions: Ints = np.subtract(starts, gathered[:-1], dtype=index).repeat(lengths)
    positions += np.arange(gathered[-1], dtype=index)
    return positions, gathered


def selected(wanted: Flags, offsets: Ints) -> tuple[Ints, Ints]:
    """The flat positions of the wanted values, and the offsets of the rows with only those."""
    places = wanted.nonzero()[0]
    return places, places.searchsorted(offsets)


def regroup(offsets: Ints, rows: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """Like `gather`, with the rows between each two offsets of `groups` joined into one."""
    positions, starts = gather(offsets.astype(np.int32) if offsets[-1] < 2**31 else offsets, rows)
    return positions, starts.take(groups)


def number(items: Iterable[Item]) -> tuple[list[Item], Ints]:
    """The distinct items in order of first use, and the index of each item among them."""
    index: defaultdict[Item, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(index.__getitem__, items), np.int32)
    return list(index), ids


@lru_cache(512)
def _empty(rows: int, width: int) -> sparse.csr_array:
    return sparse.csr_array((rows, width), dtype=np.float32)


def rows_matrix(values: Floats, columns: Ints, offsets: Ints, width: int) -> sparse.csr_array:
    """A sparse matrix from arrays that are known to be sound. For one post, scipy's checks outlast the arithmetic."""
    if len(offsets) > _FEW_ROWS:
        return sparse.csr_array((values, columns, offsets), (len(offsets) - 1, width))
    matrix = copy(_empty(len(offsets) - 1, width))
    matrix.data, matrix.indices, matrix.indptr = values, columns, offsets
    return matrix


def count_matrix(columns: Ints, offsets: Ints, width: int) -> sparse.csr_array:
    """Rows of column numbers as a sparse matrix of ones. Columns from `width` on are left out."""
    places, starts = selected(columns < width, offsets)
    kept = columns.take(places)
    starts = starts.astype(kept.dtype if len(kept) < 2**31 else np.int64)
    return rows_matrix(np.ones(len(kept), np.float32), kept, starts, width)


def row_stretches(matrix: sparse.csr_array, size: int) -> Iterator[sparse.csr_array]:
    """The matrix `size` rows at a time, without a copy."""
    if matrix.shape[0] <= size:
        yield matrix
        return
    for start in range(0, matrix.shape[0], size):
        offsets = matrix.indptr[start : start + size + 1]
        span = slice(offsets[0], offsets[-1])
        yield rows_matrix(matrix.data[span], matrix.indices[span], offsets - offsets[0], matrix.shape[1])


def product(left: Any, right: Floats) -> Floats:
    """`left @ right`. A tall array goes in parts too small to wake BLAS's threads, which spin long after their work."""
    if not isinstance(left, np.ndarray) or len(left) * right.size <= _ONE_THREAD:
        return left @ right
    size = max(_ONE_THREAD // max(right.size, 1), 8)
    whole = len(left) // size * size
    parts = left[:whole].reshape(whole // size, size, left.shape[1]) @ right
    return np.concatenate([parts.reshape(whole, right.shape[1]), left[whole:] @ right])


def row_maxima(matrix: sparse.csr_array, values: Floats) -> Floats:
    """For each row of a matrix, the greatest of the `values` of its columns. NaN is passed over, and marks none."""
    maxima = np.full((matrix.shape[0], *values.shape[1:]), np.nan, values.dtype)
    lengths = np.diff(matrix.indptr)
    rows = np.flatnonzero(lengths)
    for place in range(int(lengths.max(initial=0))):
        rows = rows[lengths[rows] > place]
        maxima[rows] = np.fmax(maxima[rows], values[matrix.indices[matrix.indptr[rows] + place]])
    return maxima


@contextmanager
def bulk_allocation() -> Iterator[None]:
    """Pause the cycle collector while a list or a dict is made for each post. It would take most of the time."""
    if was_on := gc.isenabled():  # else another thread paused it, and could resume it just before our pause
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def norms(vectors: Floats) -> Floats:
    """Each row's length, as a column that is safe to divide by."""
    return np.maximum(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)), 1e-12)[..., None]


def unit(vectors: Floats) -> Floats:
    """Each row at length one. A row of zeros stays so."""
    scaled: Floats = vectors / norms(vectors)
    return scaled


def as_saved(values: Floats) -> Floats:
    """Rounded to float16, so that a loaded model predicts as the trained one did."""
    return values.astype(np.float16).astype(np.float32)
