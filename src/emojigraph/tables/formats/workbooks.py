"""Excel workbooks, in and out. One is read whole, and so is measured first."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from io import BytesIO
from itertools import chain, count
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np
import polars as pl

from emojigraph.errors import InputError, TooLarge
from emojigraph.tables.formats.decoding import check_unpacked
from emojigraph.tables.formats.header import from_grid
from emojigraph.tables.notes import Notes
from emojigraph.tables.sheet import Sheet

BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)

_FILLED_CELL = r"<(?:\w+:)?c [^>]*[^/>]>(?:\s*<(?:\w+:)?v>\s*[0-9]+)?"
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[ >/]")
_CELL_BYTES = 4  # the least that a cell counts for, even if it is empty
_SPARE_CELLS, _EMPTY_PER_FILLED = 3_000_000, 50
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_UNITS = 1_048_575, 16_384, 32_767
_OTHER_FORMATS = "Write .csv or .parquet instead."
_CREATED = datetime(2000, 1, 1)  # fixed, so that the same result is the same bytes


def from_workbook(data: bytes, source: str, notes: Notes) -> Iterator[Sheet]:
    import fastexcel

    try:
        if data.startswith(b"PK"):
            for size in unpacked_sizes(data, source):
                check_unpacked(size, len(data), source)
        book = fastexcel.read_excel(data)
        pages = {name: book.load_sheet(name, header_row=None, dtypes="string").to_polars() for name in book.sheet_names}
    except (*BAD_ZIP, fastexcel.FastExcelError):
        raise InputError(f"{source} is cut off, locked, or not an Excel workbook. Save it again as .xlsx.") from None
    filled = {name: page for name, page in pages.items() if page.height}
    if not filled:
        raise InputError(f"{source} is empty.")
    name = max(filled, key=lambda name: filled[name].height)
    if others := [other for other in filled if other != name]:
        notes.add(f'Read the sheet "{name}", which has the most rows, and not: {", ".join(others)}.')
    return from_grid([filled[name].fill_null("")], source, notes)


def unpacked_sizes(data: bytes, source: str) -> Iterator[int]:
    """A small file can be huge once read: by its packing, by one long text in many cells, or by one far cell.

    Each size comes before the work that it would make costly, so stop at the first that is too large.
    """
    in_cells = area = 0
    with zipfile.ZipFile(BytesIO(data)) as archive:
        yield sum(member.file_size for member in archive.infolist())
        shared = b"".join(archive.read(name) for name in archive.namelist() if "sharedstrings" in name.lower())
        lengths = np.diff(
            [*(found.start() for found in _SHARED_TEXT.finditer(shared)), len(shared)], append=len(shared)
        )
        for name in archive.namelist():
            cells = pl.Series([archive.read(name).decode(errors="replace")]).str.extract_all(_FILLED_CELL)[0]
            texts = cells.str.extract(r""" t=["']s["'].*v>\s*([0-9]{1,9})""").drop_nulls().cast(pl.Int64)
            yield (in_cells := in_cells + int(lengths.take(texts.to_numpy(), mode="clip").sum()))
            places = cells.str.extract(r""" r=["']([A-Za-z]{1,9}[0-9]{1,15})""").drop_nulls().str.to_uppercase()
            column = max(places.str.strip_chars_end("0123456789").unique(), key=lambda c: (len(c), c), default="")
            width = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(column)))
            height = places.str.extract("([0-9]+)").cast(pl.Int64).to_numpy().max(initial=0)
            if width * int(height) > _SPARE_CELLS + _EMPTY_PER_FILLED * len(places):
                raise TooLarge(
                    f"{source} has cells as far out as column {column} and row {height:,}, with little between. "
                    "Delete the stray ones."
                )
            yield (area := area + width * int(height) * _CELL_BYTES)


def write_workbook(frames: Iterable[pl.DataFrame], height: int, file: IO[bytes]) -> None:
    import xlsxwriter

    options = {"constant_memory": True, "nan_inf_to_errors": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(packed := BytesIO(), options | {"use_zip64": True, "tmpdir": scratch})
        book.set_properties({"created": _CREATED})
        _fill(book.add_worksheet(), frames, height)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    file.write(packed.getbuffer())


def _fill(sheet: Any, frames: Iterable[pl.DataFrame], height: int) -> None:
    sheet.add_write_handler(str, _write_text)
    sheet.freeze_panes(1, 0)
    numbers = count()
    for part, frame in enumerate(frames):
        if height > _SHEET_ROWS or frame.width > _SHEET_COLUMNS:
            raise InputError(
                f"An Excel sheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns. {_OTHER_FORMATS}"
            )
        # Excel keeps 15 digits of a number, which would change a long id.
        long_ids = [c.name for c in frame if c.dtype.is_integer() and (c.cast(pl.Float64).abs() >= 1e15).any()]
        rows = frame.with_columns(pl.col(long_ids).cast(pl.String)).iter_rows()
        for row in chain([] if part else [frame.columns], rows):
            if sheet.write_row(number := next(numbers), 0, row):  # it stops at a cell that fails, and raises nothing
                raise InputError(
                    f"{f'Row {number:,}' if number else 'The header'} has a cell that Excel cannot hold: the limit is "
                    f"{_CELL_UNITS:,} characters, and an emoji counts as two or more. {_OTHER_FORMATS}"
                )


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    """Text is never a formula or a link. Excel counts it in UTF-16 units, as only later releases of xlsxwriter do."""
    if 2 * len(text) > _CELL_UNITS and len(text.encode("utf-16-le")) > 2 * _CELL_UNITS:
        return -2
    return sheet.write_string(row, column, text, *style)
