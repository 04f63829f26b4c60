"""Sparse matrices, a row for each post or term."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy  # it loads `sparse` on first use, which a first answer then need not wait for

from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.ragged import row_sums, selected

_FEW_PRODUCTS = 20_000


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
        kept = columns.take(places)
        index = kept.dtype if len(kept) < 2**31 else np.int64
        return cls(np.ones(len(kept), np.float32), kept, starts.astype(index), width)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.offsets) - 1, self.width

    def tocsr(self) -> "scipy.sparse.csr_array":
        return scipy.sparse.csr_array((self.values, self.columns, self.offsets), self.shape)

    def __matmul__(self, right: Floats) -> Floats:
        if len(self.columns) * right[:1].size > _FEW_PRODUCTS:
            return self.tocsr() @ right
        terms = right.take(self.columns, 0)
        return (self.values @ terms)[None] if self.shape[0] == 1 else row_sums((terms.T * self.values).T, self.offsets)

    def stretches(self, size: int) -> Iterator["SparseRows"]:
        """`size` rows at a time, without a copy. There is always one at least."""
        for start in range(0, max(self.shape[0], 1), size):
            offsets = self.offsets[start : start + size + 1]
            span = slice(offsets[0], offsets[-1])
            yield SparseRows(self.values[span], self.columns[span], offsets - offsets[0], self.width)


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
