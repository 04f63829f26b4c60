"""Exports in a request. Each is measured before it is read, since a kilobyte can unpack to gigabytes."""

import gzip
import json
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedReader, BytesIO
from itertools import accumulate, chain, pairwise
from typing import Annotated, Any, Literal

import polars as pl
from fastapi import HTTPException
from pydantic import BaseModel, Field, NonNegativeInt, model_validator

from emojigraph.errors import InputError, TooLarge
from emojigraph.serve.bodies import check_count
from emojigraph.serve.footer import footer_of
from emojigraph.serve.guard import MAX_BYTES
from emojigraph.tables.formats import decoding, detection, workbooks
from emojigraph.tables.notes import Notes
from emojigraph.tables.parsing import from_sheet
from emojigraph.tables.roles.options import ReadOptions, roles_in
from emojigraph.tables.sheet import Sheet
from emojigraph.tables.table import Table, concatenate

_MOST_FILES, _NOTES = 100, 5
_BLOCK = 250_000  # bytes; a block of tiny rows takes hundreds of times as much
_COLUMN_BYTES = 1000  # a column takes more than this, even with one row
_DECODED = 100_000_000  # bytes that measuring may hold at once


class Upload(BaseModel):
    """How to read the files in a request's body."""

    filename: list[Annotated[str, Field(max_length=255)]] = Field(
        ["export.csv"], max_length=_MOST_FILES, description="Its ending is read as a hint. Repeat it for several files."
    )
    size: list[NonNegativeInt] = Field([], description="For several files, laid end to end: the bytes of each.")
    text: str | None = Field(None, description="The column that holds the posts.")
    column: list[str] = Field([], description="ROLE=NAME, as in the command. Repeatable.")
    timezone: str | None = Field(None, description="The zone in which days and hours are counted.")

    @model_validator(mode="before")
    @classmethod
    def _known(cls, query: dict[str, Any]) -> dict[str, Any]:
        if unknown := set(query) - set(cls.model_fields):
            names = ", ".join(cls.model_fields)
            raise HTTPException(422, f'There is no parameter "{min(unknown)[:100]}". Choose from: {names}.')
        return query

    @property
    def options(self) -> ReadOptions:
        return ReadOptions.of(self.text, roles_in(self.column), None, self.timezone)

    def read(self, data: bytes, options: ReadOptions) -> Table:
        """The limits hold for all the files together."""
        sizes = self.size or [len(data)]
        if len(sizes) != len(self.filename) or sum(sizes) != len(data):
            raise InputError("Give one size for each filename, and let them add up to the body's bytes.")
        tables: list[Table] = []
        room = MAX_BYTES
        for name, (start, end) in zip(self.filename, pairwise(accumulate(sizes, initial=0)), strict=True):
            room -= _unpacked(data[start:end], name, room)
            tables.append(_table(data[start:end], name, options, sum(map(len, tables))))
        return concatenate(tables)


class ToPredict(Upload):
    to: Literal["csv", "xlsx", "parquet", "jsonl"] = "csv"


class ToReport(Upload):
    by: str | None = Field(None, description="A column whose groups are compared.")


def headers_for(table: Table) -> dict[str, str]:
    """What was read. A header has little room."""
    notes = [note[:300] for note in table.notes[:_NOTES]]
    notes += [f"There are {len(table.notes) - _NOTES} more notes, which the report lists."] * (
        len(table.notes) > _NOTES
    )
    columns = {role: name[:100] for role, name in table.roles.items()}
    return {"X-Rows": str(len(table)), "X-Columns": json.dumps(columns), "X-Notes": json.dumps(notes)}


def _unpacked(data: bytes, name: str, room: int) -> int:
    largest = 0
    for size in chain([len(data)], _sizes(data, name)):
        if (largest := max(largest, size)) > room:
            raise TooLarge(f"{name} unpacks to over a request's {MAX_BYTES // 10**6} MB. Split it, or use the command.")
    return largest


def _table(data: bytes, name: str, options: ReadOptions, earlier_rows: int) -> Table:
    notes, sheets = Notes(), []
    for sheet in detection.sheets_of(BufferedReader(BytesIO(data)), name, None, notes, _BLOCK):
        sheets.append(sheet)
        check_count(earlier_rows + sum(part.frame.height for part in sheets))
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
