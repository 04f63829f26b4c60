"""Hashes of 64 bits that stand for texts within one process, and tables that number them."""

import secrets
from array import array
from typing import Any

import numpy as np

from emojigraph.numeric import Ints
from emojigraph.numeric.compiled import compiled, inlined

SEED = np.uint64(secrets.randbits(64))
"""It is secret, so that nobody can write a text that passes for another. Compiled code takes it as an argument."""
_SPREAD, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


@inlined
def stirred(key: Any, number: Any) -> Any:
    """The key of what `key` stands for, followed by a number."""
    key = (key ^ np.uint64(number)) * _SPREAD
    return key ^ (key >> _HALF)


@compiled(cost=1)
def keys_of(points: Ints, bounds: Ints, seed: Any) -> Ints:
    """The key of the code points between each two bounds."""
    keys = np.empty(len(bounds) - 1, np.uint64)
    for i in range(len(keys)):
        key = seed
        for place in range(bounds[i], bounds[i + 1]):
            key = stirred(key, points[place])
        keys[i] = key
    return keys


@compiled(cost=2)
def numbered(keys: Ints) -> tuple[Ints, Ints]:
    """Each key's number, in order of first use, and the place of each first use."""
    return _entered(keys, np.zeros(2 * len(keys), np.int32), np.empty(len(keys), np.uint64), 0)


@compiled(cost=2)
def _entered(keys: Ints, slots: Ints, known: Ints, before: int) -> tuple[Ints, Ints]:
    """Linear probing. A slot holds one more than the number of its key."""
    numbers, firsts, count = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64), before
    for i in range(len(keys)):
        slot = np.int64(keys[i] >> _HALF) * len(slots) >> 32
        while slots[slot] and known[slots[slot] - 1] != keys[i]:
            slot = slot + 1 if slot + 1 < len(slots) else np.int64(0)
        if not slots[slot]:
            slots[slot], known[count], firsts[count - before] = count + 1, keys[i], i
            count += 1
        numbers[i] = slots[slot] - 1
    return numbers, firsts[: count - before]


class Runs:
    """A table that grows, from a key to a run of numbers."""

    def __init__(self) -> None:
        self._slots, self._keys = np.zeros(0, np.int32), np.zeros(0, np.uint64)
        self._values, self._offsets = array("i"), array("q", [0])

    @property
    def arrays(self) -> tuple[Ints, Ints]:
        """The runs end to end, and their offsets. They must be let go before `add`."""
        return np.frombuffer(self._values, np.int32), np.frombuffer(self._offsets, np.int64)

    def numbers(self, keys: Ints) -> tuple[Ints, Ints]:
        """Each key's number, and where the new ones first stand. Their runs must be added next."""
        count = len(self._offsets) - 1
        if (room := 2 * count + len(keys)) >= len(self._slots):
            known, size = self._keys[:count], 2 * room + 1000
            self._slots, self._keys = np.zeros(size, np.int32), np.empty(size, np.uint64)
            _entered(known, self._slots, self._keys, 0)
        return _entered(keys, self._slots, self._keys, count)

    def add(self, values: Ints, offsets: Ints) -> None:
        self._offsets.frombytes((offsets[1:] + len(self._values)).tobytes())
        self._values.frombytes(values.tobytes())
