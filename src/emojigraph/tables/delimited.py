"""CSV and TSV, with any usual separator."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from emojigraph.errors import InputError
from emojigraph.tables.grid import TOP, Row, find_header, from_grid, roles_named
from emojigraph.tables.sheet import Sheet

_SEPARATORS = ",\t;|"
_SEPARATOR_LINE = re.compile(r"sep=(.)\r?\n?")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_LINE_END = re.compile(r"\r\n|\r|\n")
_ROWS_TO_JUDGE = 200_000  # characters


def lines_of(text: str) -> list[str]:
    """Lines as an editor shows them. `str.splitlines` also cuts at characters that posts contain."""
    lines = _LINE_END.split(text)
    return lines if lines[-1] else lines[:-1]


def _top(text: str, separator: str) -> list[Row]:
    sample = io.StringIO(text[:_ROWS_TO_JUDGE], newline=None)
    return [row for row in islice(csv.reader(sample, delimiter=separator, skipinitialspace=True), TOP) if row]


def _fit(text: str, separator: str) -> tuple[int, bool, int]:
    """How well a separator explains the file: the roles in the header, whether rows agree with it, and its width."""
    top = _top(text, separator)
    start, has_header = find_header(top)
    width = len(top[start])
    agree = Counter(len(row) for row in top[start:])[width] >= 0.8 * len(top[start:])
    roles = roles_named(top[start]) if has_header else 0
    return (roles, agree, width) if width > 1 and (agree or roles) else (0, False, 1)


def starts_with_header(text: str) -> bool:
    """Whether text with no telling file name starts with a header, as a table does."""
    csv.field_size_limit(2**31 - 1)
    first = _LINE_END.split(text[:2000])[0]
    rows = (first.replace('"', "").split(separator) for separator in _SEPARATORS)
    return any(
        len(row) > 1 and not row[1].startswith(" ") and roles_named(row) and _fit(text, s)[1]
        for row, s in zip(rows, _SEPARATORS, strict=True)
    )


def from_delimited(text: str, source: str) -> Sheet:
    csv.field_size_limit(2**31 - 1)
    if declared := _SEPARATOR_LINE.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda separator: _fit(text, separator))
    top = _top(text, separator)
    start, has_header = find_header(top)
    if len(top[start]) == 1 or _fit(text, separator)[2] == 1:
        separator = "\x1f"  # one column, so commas are part of its text
    spaced = any(line.count(f"{separator} ") == len(top[start]) - 1 > 0 for line in lines_of(text[:2000])[:1])
    rows = rows_of(text, separator, spaced and has_header, source)
    if len(rows) > 1 and text[-1] not in "\r\n" and len(rows[-1]) < min(len(rows[-2]), len(top[start])):
        raise InputError(f"{source} is cut off: its last row has {len(rows[-1])} of {len(top[start])} cells.")
    return from_grid(rows, source)


def rows_of(text: str, separator: str, spaced: bool, source: str) -> list[Row]:
    # Tab-separated files are often written with no quoting, and a stray quote would then swallow the next rows.
    if separator == "\t" and (rows := _unquoted(text, separator)):
        return rows
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=spaced, strict=True)
    rows = []
    try:
        rows.extend(reader)
    except csv.Error as error:
        if "end of data" in str(error):
            problem = f"the quote opened in record {len(rows)} never closes. The file is cut off, or has a stray quote."
        elif plain_rows := _unquoted(text, separator):
            return plain_rows
        else:
            problem = f'line {reader.line_num} has a stray quote. Inside quoted text, write " as "".'
        raise InputError(f"{source}: {problem}") from None
    return rows


def _unquoted(text: str, separator: str) -> list[Row]:
    """Each line as a row, if all lines have as many cells; else nothing."""
    rows = [line.split(separator) if line else [] for line in lines_of(text)]
    if len({len(row) for row in rows if row}) > 1:
        return []
    return [[q[1].replace('""', '"') if (q := _QUOTED.fullmatch(cell)) else cell for cell in row] for row in rows]
