"""Ragged arrays: many rows of different lengths, held as flat values and row offsets."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from emojigraph.numeric import Flags, Ints

Item = TypeVar("Item")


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
