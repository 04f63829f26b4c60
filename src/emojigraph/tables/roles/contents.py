"""What a column's values say of its role."""

import polars as pl

from emojigraph.errors import InputError
from emojigraph.tables.roles.names import COUNT_ROLES, TEXT_ROLES, plain
from emojigraph.tables.values.counts import is_blank, parse_numbers
from emojigraph.tables.values.times import times_and_placeholders

_SAMPLE, _TIME_SAMPLE = 2000, 50  # rows


def holds(role: str, column: pl.Series) -> bool:
    """Whether a column's values, by themselves, could be those of a count, an author or a time."""
    if not column.count() or not suits(role, column):
        return False
    if role == "author":
        return not column.dtype.is_float() and not is_dated(column) and prose(column) < 25
    return _holds_times(column) if role == "time" else (_numeric_share(column) or 0) >= 0.9


def is_dated(column: pl.Series) -> bool:
    if column.dtype != pl.String:
        return column.dtype in (pl.Datetime, pl.Date)
    cells = column.drop_nulls().head(_TIME_SAMPLE)
    is_date = cells.str.contains(r"^.{0,20}\d[-/. ,年]+\w+[-/. ,月]+\d.{0,40}$")
    return len(cells) > 0 and is_date.all() and _holds_times(cells)


def _holds_times(column: pl.Series) -> bool:
    cells = column.drop_nulls().head(_TIME_SAMPLE)
    try:
        return times_and_placeholders(cells).count() >= 0.8 * max(int((~is_blank(cells)).sum()), 1)
    except InputError:  # they are dates, in an order that more rows may settle
        return True


def _numeric_share(column: pl.Series) -> float | None:
    """The share of filled cells that are numbers; None for an empty column."""
    cells = column.drop_nulls().head(_SAMPLE)
    filled = int((~is_blank(cells)).sum())
    return parse_numbers(cells).count() / filled if filled else None


def suits(role: str, column: pl.Series) -> bool:
    if column.dtype.is_nested() or column.dtype in (pl.Boolean, pl.Binary, pl.Object):
        return False
    if role in COUNT_ROLES:
        return _numeric_share(column) != 0 and not prose(column) > 12
    if (role, plain(column.name)) == ("text", "text") or column.dtype != pl.String or not column.count():
        return role not in TEXT_ROLES or (role, plain(column.name)) == ("text", "text") or not column.count()
    cells = column.drop_nulls().head(_SAMPLE)
    if role == "time":  # an hour alone is no time, and the date may be beside it
        return not cells.str.contains(r"^\s*\d+:[\d:]+\s*([AaPp][Mm])?\s*$").all()
    is_data = cells.str.contains(r'^(?i:true|false)$|^\[?\{"|^\[\]$').all()
    return not is_data and (role == "author" or (_numeric_share(column) or 0) < 0.9)


def prose(column: pl.Series) -> float:
    """How much writing a column's distinct cells hold, per row: ids, links, dates and repeated labels score low."""
    if column.dtype != pl.String:
        return 0.0
    cells = column.drop_nulls().head(_SAMPLE)
    distinct = cells.unique().str.replace_all(r"https?://\S+|[0-9A-Za-z_:.+-]*[0-9][0-9A-Za-z_:.+-]*", "")
    distinct = distinct.filter(distinct.str.contains(r"\S\s+\S|[^\x00-\x7f]") & ~distinct.str.contains(r'^\[?\{"'))
    return float(distinct.str.len_bytes().sum()) / max(len(cells), 1)
