"""What was made of each piece of text, kept from call to call, since most pieces come again.

Compiled loops find pieces and tokens by their hashes, so that Python reads only those that are new.
"""

import secrets
from array import array
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from emojigraph.execution.allocation import bulk_allocation
from emojigraph.numeric import Ints
from emojigraph.numeric.compiled import compiled
from emojigraph.text.pieces import Pieces

Item = tuple[Any, int, int]
"""What a token gives: any value, a code of 63 bits, and four bits of marks that are no part of its identity."""
Keys = Callable[[Ints, Ints, Any], Ints]

_MOST_PIECES, _MOST_ITEMS, _MOST_TEXT = 1_000_000, 300_000, 10_000_000  # in all, about 100 MB
_KEPT = 3  # memories, for as many threads
_SEED = np.uint64(secrets.randbits(64))  # so that nobody can write a piece that passes for another
_SPREAD, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


class Found(NamedTuple):
    """Posts as runs of items. The distinct ones are numbered by their first use."""

    ids: Ints
    marks: Ints
    offsets: Ints
    values: list[Any]
    codes: Ints


@compiled(cost=1)
def keys_of(points: Ints, bounds: Ints, seed: Any) -> Ints:
    """A hash of the code points between each two bounds."""
    keys = np.empty(len(bounds) - 1, np.uint64)
    for i in range(len(keys)):
        key = seed
        for place in range(bounds[i], bounds[i + 1]):
            key = (key ^ np.uint64(points[place])) * _SPREAD
            key ^= key >> _HALF
        keys[i] = key
    return keys


class Memory:
    """`cut` gives the tokens of each of some pieces, and `read` gives a token's items.

    Pieces to which `keys` gives one hash are read once for all.
    """

    def __init__(
        self, cut: Callable[[list[str]], list[list[str]]], read: Callable[[str], Iterable[Item]], keys: Keys = keys_of
    ) -> None:
        self._cut, self._read, self._keys = cut, read, keys
        self._idle: deque[_Tables] = deque(maxlen=_KEPT)

    def __call__(self, pieces: Pieces) -> Found:
        """A call has some tables to itself, so none waits for another, and one that fails leaves none half-filled."""
        try:
            tables = self._idle.pop()
        except IndexError:
            tables = _Tables()
        numbers, new = tables.pieces.numbers(self._keys(pieces.points, pieces.bounds, _SEED))
        if len(new):
            with bulk_allocation():
                self._learn(tables, Pieces.of(self._cut(pieces.at(new))))
        found = tables.found(numbers, pieces.offsets)
        if not tables.is_full:
            self._idle.append(tables)
        return found

    def _learn(self, tables: "_Tables", tokens: Pieces) -> None:
        numbers, new = tables.tokens.numbers(keys_of(tokens.points, tokens.bounds, _SEED))
        tables.add_tokens(map(self._read, tokens.at(new)))
        tables.pieces.add(*_joined(numbers, tokens.offsets, *tables.tokens.runs))
        tables.characters += len(tokens.text)


class _Runs:
    """A hash table from a key to a run of numbers, by linear probing."""

    def __init__(self) -> None:
        self._slots, self._keys = np.zeros(0, np.int32), np.zeros(0, np.uint64)
        self._values, self._offsets = array("i"), array("q", [0])

    def __len__(self) -> int:
        return len(self._offsets) - 1

    @property
    def runs(self) -> tuple[Ints, Ints]:
        return np.frombuffer(self._values, np.int32), np.frombuffer(self._offsets, np.int64)

    def numbers(self, keys: Ints) -> tuple[Ints, Ints]:
        """Each key's number, and where the new ones first stand. Their runs must be added next."""
        count = len(self._offsets) - 1
        if (room := 2 * count + len(keys)) >= len(self._slots):
            known, size = self._keys[:count], 1 << max(room.bit_length(), 14)
            self._slots, self._keys = np.zeros(size, np.int32), np.empty(size, np.uint64)
            _entered(known, self._slots, self._keys, 0)
        return _entered(keys, self._slots, self._keys, count)

    def add(self, values: Ints, offsets: Ints) -> None:
        self._offsets.frombytes((offsets[1:] + len(self._values)).tobytes())
        self._values.frombytes(values.tobytes())


class _Tables:
    """A run lists the numbers of items, each with its marks in the last four bits."""

    def __init__(self) -> None:
        self.pieces, self.tokens, self.characters = _Runs(), _Runs(), 0
        self._numbers: dict[tuple[Any, int], int] = {}
        self._values: list[Any] = []
        self._codes, self._ranks = array("q"), np.zeros(0, np.int32)

    @property
    def is_full(self) -> bool:
        return len(self.pieces) > _MOST_PIECES or len(self._values) > _MOST_ITEMS or self.characters > _MOST_TEXT

    def add_tokens(self, tokens: Iterable[Iterable[Item]]) -> None:
        numbers, values, runs, ends = self._numbers, self._values, [], [0]
        for items in tokens:
            for value, code, marks in items:
                if (number := numbers.setdefault((value, code), len(values))) == len(values):
                    values.append(value)
                    self._codes.append(code)
                runs.append(number << 4 | marks)
            ends.append(len(runs))
        self.tokens.add(np.array(runs, np.int32), np.array(ends, np.int64))
        if len(self._ranks) < len(values):
            self._ranks = np.zeros(2 * len(values), np.int32)

    def found(self, pieces: Ints, posts: Ints) -> Found:
        ids, marks, offsets, items = _renumbered(pieces, posts, *self.pieces.runs, self._ranks)
        values = list(map(self._values.__getitem__, items.tolist()))
        return Found(ids, marks, offsets, values, np.frombuffer(self._codes, np.int64).take(items))


@compiled(cost=2)
def _entered(keys: Ints, slots: Ints, known: Ints, before: int) -> tuple[Ints, Ints]:
    """A slot holds one more than the number of its key."""
    numbers, firsts, count = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64), before
    for i in range(len(keys)):
        slot = np.int64(keys[i] >> _HALF) & (len(slots) - 1)
        while slots[slot] and known[slots[slot] - 1] != keys[i]:
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            slots[slot], known[count], firsts[count - before] = count + 1, keys[i], i
            count += 1
        numbers[i] = slots[slot] - 1
    return numbers, firsts[: count - before]


@compiled(cost=2)
def _joined(rows: Ints, groups: Ints, values: Ints, offsets: Ints) -> tuple[Ints, Ints]:
    """For each group, the runs of its rows end to end."""
    total = 0
    for row in rows:
        total += offsets[row + 1] - offsets[row]
    joined, ends, count = np.empty(total, np.int32), np.zeros(len(groups), np.int64), 0
    for group in range(len(groups) - 1):
        for i in range(groups[group], groups[group + 1]):
            for place in range(offsets[rows[i]], offsets[rows[i] + 1]):
                joined[count] = values[place]
                count += 1
        ends[group + 1] = count
    return joined, ends


@compiled(cost=4)
def _renumbered(pieces: Ints, posts: Ints, values: Ints, starts: Ints, ranks: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """`ranks` is all zeros, before and after."""
    ids, offsets = _joined(pieces, posts, values, starts)
    marks, items, count = np.empty(len(ids), np.uint8), np.empty(len(ids), np.int64), 0
    for i in range(len(ids)):
        item, marks[i] = ids[i] >> 4, ids[i] & 15
        if not ranks[item]:
            ranks[item], items[count] = count + 1, item
            count += 1
        ids[i] = ranks[item] - 1
    for item in items[:count]:
        ranks[item] = 0
    return ids, marks, offsets, items[:count]
