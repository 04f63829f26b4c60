"""Files and standard input as a run of tables, so that memory does not grow with them."""

import os
from collections.abc import Iterator, Sequence
from io import BufferedIOBase
from itertools import chain

from emojigraph.progress import log
from emojigraph.storage.files import PathLike
from emojigraph.tables.formats import decoding, detection
from emojigraph.tables.notes import Notes
from emojigraph.tables.parsing import check_rows, from_sheets
from emojigraph.tables.reading import from_strings
from emojigraph.tables.roles.names import TEXT_ROLES
from emojigraph.tables.roles.options import ReadOptions
from emojigraph.tables.sheet import Sheet
from emojigraph.tables.table import Table, lined_up
from emojigraph.text.batches import as_series


def from_files(paths: Sequence[PathLike], options: ReadOptions) -> Iterator[Table]:
    """Only the parts of the post are parsed. What was skipped is logged at the end of each file."""
    for path in paths[1:]:
        if not os.path.exists(path) or os.path.isdir(path):  # noqa: PTH110, PTH112
            decoding.opened(path).close()  # a mistyped name should not wait for the files before it
    tables = (table for path in paths for table in _from_file(path, options))
    return lined_up(tables) if len(paths) > 1 else tables


def _from_file(path: PathLike, options: ReadOptions) -> Iterator[Table]:
    source, notes = decoding.name_of(path), Notes()
    with decoding.opened(path) as file:
        yield from from_sheets(
            detection.sheets_of(file, source, options.encoding, notes), source, options, notes, TEXT_ROLES
        )
    for note in notes:
        log.warning("%s: %s", source, note)


def from_lines(file: BufferedIOBase, source: str, encoding: str | None, repair: bool) -> Iterator[Table]:
    """A post a line. With no lines at all, there is one table with no rows."""
    sheets = detection.from_lines(decoding.in_utf8(decoding.blocks_of(file), source, encoding), source)
    first, before = next(sheets, None) or Sheet.of(as_series([]).to_frame()), 0
    for sheet in chain(iter([first]), sheets):
        check_rows(sheet.frame.to_series(), sheet.rows, source)
        yield from_strings(sheet.frame.to_series(), source, before, repair)
        before += sheet.frame.height
