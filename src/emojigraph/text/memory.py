"""From pieces of text to numbered items. Python reads an odd piece once, and it is remembered from call to call."""

from array import array
from collections import deque
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from emojigraph.execution.allocation import bulk_allocation
from emojigraph.numeric import Ints
from emojigraph.numeric.compiled import compiled, inlined
from emojigraph.numeric.hashing import SEED, Runs, keys_of, numbered, stirred
from emojigraph.text.pieces import Pieces
from emojigraph.text.skimming import LOWER, ODD, Skimmer

Item = tuple[str, str, int, int]
"""A name, a form, a kind and marks. Those of one name and kind share a number."""

_MOST_ITEMS, _MOST_TEXT = 300_000, 5_000_000  # in all, about 100 MB
_KEPT = 3  # sets of tables, for as many threads
_BETWEEN = 0xD800  # a surrogate, which no text holds


class Found(NamedTuple):
    """Posts as runs of items. The distinct ones are numbered by their first use."""

    ids: Ints
    marks: Ints
    offsets: Ints
    kinds: Ints
    names: list[str]
    forms: list[str]


class Memory:
    """`cut` gives the tokens of each of some odd pieces, and `read` gives a token's items."""

    def __init__(
        self, skim: Skimmer, cut: Callable[[list[str]], list[list[str]]], read: Callable[[str], Sequence[Item]]
    ) -> None:
        self._skim, self._cut, self._read = skim, cut, read
        self._idle: deque[_Tables] = deque(maxlen=_KEPT)

    def __call__(self, pieces: Pieces) -> Found:
        """A call has some tables to itself, so none waits for another, and one that fails leaves none half-filled."""
        try:
            tables = self._idle.pop()
        except IndexError:
            tables = _Tables()
        spans = self._skim(points := pieces.points, pieces.bounds, pieces.offsets)
        odd = (spans.kinds == ODD).nonzero()[0]
        numbers, new = tables.pieces.numbers(spans.keys.take(odd))
        if len(new):
            with bulk_allocation():
                texts = pieces.between(spans.starts[odd[new]], spans.ends[odd[new]])
                tables.learn(Pieces.of(self._cut(texts)), self._read)
        found = tables.named(*_found(*spans, numbers, points, self._skim.as_terms, *tables.arrays))
        if not tables.is_full:
            self._idle.append(tables)
        return found


class _Tables:
    def __init__(self) -> None:
        self.pieces, self._tokens, self._characters = Runs(), Runs(), 0
        self._items: list[Item] = []
        self._keys, self._codes = array("Q"), array("B")

    @property
    def is_full(self) -> bool:
        return len(self._items) > _MOST_ITEMS or self._characters > _MOST_TEXT

    @property
    def arrays(self) -> tuple[Ints, ...]:
        """The pieces' items and their offsets; each item's key; and its kind and marks, in four bits each."""
        return *self.pieces.arrays, np.frombuffer(self._keys, np.uint64), np.frombuffer(self._codes, np.uint8)

    def learn(self, tokens: Pieces, read: Callable[[str], Sequence[Item]]) -> None:
        numbers, new = self._tokens.numbers(keys_of(tokens.points, tokens.bounds, SEED))
        if len(new):
            by_token = list(map(read, tokens.between(tokens.bounds[new], tokens.bounds[new + 1])))
            names, before = Pieces.of([[item[0] for item in items] for items in by_token]), len(self._items)
            self._items += chain.from_iterable(by_token)
            self._keys.frombytes(keys_of(names.points, names.bounds, SEED).tobytes())
            self._codes.extend([kind << 4 | marks for _, _, kind, marks in self._items[before:]])
            self._tokens.add(np.arange(before, len(self._items), dtype=np.int32), names.offsets)
        self.pieces.add(*_joined(numbers, tokens.offsets, *self._tokens.arrays))
        self._characters += len(tokens.text)

    def named(self, ids: Ints, marks: Ints, offsets: Ints, kinds: Ints, spelled: Ints, sources: Ints) -> Found:
        names = spelled.view(f"U{len(spelled)}").item().split(chr(_BETWEEN))[:-2]
        forms, places = names.copy(), (sources < 0).nonzero()[0]
        for place, item in zip(places.tolist(), (~sources.take(places)).tolist(), strict=True):
            names[place], forms[place], _, _ = self._items[item]
        return Found(ids, marks, offsets, kinds, names, forms)


@compiled(cost=2)
def _joined(rows: Ints, groups: Ints, values: Ints, offsets: Ints) -> tuple[Ints, Ints]:
    """For each group, the runs of its rows end to end."""
    joined, ends, count = np.empty(_size(rows, offsets), np.int32), np.zeros(len(groups), np.int64), 0
    for group in range(len(groups) - 1):
        for i in range(groups[group], groups[group + 1]):
            for place in range(offsets[rows[i]], offsets[rows[i] + 1]):
                joined[count] = values[place]
                count += 1
        ends[group + 1] = count
    return joined, ends


@inlined
def _size(rows: Ints, offsets: Ints) -> Any:
    return (offsets[rows + 1] - offsets[rows]).sum()


@compiled(cost=15)
def _found(
    starts: Ints, ends: Ints, kinds: Ints, marks: Ints, keys: Ints, posts: Ints, odd: Ints, points: Ints,
    in_lower: bool, runs: Ints, run_offsets: Ints, item_keys: Ints, item_codes: Ints,
) -> tuple[Ints, ...]:  # fmt: skip
    """An item's source is its plain span, or the complement of its number in the tables. The plain ones are spelled."""
    size, offsets = len(starts) - len(odd) + _size(odd, run_offsets), np.zeros(len(posts), np.int64)
    sources, all_keys, codes = np.empty(size, np.int32), np.empty(size, np.uint64), np.empty(size, np.uint8)
    count = done = 0
    for post in range(len(posts) - 1):
        for span in range(posts[post], posts[post + 1]):
            if kinds[span] != ODD:
                sources[count], all_keys[count], codes[count] = span, keys[span], kinds[span] << 4 | marks[span]
                count += 1
                continue
            for place in range(run_offsets[odd[done]], run_offsets[odd[done] + 1]):
                item = runs[place]
                sources[count], codes[count] = ~item, item_codes[item]
                all_keys[count] = stirred(item_keys[item], item_codes[item] >> 4)
                count += 1
            done += 1
        offsets[post + 1] = count
    ids, firsts = numbered(all_keys)
    spelled, count = np.empty(len(points) + len(firsts) + 1, np.uint32), 0
    for span in sources[firsts]:
        if span >= 0:
            for place in range(starts[span], ends[span]):
                spelled[count] = LOWER[points[place]] if in_lower else points[place]
                count += 1
        spelled[count] = _BETWEEN
        count += 1
    spelled[count] = _BETWEEN
    return (
        ids,
        (codes & 15).astype(np.uint8),
        offsets,
        (codes[firsts] >> 4).astype(np.uint8),
        spelled[: count + 1],
        sources[firsts],
    )
