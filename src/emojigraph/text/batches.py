"""A batch of texts: a list while they are few and short, since polars takes longer to start than to finish on those."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import polars as pl

from emojigraph.errors import InputError
from emojigraph.execution.forks import check_not_forked
from emojigraph.execution.parallel import batches
from emojigraph.numeric import Ints

Texts = list[str] | pl.Series
AnyTexts = TypeVar("AnyTexts", list[str], pl.Series)

MAX_CHARACTERS = 100_000

_FEW_POSTS, _SHORT_POST = 40, 1000  # posts; characters
_EVERY_CORE = 20_000  # posts
_ONE_BATCH = 200  # posts
_BYTES = pl.first().str.len_bytes().fill_null(0)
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


def _sizes(texts: pl.Series) -> Ints:
    return texts.to_frame().select(_BYTES).to_series().to_numpy()


def too_long(texts: pl.Series) -> list[int]:
    """The places of the posts that are over the limit."""
    if texts.estimated_size() <= MAX_CHARACTERS or _sizes(texts).max(initial=0) <= MAX_CHARACTERS:
        return []
    return (texts.str.len_chars() > MAX_CHARACTERS).arg_true().to_list()


def as_texts(texts: Sequence[str | None] | pl.Series) -> Texts:
    """With no nulls and no lone surrogates."""
    check_not_forked()
    if len(texts) <= _FEW_POSTS:
        posts = [mend(text or "") for text in texts]
        if max(map(len, posts), default=0) <= _SHORT_POST:
            return posts
    column = texts if isinstance(texts, pl.Series) else as_series(texts)
    return column.fill_null("") if column.has_nulls() else column


def rows_with(pattern: re.Pattern[str], texts: Texts) -> list[int]:
    """`pattern` keeps to the syntax that polars knows too."""
    if len(texts) < _ONE_BATCH:
        return [row for row, text in enumerate(texts) if text and pattern.search(text)]
    engine: Any = "streaming" if len(texts) > _EVERY_CORE else "in-memory"
    found = pl.Series(texts).to_frame().lazy().select(pl.first().str.contains(pattern.pattern))
    return found.collect(engine=engine).to_series().arg_true().to_list()


def rewritten(texts: AnyTexts, pattern: re.Pattern[str], rewrite: Callable[[str], str]) -> AnyTexts:
    """Only the posts that have the pattern are read in Python."""
    if isinstance(texts, list):
        return [rewrite(text) if pattern.search(text) else text for text in texts]
    rows = rows_with(pattern, texts)
    return texts.clone().scatter(rows, list(map(rewrite, texts.gather(rows)))) if rows else texts


def check_lengths(texts: pl.Series) -> None:
    for row in too_long(texts):
        raise InputError(
            f"Post {row + 1} has {len(texts[row]):,} characters, and the limit is {MAX_CHARACTERS:,}. Shorten it."
        )


def batches_of(texts: Texts, most_bytes: int | None = None) -> list[slice]:
    """Stretches of posts that are worked on at once. Limits are checked first, while a post has its own number."""
    if isinstance(texts, list) or (len(texts) < _ONE_BATCH and texts.estimated_size() < MAX_CHARACTERS):
        return [slice(0, len(texts))]
    if (sizes := _sizes(texts)).max(initial=0) > MAX_CHARACTERS:
        check_lengths(texts)
    return batches(sizes, most_bytes)
