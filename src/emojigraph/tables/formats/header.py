"""Find the table in a grid of cells, under any title rows and among empty rows and repeated headers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat, zip_longest

import polars as pl

from emojigraph.errors import InputError
from emojigraph.execution.allocation import bulk_allocation
from emojigraph.tables.notes import Notes
from emojigraph.tables.roles.names import ROLES, is_a_name, named_for, plain
from emojigraph.tables.sheet import Sheet, marking_last

Row = Sequence[str]
Grid = list[Row] | pl.DataFrame
"""Rows of any lengths, or a frame of text with no nulls."""

TOP = 60  # rows searched for the header
_NAME = re.compile(r"(?!\d+(?:[.,:/-]\d+)*$)[\w ./#%()（）:?-]{1,40}")
_TOTALS = ("total", "totals", "sum", "合计", "总计", "汇总")
_UNIT = re.compile(
    r"[-–—/]|[(（][\w /%.-]{1,20}[)）]|n/?a|text|string|str|chars?|characters|name|id|文本|文字|字符串", re.IGNORECASE
)
_FORMULA = r"[=+\-@\t\r]"


def _filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def roles_named(row: Row) -> int:
    """How many different cells of a row name a role."""
    return len({cell for role in ROLES for cell in named_for(role, _filled(row))})


def _could_be_header(row: Row, rows: Sequence[Row]) -> bool:
    """Names are short and are not numbers, and they do not come again as values in their own column."""
    others = [other for other in rows if _filled(other) != _filled(row)]
    repeats = any(cell.strip() and other[i : i + 1] == [cell] for i, cell in enumerate(row) for other in others)
    return not repeats and all(_NAME.fullmatch(cell) and len(cell.split()) < 4 for cell in _filled(row))


def find_header(top: Sequence[Row]) -> tuple[int, bool]:
    """Where the table starts, and whether that row is a header."""
    sizes = [len(_filled(row)) for row in top]
    usual = Counter(filter(None, reversed(sizes))).most_common(1)[0][0] if any(sizes) else 0
    wide = [i for i, size in enumerate(sizes) if 2 * size > usual]
    for i in wide[:10]:
        row = top[i]
        # Survey tools put whole questions in a header, so two known names are proof enough.
        if roles_named(row) > 1 or (named_for("text", _filled(row)) and _could_be_header(row, top)):
            return i, True
    start = next((i for i in wide if sizes[i] >= usual), 0)
    names = _filled(top[start])
    row, rest = top[start], top[start + 1 :]
    is_unlike = usual > 1 and _is_unlike(row, rest)
    return start, bool(roles_named(names)) or (
        _could_be_header(row, rest) and (is_unlike or any(map(is_a_name, names)))
    )


def _is_unlike(row: Row, rows: Sequence[Row]) -> bool:
    """Whether a row stands over numbers or a few labels, or is in each column far shorter than what is under it."""
    columns = [(cell, _filled([other[i] for other in rows if len(other) > i])) for i, cell in enumerate(row)]
    columns = [(cell, cells) for cell, cells in columns if cell.strip() and cells]
    is_over_values = any(_are_numbers(cells) or 3 * len(set(cells)) <= 2 * len(cells) for _, cells in columns)
    return is_over_values or all(len(cells) * len(cell) < sum(map(len, cells)) / 2 for cell, cells in columns)


def _are_numbers(cells: Sequence[str]) -> bool:
    """Counts and dates alike."""
    return sum(bool(re.fullmatch(r"\W*\d[\d\W]*\w{0,2}[\d\W]*\w?", cell)) for cell in cells) >= 0.8 * max(len(cells), 1)


def _is_units(row: Row, rows: Sequence[Row]) -> bool:
    """Whether the row under a header only says what each column is measured in."""
    numeric = [_are_numbers(_filled([other[i] for other in rows if len(other) > i])) for i in range(len(row))]
    cells = [(cell.strip(), is_numeric) for cell, is_numeric in zip(row, numeric, strict=True) if cell.strip()]
    return any(is_numeric for _, is_numeric in cells) and all(
        not re.search(r"\d", cell) if is_numeric else _UNIT.fullmatch(cell) for cell, is_numeric in cells
    )


def _column_names(header: Row) -> list[str]:
    names: list[str] = []
    for i, cell in enumerate(header, 1):
        name = cell.strip().lstrip("\ufeff") or f"column_{i}"
        while name in names:
            name = f"{name}_{i}"
        names.append(name)
    return names


def from_grid(parts: Iterable[Grid], source: str, notes: Notes) -> Iterator[Sheet]:
    header: Row = []
    before = 0
    for body, is_last in marking_last(parts):
        if not header:
            first = next((i for i in range(len(body)) if _filled(_row(body, i))), None)
            if first is None:
                continue
            header, start = _header([_row(body, i) for i in range(first, min(first + TOP, len(body)))], notes)
            body = body[first + start :]
        end = len(body)
        while is_last and end and not _filled(last := _row(body, end - 1)) and (len(header) > 1 or not last):
            end -= 1
        yield _sheet(_cells(body[:end], header, before, source, notes), header, before, is_last, notes)
        before += len(body)
    if not header:
        raise InputError(f"{source} is empty.")


def _row(grid: Grid, number: int) -> Row:
    return grid[number] if isinstance(grid, list) else list(grid.row(number))


def _header(top: list[Row], notes: Notes) -> tuple[Row, int]:
    """The header, which may be blank, and where the rows under it start."""
    start, has_header = find_header(top)
    if titles := [row for row in top[:start] if _filled(row)]:
        notes.add(f'Skipped {len(titles)} line(s) above the table, from "{_filled(titles[0])[0][:40]}".')
    if has_header:
        if has_units := len(top) > start + 2 and _is_units(top[start + 1], top[start + 2 :]):
            notes.add("Skipped the row of units under the header.")
        return top[start], start + 1 + has_units
    notes.add("Found no header, so the columns are named column_1, column_2 and so on.")
    return [""] * len(top[start]), start


def _cells(body: Grid, header: Row, before: int, source: str, notes: Notes) -> pl.DataFrame:
    names = _column_names(header)
    if isinstance(body, pl.DataFrame):
        return body.rename(dict(zip(body.columns, names, strict=True)))
    if set(map(len, body)) != {len(header)}:
        _check_widths(body, len(header), before, source, notes)
    with bulk_allocation():
        columns = chain(zip_longest(*body, fillvalue=""), repeat([""] * len(body)))
        return pl.DataFrame([pl.Series(name, cells, pl.String) for name, cells in zip(names, columns, strict=False)])


def _check_widths(body: list[Row], width: int, before: int, source: str, notes: Notes) -> None:
    for number, row in enumerate(body, before + 1):
        if len(row) > width and _filled(row[width:]):
            raise InputError(
                f"{source}, row {number}: {len(row)} cells under {width} columns. "
                "Put quotes around text that holds the separator."
            )
    short = [number for number, row in enumerate(body, before + 1) if len(row) < width and _filled(row)]
    notes.rows(short, "Read the missing last cells as blank in ", ".")


def _sheet(frame: pl.DataFrame, header: Row, before: int, is_last: bool, notes: Notes) -> Sheet:
    names = frame.columns
    sheet = _skip_layout_rows(Sheet.of(frame, before), header, is_last, notes)
    unnamed = [name for name, cell in zip(names, header, strict=True) if not cell.strip() and len(names) > 1]
    frame = sheet.frame.drop(name for name in unnamed if (sheet.frame[name].str.strip_chars() == "").all())
    return Sheet(pl.DataFrame([_whole_numbers(_unguarded(column).replace("", None)) for column in frame]), sheet.rows)


def _unguarded(cells: pl.Series) -> pl.Series:
    """The cells without the apostrophe that keeps a spreadsheet from running one as a formula.

    It is the author's own if it opens a quotation, or if the column has such cells with none.
    """
    if not cells.str.starts_with("'").any() or cells.str.contains(rf"^{_FORMULA}.*[^0-9.]").any():
        return cells
    unquoted = cells.str.slice(1).str.replace_all(r"\B'[^']+'\B|\b'\b", "")
    is_guard = cells.str.contains(f"^'{_FORMULA}") & ~unquoted.str.contains(r"[^\ss]'")
    return cells.str.slice(1).zip_with(is_guard, cells)


def _skip_layout_rows(sheet: Sheet, header: Row, is_last: bool, notes: Notes) -> Sheet:
    frame = sheet.frame
    cells = [pl.nth(i).str.strip_chars(" \t\r\n\xa0\ufeff") for i in range(frame.width)]
    # Files joined end to end repeat the header, sometimes with its byte-order mark in front of a quote.
    same = [
        cell.str.head(len(name) + 3).str.strip_chars('"').str.to_lowercase() == name.strip().lower()
        for cell, name in zip(cells, header, strict=True)
    ]
    is_header = pl.all_horizontal(same)
    # In a single column an empty cell is a post with no text, and dropping it would shift the results.
    empty = pl.all_horizontal(cell == "" for cell in cells) & (frame.width > 1)
    total = pl.lit(False)
    if is_last and frame.height and frame.width > 1:
        label, *rest = _filled(frame.row(-1)) or [""]
        texts = named_for("text", frame.columns)
        if plain(label).rstrip(":") in _TOTALS and not any(re.search(r"[^\W\d]", cell) for cell in rest):
            total = (pl.int_range(pl.len()) == frame.height - 1) & bool(texts)
    # Nearly always, the first column is enough to show that no row is such.
    may_be_layout = pl.nth(0).str.contains(rf'(?i)^[\s\ufeff"]*(?:$|{pl.escape_regex(header[0].strip()[:20])})') | total
    if not frame.select(may_be_layout.any()).item():
        return sheet
    reasons = frame.select(
        pl.when(empty).then(pl.lit("empty")).when(is_header & bool(_filled(header))).then(pl.lit("the header again"))
        .when(total).then(pl.lit("totals"))
    ).to_series()  # fmt: skip
    for reason in reasons.drop_nulls().unique(maintain_order=True):
        notes.rows(sheet.rows.filter(reasons == reason).to_list(), "Skipped ", f": {reason}.")
    return Sheet(frame.filter(reasons.is_null()), sheet.rows.filter(reasons.is_null()))


def _whole_numbers(column: pl.Series) -> pl.Series:
    """The column as integers if that loses nothing. Long ids and leading zeros stay text."""
    if column.count() and all(part.str.contains(r"^(0|-?[1-9][0-9]{0,14})$").all() for part in (column[:9], column)):
        return column.cast(pl.Int64)
    return column
