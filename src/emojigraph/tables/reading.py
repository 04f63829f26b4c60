"""Whatever a user passes as posts, as a table: paths, lists, and polars or pandas frames."""

import os
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from itertools import takewhile
from pathlib import Path
from typing import Any

import polars as pl

from emojigraph.errors import InputError
from emojigraph.execution.forks import check_not_forked
from emojigraph.progress import log
from emojigraph.tables.formats import detection
from emojigraph.tables.formats.decoding import name_of, opened
from emojigraph.tables.formats.records import column_of, flattened_record, frame_of
from emojigraph.tables.notes import Notes
from emojigraph.tables.parsing import from_sheet
from emojigraph.tables.roles.names import ROLES
from emojigraph.tables.roles.options import IfPresent, ReadOptions
from emojigraph.tables.sheet import Sheet
from emojigraph.tables.sources.description import recognise
from emojigraph.tables.table import Table, concatenate
from emojigraph.text.batches import Texts, as_series, as_texts
from emojigraph.text.repair import all_repaired

Source = Any
"""A path, a list of paths, a list of posts, a polars or pandas frame or series, or a `Table`."""

USUAL = ReadOptions()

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


def strings_in(source: Source) -> Texts | None:
    """The posts, if they are plain strings. One in a list is never read as a path, since it may be anyone's text."""
    if isinstance(source, str) and is_one_post(source):
        if names_a_file(source):
            log.warning('There is no file "%s", so that was read as a post.', source[:100])
        return as_texts([source])
    is_column = isinstance(source, pl.Series) and source.dtype == pl.String
    return as_texts(source) if is_column or _are_strings(source) else None


def _are_strings(source: Source) -> bool:
    return isinstance(source, list | tuple) and all(issubclass(kind, str | None) for kind in set(map(type, source)))


def as_posts(source: Source, options: ReadOptions = USUAL) -> Table:
    """Like `as_table`, for callers that take one post or many."""
    if (texts := strings_in(source)) is not None:
        return from_strings(pl.Series("text", texts, pl.String))
    return as_table([source] if is_one_post(source) else source, options)


def texts_of(source: Source) -> Texts:
    """The texts to tokenize. Strings stay exactly as they are, so that offsets point into them."""
    if (texts := strings_in(source)) is not None:
        return texts
    table = as_posts(source)
    return (
        table.texts
        if isinstance(source, Table) or table.is_file or table.original.width > 1
        else as_texts(table.unparsed["text"])
    )


def from_strings(texts: pl.Series, source: str = "The list", before: int = 0, repair: bool = True) -> Table:
    frame = (posts := texts.fill_null("") if texts.has_nulls() else texts).to_frame()
    parsed = all_repaired(posts).to_frame() if repair else frame
    return Table(source, frame, frame, parsed, {"text": "text"}, Sheet.of(frame, before).rows, [])


def as_table(source: Source, options: ReadOptions = USUAL) -> Table:
    check_not_forked()
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        return _from_path(source, options)
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if hasattr(source, "iloc"):
        if not hasattr(source, "columns"):
            return _from_frame(as_column("text", source).to_frame(), options)
        source = pl.DataFrame([as_column(str(name), cells) for name, cells in source.items()])
    if isinstance(source, pl.DataFrame):
        return _from_frame(source, options.over(_as_read_before(source)))
    if not isinstance(source, Iterable) or isinstance(source, bytes | dict):
        raise InputError(f"Expected a path, a list of posts or a data frame, not {type(source).__name__}.")
    items = list(source)
    if paths := paths_in(items):
        return concatenate([_from_path(path, options) for path in paths])
    if items and all(isinstance(item, dict) for item in items):
        return _from_frame(frame_of(list(map(flattened_record, items))), options)
    if not _are_strings(items := [None if item != item else item for item in items]):  # pandas' blanks are NaN
        raise InputError("Expected each post to be a string.")
    return from_strings(as_series(items))


def _as_read_before(frame: pl.DataFrame) -> ReadOptions:
    """A frame that `read` gave starts with its roles, which stay as they are: the user may have changed them."""
    leading = list(takewhile(ROLES.__contains__, frame.columns))
    is_ours = leading[:1] == ["text"] and frame.width > len(leading) and recognise(frame) is not None
    return ReadOptions({role: IfPresent(role) for role in leading} if is_ours else {})


def _from_frame(frame: pl.DataFrame, options: ReadOptions) -> Table:
    return replace(from_sheet(Sheet.of(detection.flattened(frame)), "The table", options, Notes()), is_file=False)


def _from_path(name: str | os.PathLike[str], options: ReadOptions) -> Table:
    source, notes = name_of(name), Notes()
    with opened(name) as file:
        return from_sheet(
            Sheet.whole(detection.sheets_of(file, source, options.encoding, notes)), source, options, notes
        )


def as_column(name: str, cells: Any) -> pl.Series:
    """A list, an array or a series as a column. polars' own conversion needs pyarrow, and refuses mixed cells."""
    if isinstance(cells, pl.Series):
        return cells.rename(name)
    if hasattr(cells, "iloc"):
        cells = cells.astype(object).where(cells.notna(), None)
    values = (v.tolist() if hasattr(v, "tolist") else v.isoformat() if hasattr(v, "isoformat") else v for v in cells)
    return column_of(name, list(values))
