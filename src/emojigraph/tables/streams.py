"""Files and standard input as a run of tables, so that memory does not grow with them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from io import BufferedIOBase
from itertools import chain

import polars as pl

from emojigraph.progress import log
from emojigraph.storage.files import PathLike
from emojigraph.tables import decoding, formats
from emojigraph.tables.notes import Notes
from emojigraph.tables.roles import TEXT_ROLES
from emojigraph.tables.sheet import Sheet
from emojigraph.tables.table import Table, check_lengths, from_sheet, lined_up
from emojigraph.text.scanner import as_series


def from_files(paths: Sequence[PathLike], text: str | None, encoding: str | None) -> Iterator[Table]:
    """Only the parts of the post are parsed. What was skipped is logged at the end of each file."""
    for path in paths[1:]:
        if not os.path.exists(path) or os.path.isdir(path):  # noqa: PTH110, PTH112
            decoding.opened(path).close()  # a mistyped name should not wait for the files before it
    tables = (table for path in paths for table in _from_file(path, text, encoding))
    return lined_up(tables) if len(paths) > 1 else tables


def _from_file(path: PathLike, text: str | None, encoding: str | None) -> Iterator[Table]:
    source, notes = decoding.name_of(path), Notes()
    with decoding.opened(path) as file:
        yield from _tables(formats.sheets_of(file, source, encoding, notes), source, text, notes)


def from_lines(file: BufferedIOBase, source: str, encoding: str | None) -> Iterator[Table]:
    """A post a line. With no lines at all, there is one table with no rows."""
    sheets = formats.from_lines(decoding.decoded(decoding.blocks_of(file), source, encoding), source)
    first = next(sheets, None) or Sheet.of(as_series([]).to_frame())
    for sheet in chain(iter([first]), sheets):
        check_lengths(sheet.frame.to_series(), sheet.rows, source)
        yield Table(source, sheet.frame, sheet.frame, {"text": "text"}, sheet.rows, [])


def _tables(sheets: Iterable[Sheet], source: str, text: str | None, notes: Notes) -> Iterator[Table]:
    roles: dict[str, str] = {}
    for sheet in sheets:
        # JSON records may lack a field for a long stretch, or gain one late.
        absent = [pl.lit(None, pl.String).alias(name) for name in roles.values() if name not in sheet.frame.columns]
        sheet = replace(sheet, frame=sheet.frame.with_columns(absent)) if absent else sheet
        table = from_sheet(sheet, source, text, notes, roles, TEXT_ROLES)
        roles = table.roles
        yield table
    for note in notes:
        log.warning("%s: %s", source, note)
