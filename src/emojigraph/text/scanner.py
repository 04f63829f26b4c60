"""Run the grammar over a whole batch of posts in polars."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from emojigraph.arrays import Ints, number, offsets_of
from emojigraph.errors import InputError
from emojigraph.forks import check_not_forked
from emojigraph.parallel import batches
from emojigraph.text import grammar

MAX_CHARACTERS = 100_000

_LARGE_BATCH = 200  # posts; from here on, threads and polars' own tables repay what they cost to start
_FEW_POSTS, _SHORT_POST = 40, 300  # posts; characters
_CHUNK = 4096
_SURROGATE = re.compile("[\ud800-\udfff]")


def mend(text: str) -> str:
    """The text with each lone surrogate replaced by U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") if _SURROGATE.search(text) else text


def as_series(texts: Sequence[str | None]) -> pl.Series:
    """Python strings as a polars column, which cannot hold a lone surrogate."""
    check_not_forked()
    try:
        return pl.Series("text", texts, pl.String)
    except UnicodeEncodeError:
        return pl.Series("text", [text and mend(text) for text in texts], pl.String)


def too_long(texts: pl.Series) -> list[int]:
    """The places of the posts that are over the limit."""
    if texts.estimated_size() <= MAX_CHARACTERS or not (texts.str.len_bytes() > MAX_CHARACTERS).any():
        return []
    return (texts.str.len_chars() > MAX_CHARACTERS).arg_true().to_list()


def _check_lengths(texts: pl.Series) -> None:
    for row in too_long(texts):
        raise InputError(
            f"Post {row + 1} has {len(texts[row]):,} characters, and the limit is {MAX_CHARACTERS:,}. Shorten it."
        )


def batches_of(texts: pl.Series, most_bytes: int | None = None) -> list[slice]:
    """Stretches of posts that are worked on at once. Limits are checked first, while a post has its own number."""
    if len(texts) < _LARGE_BATCH and texts.estimated_size() < MAX_CHARACTERS:
        return [slice(0, len(texts))]
    _check_lengths(texts)
    return batches(texts.str.len_bytes().fill_null(0).to_numpy(), most_bytes)


class Scan(NamedTuple):
    pieces: list[str] | pl.Series
    """The distinct matches. Those of a large batch stay a column."""
    ids: Ints
    """Every match, as its place in `pieces`."""
    offsets: Ints


class Scanner:
    def __init__(self, pattern: str) -> None:
        self._pattern, self._matches = pattern, pl.first().str.extract_all(pattern)

    @cached_property
    def _find_all(self) -> Callable[[str], list[str]]:
        return grammar.compiled(self._pattern).findall

    def __call__(self, texts: pl.Series) -> Scan:
        # Polars builds its automaton anew for each call, which takes longer than a slower engine's scan of a few posts.
        if len(texts) <= _FEW_POSTS:
            posts = [text or "" for text in texts.to_list()]
            if max(map(len, posts), default=0) <= _SHORT_POST:
                return _numbered(list(map(self._find_all, posts)))
        return _scan(texts, self._matches)


def _numbered(rows: list[list[str]]) -> Scan:
    return Scan(*number(chain.from_iterable(rows)), offsets_of(list(map(len, rows))))


def _scan(texts: pl.Series, matches: pl.Expr) -> Scan:
    texts = texts.fill_null("") if texts.has_nulls() else texts
    _check_lengths(texts)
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
    pieces = flat.gather(firsts).cast(pl.String)
    return Scan(pieces, ranks.take(numbers), offsets_of(found.list.len().to_numpy()))
