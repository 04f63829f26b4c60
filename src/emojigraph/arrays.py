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
    known = columns < width
    kept = columns[known]
    starts = offsets_of(known)[offsets].astype(kept.dtype if len(kept) < 2**31 else np.int64)
    return rows_matrix(np.ones(len(kept), np.float32), kept, starts, width)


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
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def unit(vectors: Floats) -> Floats:
    """Each row at length one. A row of zeros stays so."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    scaled: Floats = vectors / np.maximum(lengths, 1e-12)[..., None]
    return scaled


def as_saved(values: Floats) -> Floats:
    """Rounded to float16, so that a loaded model predicts as the trained one did."""
    return values.astype(np.float16).astype(np.float32)
