"""Vectors at eight bits a number."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.dense import unit
from emojigraph.storage.state import Saved


@dataclass(frozen=True, eq=False)
class Quantized(Saved):
    """Rows of bytes with a scale each: a quarter of the size, at an error of under 1% of a row's length."""

    values: Ints
    scales: Floats

    @classmethod
    def of(cls, vectors: Floats) -> "Quantized":
        scales = (np.abs(vectors).max(1, initial=1e-12) / 127).astype(np.float32)
        return cls(np.rint(vectors / scales[:, None]).astype(np.int8), scales)

    @cached_property
    def floats(self) -> Floats:
        return self.values * self.scales[:, None]

    def take(self, rows: "Ints | list[int]") -> Floats:
        return self.values.take(rows, 0) * self.scales.take(rows)[:, None]

    def extended(self, directions: list[Floats]) -> "Quantized":
        """With more rows, each at length one."""
        more = Quantized.of(unit(np.reshape(directions, (len(directions), self.values.shape[1]))))
        return Quantized(np.vstack([self.values, more.values]), np.append(self.scales, more.scales))
