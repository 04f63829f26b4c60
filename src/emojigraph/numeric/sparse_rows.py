"""Sparse matrices, a row for each post or term."""

from dataclasses import dataclass

import numpy as np
import scipy  # it loads `sparse` on first use, which a first answer then need not wait for

from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.compiled import compiled
from emojigraph.numeric.ragged import selected


@dataclass(eq=False, slots=True)
class SparseRows:
    """The arrays of a CSR matrix. For a few posts, making scipy's would outlast the arithmetic."""

    values: Floats
    columns: Ints
    offsets: Ints
    width: int

    @classmethod
    def counting(cls, columns: Ints, offsets: Ints, width: int) -> "SparseRows":
        """Rows of column numbers as ones. Columns from `width` on are left out."""
        places, starts = selected(columns < width, offsets)
        return cls(np.ones(len(places), np.float32), columns.take(places), starts, width)

    @classmethod
    def marking(cls, columns: Ints, offsets: Ints, width: int) -> "SparseRows":
        """A one for each column that a row has, however often."""
        return cls(*distinct(columns, offsets, width), width)

    @classmethod
    def identity(cls, size: int) -> "SparseRows":
        return cls(np.ones(size, np.float32), np.arange(size, dtype=np.int32), np.arange(size + 1), size)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.offsets) - 1, self.width

    def tocsr(self) -> "scipy.sparse.csr_array":
        offsets = self.offsets.astype(self.columns.dtype if len(self.columns) < 2**31 else np.int64, copy=False)
        return scipy.sparse.csr_array((self.values, self.columns, offsets), self.shape)

    def __matmul__(self, right: Floats) -> Floats:
        if right.ndim == 1:
            return (self @ right[:, None])[:, 0]
        return product(self.columns, self.offsets, self.values, np.ascontiguousarray(right, np.float32))


@compiled(cost=4)
def product(columns: Ints, offsets: Ints, values: Floats, right: Floats) -> Floats:
    sums = np.zeros((len(offsets) - 1, right.shape[1]), np.float32)
    for row in range(len(sums)):
        for i in range(offsets[row], offsets[row + 1]):
            for k in range(right.shape[1]):
                sums[row, k] += values[i] * right[columns[i], k]
    return sums


@compiled(cost=1)
def distinct(columns: Ints, offsets: Ints, width: int) -> tuple[Floats, Ints, Ints]:
    kept, starts = np.empty(len(columns), np.int32), np.zeros(len(offsets), np.int64)
    last_rows, count = np.full(width, -1, np.int32), 0
    for row in range(len(offsets) - 1):
        for column in columns[offsets[row] : offsets[row + 1]]:
            if last_rows[column] != row:
                kept[count], last_rows[column] = column, row
                count += 1
        starts[row + 1] = count
    return np.ones(count, np.float32), kept[:count], starts


def count_matrix(columns: Ints, offsets: Ints, width: int) -> "scipy.sparse.csr_array":
    return SparseRows.counting(columns, offsets, width).tocsr()


def row_maxima(matrix: "scipy.sparse.csr_array", values: Floats) -> Floats:
    """For each row of a matrix, the greatest of the `values` of its columns. NaN is passed over, and marks none."""
    maxima = np.full((matrix.shape[0], *values.shape[1:]), np.nan, values.dtype)
    lengths = np.diff(matrix.indptr)
    rows = np.flatnonzero(lengths)
    for place in range(int(lengths.max(initial=0))):
        rows = rows[lengths[rows] > place]
        maxima[rows] = np.fmax(maxima[rows], values[matrix.indices[matrix.indptr[rows] + place]])
    return maxima
