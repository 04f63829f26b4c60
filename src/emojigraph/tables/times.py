"""Times as exports write them, as UTC. A time with no zone is taken as it stands."""

import polars as pl

from emojigraph.errors import InputError
from emojigraph.tables.counts import parse_numbers

_DAYS = ["%Y-%m-%d", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%d %B %Y", "%B %d, %Y"]
_CLOCKS = [" %H:%M:%S%.f%#z", " %H:%M:%S%.f", " %H:%M%#z", " %H:%M", " %I:%M:%S %p", " %I:%M %p", ""]
_FORMATS = ["%a %b %d %H:%M:%S %z %Y", "%a, %d %b %Y %H:%M:%S %z", *(day + clock for day in _DAYS for clock in _CLOCKS)]
_YEAR_LAST = r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})"
_SPREADSHEET_EPOCH = 25_569  # 1 January 1970, as a spreadsheet's serial number
_TIME = pl.Datetime("ms")


def parse_times(column: pl.Series) -> pl.Series:
    """The column as times, null where a cell is blank or no time."""
    if isinstance(column.dtype, pl.Datetime) and column.dtype.time_zone:
        column = column.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if column.dtype in (pl.Datetime, pl.Date):
        return column.cast(_TIME)
    cells = _year_first(column.cast(pl.String).str.strip_chars())
    times = _from_numbers(cells)
    for pattern in ["%Y%m%d", "%Y%m%d%H%M", "%Y%m%d%H%M%S", *_FORMATS]:
        if times.null_count() == cells.null_count():
            break
        parsed = cells.str.to_datetime(pattern, time_unit="ms", strict=False)
        times = times.fill_null(parsed.dt.replace_time_zone(None))
    return times.rename(column.name)


def _from_numbers(cells: pl.Series) -> pl.Series:
    number = pl.first().cast(pl.Float64)
    milliseconds = (
        pl.when(number.is_between(20_000, 80_000))
        .then(((number - _SPREADSHEET_EPOCH) * 86_400).round() * 1000)
        .when(number.is_between(1e8, 1e10))
        .then(number * 1000)
        .when(number.is_between(5e11, 1e13))
        .then(number)
    )
    return parse_numbers(cells).to_frame().select(milliseconds.cast(pl.Int64).cast(_TIME)).to_series()


def _year_first(cells: pl.Series) -> pl.Series:
    """Numeric dates respelled as year-month-day. The whole column decides whether days or months come first."""
    cells = cells.str.replace(r"^(\d{1,2}/\d{1,2}/)(\d\d)\b", "${1}20$2")
    first, second = (cells.str.extract(_YEAR_LAST, group).cast(pl.Int32, strict=False) for group in (1, 2))
    if (second > 12).any():
        cells = cells.str.replace(_YEAR_LAST, "$3-$1-$2")
    elif (first > 12).any() or (first == second).all() or cells.str.contains(r"^\d+\.\d+\.\d{4}").any():
        cells = cells.str.replace(_YEAR_LAST, "$3-$2-$1")
    else:
        example = cells.filter(first != second)[0]
        raise InputError(f'"{example}" could have its day or its month first. Save the dates as YYYY-MM-DD.')
    cells = cells.str.replace(r"^(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?[T ]*", "$1-$2-$3 ")
    return cells.str.replace(r"(\d) ?(?:Z|UTC|GMT)$", "$1+00:00").str.strip_chars()
