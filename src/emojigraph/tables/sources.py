"""Whatever a user passes as posts, as a table: paths, lists, and polars or pandas frames."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import polars as pl

from emojigraph.errors import InputError
from emojigraph.forks import check_not_forked
from emojigraph.progress import log
from emojigraph.tables import formats
from emojigraph.tables.decoding import name_of, opened
from emojigraph.tables.notes import Notes
from emojigraph.tables.records import column_of, frame_of
from emojigraph.tables.sheet import Sheet
from emojigraph.tables.table import Table, concatenate, from_sheet
from emojigraph.text.scanner import as_series

Source = Any
"""A path, a list of paths, a list of posts, a polars or pandas frame or series, or a `Table`."""

_ONE_ROW = pl.Series([1])
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".json", ".jsonl", ".ndjson", ".js", ".parquet", ".txt", ".gz")


def names_a_file(value: Any) -> bool:
    """Whether a value is a path rather than a post. A string is one if it ends as a data file's name does."""
    if not isinstance(value, str):
        return isinstance(value, os.PathLike)
    if not value.lower().endswith(_SUFFIXES) or "://" in value or "\n" in value:
        return False
    return os.path.isfile(os.path.expanduser(value)) or not (" " in value or value.endswith(".js"))  # noqa: PTH111, PTH113


def is_one_post(source: Source) -> bool:
    """A string that is no path, or one record, such as `{"text": …, "reply": …}`."""
    if isinstance(source, dict):
        return not any(isinstance(value, list | tuple) for name, value in source.items() if name == "text")
    return isinstance(source, str) and (not names_a_file(source) or _is_prose(source))


def _is_prose(text: str) -> bool:
    """Whether a string that ends like a data file is a sentence. Chinese has no spaces to tell it by."""
    path = Path(os.path.expanduser(text))  # noqa: PTH111
    if text.isascii() or os.path.exists(path) or (len(path.parts) > 1 and os.path.isdir(path.parent)):  # noqa: PTH110, PTH112
        return False
    return not get_close_matches(text, os.listdir(), n=1, cutoff=0.8)  # noqa: PTH208


def paths_in(source: Source) -> list[str | os.PathLike[str]]:
    """The files that `as_table` would read; none if the source holds the posts itself."""
    if isinstance(source, str | os.PathLike):
        return [source]
    return list(source) if isinstance(source, list | tuple) and all(map(names_a_file, source)) else []


def as_posts(source: Source, text: str | None = None) -> Table:
    """Like `as_table`, for callers that pass on other people's text: a string in a list is never read as a path."""
    if is_one_post(source):
        if names_a_file(source):
            log.warning('There is no file "%s", so that was read as a post.', source[:100])
        return _from_strings([source]) if isinstance(source, str) else as_table([source], text)
    if isinstance(source, list | tuple) and all(issubclass(kind, str | None) for kind in set(map(type, source))):
        return _from_strings(source)
    return as_table(source, text)


def texts_of(source: Source) -> pl.Series:
    """The texts of `as_posts`. One post skips the table, which would take longer than tokenizing it."""
    return as_series([source]) if isinstance(source, str) and is_one_post(source) else as_posts(source).texts


def _from_strings(posts: Sequence[Any]) -> Table:
    frame = (texts.fill_null("") if (texts := as_series(posts)).has_nulls() else texts).to_frame()
    return Table("The list", frame, frame, {"text": "text"}, _ONE_ROW if len(posts) == 1 else Sheet.of(frame).rows, [])


def as_table(source: Source, text: str | None = None, encoding: str | None = None) -> Table:
    check_not_forked()
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        return _from_path(source, text, encoding)
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if hasattr(source, "iloc"):
        columns = source.items() if hasattr(source, "columns") else [("text", source)]
        source = pl.DataFrame([as_column(str(name), cells) for name, cells in columns])
    if isinstance(source, pl.DataFrame):
        return replace(from_sheet(Sheet.of(formats.flattened(source)), "The table", text, Notes()), is_file=False)
    if not isinstance(source, Iterable) or isinstance(source, bytes | dict):
        raise InputError(f"Expected a path, a list of posts or a data frame, not {type(source).__name__}.")
    items = list(source)
    if paths := paths_in(items):
        return concatenate([_from_path(path, text, encoding) for path in paths])
    if items and all(isinstance(item, dict) for item in items):
        return as_table(frame_of(items), text)
    if not all(item is None or isinstance(item, str) for item in items):
        raise InputError("Expected each post to be a string.")
    return _from_strings(items)


def _from_path(name: str | os.PathLike[str], text: str | None, encoding: str | None) -> Table:
    source, notes = name_of(name), Notes()
    with opened(name) as file:
        return from_sheet(Sheet.whole(formats.sheets_of(file, source, encoding, notes)), source, text, notes)


def as_column(name: str, cells: Any) -> pl.Series:
    """A list, an array or a series as a column. polars' own conversion needs pyarrow, and refuses mixed cells."""
    if isinstance(cells, pl.Series):
        return cells.rename(name)
    if hasattr(cells, "iloc"):
        cells = cells.astype(object).where(cells.notna(), None)
    values = (v.tolist() if hasattr(v, "tolist") else v.isoformat() if hasattr(v, "isoformat") else v for v in cells)
    return column_of(name, list(values))
