"""CSV and TSV, with any usual separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import polars as pl

from emojigraph.errors import InputError
from emojigraph.execution.allocation import bulk_allocation
from emojigraph.tables.formats.decoding import LINE_END, line_count, lines_of
from emojigraph.tables.formats.header import TOP, Grid, Row, find_header, from_grid, roles_named
from emojigraph.tables.notes import Notes
from emojigraph.tables.roles.names import named_for
from emojigraph.tables.sheet import Sheet, marking_last

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"  # for one column, in which commas are part of the text
_SEPARATOR_LINE = re.compile(r"sep=(.)\r?\n?")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_ROWS_TO_JUDGE = 200_000  # characters
_LONGEST_RECORD = 20_000_000
_WIDEST_PATTERN = 200  # columns


def _top(text: str, separator: str) -> list[Row]:
    sample = io.StringIO(text[:_ROWS_TO_JUDGE], newline=None)
    return [row for row in islice(csv.reader(sample, delimiter=separator, skipinitialspace=True), TOP) if row]


def _fit(text: str, separator: str) -> tuple[int, bool, int]:
    """How well a separator explains the file: the roles in the header, whether rows agree with it, and its width."""
    top = _top(text, separator) or [[]]
    start, has_header = find_header(top)
    width = len(top[start])
    agree = Counter(len(row) for row in top[start:])[width] >= 0.8 * len(top[start:])
    roles = roles_named(top[start]) if has_header else 0
    return (roles, agree, width) if width > 1 and (agree or roles) else (0, False, 1)


def starts_with_header(text: str) -> bool:
    """Whether text with no telling file name starts with a header, as a table does."""
    csv.field_size_limit(2**31 - 1)
    first = LINE_END.split(text[:2000])[0]
    rows = (first.replace('"', "").split(separator) for separator in _SEPARATORS)
    return any(
        len(row) > 1 and not row[1].startswith(" ") and roles_named(row) and _fit(text, s)[1]
        for row, s in zip(rows, _SEPARATORS, strict=True)
    )


def from_delimited(texts: Iterator[bytes], source: str, notes: Notes) -> Iterator[Sheet]:
    """`texts` are blocks of whole lines, and the first tells how the file is laid out."""
    csv.field_size_limit(2**31 - 1)
    text = next(texts).decode()
    if declared := _SEPARATOR_LINE.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda separator: _fit(text, separator))
        if named_for("text", [LINE_END.split(text[:2000])[0].strip('" ')]) and not _fit(text, separator)[0]:
            separator = _NO_SEPARATOR
    if not (top := _top(text, separator)):
        raise InputError(f"{source} is empty.")
    start, has_header = find_header(top)
    if len(top[start]) == 1 or _fit(text, separator)[2] == 1:
        separator = _NO_SEPARATOR
    spaced = any(line.count(f"{separator} ") == len(top[start]) - 1 > 0 for line in lines_of(text[:2000])[:1])
    rows = rows_of(chain(iter([text.encode()]), texts), separator, spaced and has_header, source, len(top[start]))
    return from_grid(rows, source, notes)


def rows_of(texts: Iterable[bytes], separator: str, spaced: bool, source: str, width: int = 0) -> Iterator[Grid]:
    """The rows of each block. Its last record goes with the next block, since it may run on there."""
    rest, lines_before, records_before = b"", 0, 0
    ending: list[Row] = []
    for text, is_last in marking_last(texts):
        text = rest + (text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text)
        if width > 1 and not spaced and (regular := _regular(text, separator, width, is_last)):
            cells, rest = regular
            lines_before += line_count(text) - line_count(rest)
            records_before, ending = records_before + cells.height, [cells.row(-1)]
            yield cells
            continue
        lines = io.StringIO(text.decode()).readlines()
        with bulk_allocation():
            rows, starts, stray = _parse(lines, separator, spaced)
        is_open = starts[-1] < len(lines)
        if stray:
            problem = f'line {lines_before + stray} has a stray quote. Inside quoted text, write " as "".'
            raise InputError(f"{source}: {problem}")
        if is_open and (is_last or len(rest) > _LONGEST_RECORD):
            problem = f"the quote opened in record {records_before + len(rows)} never closes"
            raise InputError(f"{source}: {problem}. The file is cut off, or has a stray quote.")
        if not is_last:
            rows = rows if is_open else rows[:-1]
            rest = "".join(lines[starts[len(rows)] :]).encode()
            lines_before, records_before = lines_before + starts[len(rows)], records_before + len(rows)
        ending = [*ending, *rows[-2:]][-2:]
        if is_last and text[-1:] not in b"\n" and len(ending[-1]) < min(len(ending[0]), width):
            raise InputError(f"{source} is cut off: its last row has {len(ending[-1])} of {width} cells.")
        yield rows


def _regular(text: bytes, separator: str, width: int, is_last: bool) -> tuple[pl.DataFrame, bytes] | None:
    """The cells of a block in strict CSV, which polars reads ten times as fast, and any record that runs on."""
    if not separator.isascii() or len(text) < _ROWS_TO_JUDGE or width > _WIDEST_PATTERN:
        return None
    data = text.rstrip(b"\n") + b"\n" if is_last else text
    between = f"\\x{ord(separator):02x}"
    cell = f'(?:"(?:[^"]|"")*"|[^"\\n{between}]*)'
    records = pl.first().cast(pl.String).str.extract_all(f"^(?:(?:{cell}{between}){{{width - 1}}}{cell}\\n)+")
    size = pl.Series([data]).to_frame().select(records.list.first().str.len_bytes()).item() or 0
    if not size or len(data) - size > (0 if is_last else _ROWS_TO_JUDGE // 4):
        return None
    cells = pl.read_csv(data[:size], has_header=False, separator=separator, infer_schema=False)
    # Perhaps two stray quotes, which `_parse` can tell.
    if separator == "\t" and cells.height != data.count(b"\n", 0, size):
        return None
    return cells.fill_null(""), data[size:]


def _parse(lines: list[str], separator: str, spaced: bool) -> tuple[list[Row], Sequence[int], int]:
    """The whole records; the line on which each starts, and then the next; and any line with a stray quote."""
    # Tab-separated files are often written with no quoting, and a stray quote would then swallow the next rows.
    if separator == "\t" and (rows := _unquoted(lines, separator)):
        return rows, range(len(rows) + 1), 0
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
    rows, starts = [], [0]
    try:
        for row in reader:
            rows.append(row)
            starts.append(reader.line_num)
    except csv.Error as error:
        if "end of data" not in str(error):
            rows = _unquoted(lines, separator)
            return rows, range(len(rows) + 1), 0 if rows else reader.line_num
    return rows, starts, 0


def _unquoted(lines: list[str], separator: str) -> list[Row]:
    """Each line as a row, if all lines have as many cells; else nothing."""
    rows = [line.removesuffix("\n").split(separator) if line != "\n" else [] for line in lines]
    if len({len(row) for row in rows if row}) > 1:
        return []
    quoted = Counter(bool(_QUOTED.fullmatch(cell)) for row in rows for cell in row if '"' in cell)
    if separator == "\t" and quoted[False] > quoted[True]:  # then the quotes around a whole post are its own too
        return [*rows]
    return [[q[1].replace('""', '"') if (q := _QUOTED.fullmatch(cell)) else cell for cell in row] for row in rows]
