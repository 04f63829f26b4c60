"""Run the grammar over a whole batch of posts in polars."""

from collections.abc import Callable
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
import polars as pl

from emojigraph.numeric import Ints
from emojigraph.numeric.compiled import compiled
from emojigraph.numeric.ragged import offsets_of
from emojigraph.text import grammar
from emojigraph.text.batches import Texts, check_lengths

_LARGE_BATCH = 100  # posts; from here on, polars' own tables repay what they cost to start
_CHUNK = 4096

# Given as a column, a pattern keeps its automaton between calls. As a literal, it would spend 15 ms on a new one.
_MATCHES = pl.col("text").str.extract_all(pl.col("pattern"))


class Scan(NamedTuple):
    pieces: list[str]
    """The matches. In a large batch, each stands once."""
    ids: Ints
    """Every match, as its place in `pieces`."""
    offsets: Ints


class Scanner:
    def __init__(self, pattern: str) -> None:
        self._pattern = pattern

    @cached_property
    def _find_all(self) -> Callable[[str], list[str]]:
        return grammar.compiled(self._pattern).findall

    def __call__(self, texts: Texts) -> Scan:
        return _numbered(list(map(self._find_all, texts))) if isinstance(texts, list) else _scan(texts, self._pattern)


def _numbered(rows: list[list[str]]) -> Scan:
    pieces, ends = list(chain.from_iterable(rows)), accumulate(map(len, rows), initial=0)
    return Scan(pieces, np.arange(len(pieces), dtype=np.int32), np.fromiter(ends, np.int64, len(rows) + 1))


def _scan(texts: pl.Series, pattern: str) -> Scan:
    check_lengths(texts)
    frame = pl.DataFrame({"text": texts, "pattern": pl.Series([pattern]).gather(np.zeros(len(texts), np.uint32))})
    if len(texts) < _LARGE_BATCH:
        return _numbered(frame.select(_MATCHES).to_series().to_list())
    numbered = _MATCHES.cast(pl.List(pl.Categorical(pl.Categories.random())))
    chunks = pl.concat(frame.iter_slices(_CHUNK), rechunk=False).lazy().select(numbered)
    found = chunks.collect(engine="streaming" if len(texts) > _CHUNK else "in-memory").to_series()
    flat = found.explode(empty_as_null=False)
    ids, firsts = _by_first_use(flat.to_physical().to_numpy())
    return Scan(flat.gather(firsts).cast(pl.String).to_list(), ids, offsets_of(found.list.len().to_numpy()))


@compiled(cost=0.5)
def _by_first_use(numbers: Ints) -> tuple[Ints, Ints]:
    """Threads number the matches in no fixed order. Numbering them anew makes every later sum repeatable."""
    ranks = np.full(numbers.max() + 1 if len(numbers) else 0, -1, np.int32)
    ids, firsts, count = np.empty(len(numbers), np.int32), np.empty(len(ranks), np.uint32), 0
    for i in range(len(numbers)):
        if ranks[numbers[i]] < 0:
            ranks[numbers[i]], firsts[count] = count, i
            count += 1
        ids[i] = ranks[numbers[i]]
    return ids, firsts[:count]
