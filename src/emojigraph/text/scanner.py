"""Run the grammar over a whole batch of posts in polars."""

from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from emojigraph.numeric import Ints
from emojigraph.numeric.ragged import number, offsets_of
from emojigraph.text import grammar
from emojigraph.text.batches import Texts, check_lengths

_LARGE_BATCH = 200  # posts; from here on, threads and polars' own tables repay what they cost to start
_CHUNK = 4096


class Scan(NamedTuple):
    pieces: list[str]
    """The distinct matches."""
    ids: Ints
    """Every match, as its place in `pieces`."""
    offsets: Ints


class Scanner:
    def __init__(self, pattern: str) -> None:
        self._pattern, self._matches = pattern, pl.first().str.extract_all(pattern)

    @cached_property
    def _find_all(self) -> Callable[[str], list[str]]:
        return grammar.compiled(self._pattern).findall

    def __call__(self, texts: Texts) -> Scan:
        return _numbered(list(map(self._find_all, texts))) if isinstance(texts, list) else _scan(texts, self._matches)


def _numbered(rows: list[list[str]]) -> Scan:
    return Scan(*number(chain.from_iterable(rows)), offsets_of(list(map(len, rows))))


def _scan(texts: pl.Series, matches: pl.Expr) -> Scan:
    check_lengths(texts)
    if len(texts) < _LARGE_BATCH:
        return _numbered(texts.to_frame().select(matches).to_series().to_list())
    numbered = matches.cast(pl.List(pl.Categorical(pl.Categories.random())))
    chunks = pl.concat([texts.slice(start, _CHUNK) for start in range(0, len(texts), _CHUNK)], rechunk=False)
    found = chunks.to_frame().lazy().select(numbered).collect(engine="streaming").to_series()
    # Threads number the matches in no fixed order. Their order of first use makes every later sum repeatable.
    flat = found.explode(empty_as_null=False)
    numbers = flat.to_physical().to_numpy()
    firsts = np.full(numbers.max(initial=0) + 1, len(numbers), np.int32)
    np.minimum.at(firsts, numbers, np.arange(len(numbers), dtype=np.int32))
    firsts = np.sort(firsts[firsts < len(numbers)])
    ranks = np.zeros(numbers.max(initial=0) + 1, np.int32)
    ranks[numbers[firsts]] = np.arange(len(firsts))
    pieces = flat.gather(firsts).cast(pl.String).to_list()
    return Scan(pieces, ranks.take(numbers), offsets_of(found.list.len().to_numpy()))
