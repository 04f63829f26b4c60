"""Posts cut into pieces, without a Python string for each."""

from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from emojigraph.numeric import Ints


class Pieces(NamedTuple):
    text: str
    """The pieces end to end."""
    bounds: Ints
    """Where each piece starts in `text`, and where the last one ends."""
    offsets: Ints
    """Those of the posts among the pieces."""

    @classmethod
    def of(cls, posts: list[list[str]]) -> "Pieces":
        flat = list(chain.from_iterable(posts))
        return cls("".join(flat), _ends(flat), _ends(posts))

    @property
    def points(self) -> Ints:
        return np.frombuffer(self.text.encode("utf-32-le"), np.uint32)

    def between(self, starts: Ints, ends: Ints) -> list[str]:
        return list(map(self.text.__getitem__, map(slice, starts.tolist(), ends.tolist())))


def _ends(rows: list[str] | list[list[str]]) -> Ints:
    return np.fromiter(accumulate(map(len, rows), initial=0), np.int64, len(rows) + 1)
