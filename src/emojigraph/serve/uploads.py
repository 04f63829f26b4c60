"""An export in a request. It is measured before it is read, since a kilobyte can unpack to gigabytes."""

import gzip
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedReader, BytesIO
from itertools import accumulate

import polars as pl

from emojigraph.errors import TooLarge
from emojigraph.serve.bodies import check_count
from emojigraph.serve.footer import footer_of
from emojigraph.serve.guard import MAX_BYTES
from emojigraph.tables.formats import decoding, detection, workbooks
from emojigraph.tables.notes import Notes
from emojigraph.tables.parsing import from_sheet
from emojigraph.tables.roles.options import ReadOptions
from emojigraph.tables.sheet import Sheet
from emojigraph.tables.table import Table

_BLOCK = 250_000  # bytes; a block of tiny rows takes hundreds of times as much
_COLUMN_BYTES = 1000  # a column takes more than this, even with one row
_DECODED = 100_000_000  # bytes that measuring may hold at once


def read(data: bytes, name: str, options: ReadOptions) -> Table:
    for size in _sizes(data, name):
        if size > MAX_BYTES:
            raise TooLarge(f"{name} unpacks to over a request's {MAX_BYTES // 10**6} MB. Split it, or use the command.")
    notes, sheets = Notes(), []
    for sheet in detection.sheets_of(BufferedReader(BytesIO(data)), name, None, notes, _BLOCK):
        sheets.append(sheet)
        check_count(sum(part.frame.height for part in sheets))
    return from_sheet(Sheet.whole(sheets), name, options, notes)


def _sizes(data: bytes, name: str) -> Iterator[int]:
    """Measures of the file, each taken only if those before were small. The readers tell of a damaged one."""
    if data.startswith(detection.GZIP):
        with suppress(*decoding.BAD_GZIP), gzip.open(BytesIO(data)) as file:
            yield len(data := file.read(MAX_BYTES + 1))
    if data.startswith(b"PK"):
        with suppress(*workbooks.BAD_ZIP):
            yield from workbooks.unpacked_sizes(data, name)
    elif detection.is_parquet(data, name):
        with detection.reading_parquet(name):
            yield from _parquet_sizes(data, name)


def _parquet_sizes(data: bytes, name: str) -> Iterator[int]:
    """The footer bounds all but the texts. Those from a dictionary share their bytes, and so can be counted."""
    rows, columns, chunks = footer_of(data)
    check_count(rows)
    yield columns * _COLUMN_BYTES
    yield sum(chunk.encoded for chunk in chunks)
    yield (fixed := sum(chunk.values * chunk.width for chunk in chunks))
    # A text that is built anew is no longer than its chunk. A list's items cannot be read a few at a time.
    row = sum(chunk.encoded * (chunk.values - chunk.rows + 1) for chunk in chunks if chunk.shares_prefixes)
    if row > _DECODED:
        raise TooLarge(f"{name} has lists too large to measure in their delta encoding. Save it with another.")
    step, posts = _DECODED // max(row, 1), pl.scan_parquet(data)
    parts = (sum(map(_text_bytes, posts.slice(start, step).collect())) for start in range(0, rows, step))
    yield from accumulate(parts, initial=fixed)


def _text_bytes(column: pl.Series) -> int:
    if column.dtype == pl.Struct:
        return sum(map(_text_bytes, column.struct.unnest()))
    if column.dtype.is_nested():
        return _text_bytes(column.explode())
    if column.dtype in (pl.Categorical, pl.Enum):
        lengths = column.cat.len_bytes()
    elif column.dtype in (pl.String, pl.Binary):
        lengths = column.cast(pl.Binary).bin.size()
    else:
        return 0
    return int(lengths.cast(pl.Int64).sum())
