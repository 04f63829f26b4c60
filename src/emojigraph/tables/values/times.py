"""Times as exports write them. Each is given as its clock shows it, with no zone attached."""

import re
from datetime import datetime, timedelta
from difflib import get_close_matches
from zoneinfo import available_timezones

import polars as pl

from emojigraph.errors import InputError
from emojigraph.tables.values.counts import parse_numbers

_TIME = pl.Datetime("ms")
_SPREADSHEET_EPOCH = 25_569  # 1 January 1970, as a spreadsheet's serial number
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_MONTH_NUMBERS = {name: number for number, name in enumerate(_MONTH[1:48].split("|"), 1)}
_ISO = r"^([0-9]{4}-[0-9-]{5})[T ]([0-9:]{8}(?:\.[0-9]+)?)(?:Z|[-+][0-9:]+)?$"
_NUMBER = r"""^[ "'=]*(-?[0-9][0-9,. ]*(?:[eE]\+?[0-9]+)?)["']*$"""
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?"
_RESPELLINGS = (
    (r"""^=?["'“]+(.*?)["'”]+$""", "$1"),
    (r"^(\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)?z?)?$", "$1-$2-$3 $4:$5:$6"),
    (r" ::$|:$", ""),
    (r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |\(?(星期|周|週)[一二三四五六日天]\)?", ""),
    (r" \([a-z ]+\)$| [a-z ]+ time$", ""),
    (rf"^([a-z]{{3}} +\d+) ({_CLOCK}.*) (\d{{4}})$", "$1 $3 $2"),
    (rf"^({_CLOCK}(?: ?[ap]m)?) [·-] (.+)", "$2 $1"),
    (r"^(\d+) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日号일]?", "$1-$2-$3 "),
    (r"(\d+)[点时時](\d\d)分(?:(\d\d)秒)?", "$1:$2:$3"),
    (r":$", ""),
    (rf"(?:上午|早上|凌晨|清晨|午前|오전) ?({_CLOCK})", " $1 am"),
    (rf"(?:下午|中午|傍晚|晚上|午後|오후) ?({_CLOCK})", " $1 pm"),
    (rf"^{_MONTH}[ /-]*(\d\d?)(?:st|nd|rd|th)?[, /-]+(\d{{4}}|\d\d\b)", "$2 $1 $3"),
    (rf"^(\d\d?)(?:st|nd|rd|th)?[ ./-]*{_MONTH}[, /-]*(\d{{4}}|\d\d)", "$3-$2-$1"),
)
"""Applied in turn, they bring the many ways to write a time to the one that `_PARTS` takes apart."""
_PARTS = (
    r"^(?<first>\d{1,4})(?<mark>[-/.]) ?(?<second>\d\d?|[a-z]{3})[-/.] ?(?<third>\d{1,4})\.?"
    r"(?:(?:[t, _·]+|,? at )(?<hour>\d\d?)[:.](?<minute>\d\d)(?:[:.](?<seconds>\d\d(?:\.\d+)?))?"
    r" ?(?:(?<half>[ap])\.? ?m\.?)?)?"
    r" *(?<zone>z|utc|[a-z]{2,3}t)? ?(?:(?<sign>[-+])(?<zone_hours>\d\d?):?(?<zone_minutes>\d\d)?)?(?: utc)?$"
)
# Hours ahead of UTC. CST, BST and IST each name several zones.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "hkt": 8, "sgt": 8, "jst": 9, "kst": 9}
_ZONES |= {"aest": 10, "aedt": 11, "edt": -4, "est": -5, "cdt": -5, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}
_ORDERS = {
    "ymd": ("first", "second", "third"),
    "mdy": ("third", "first", "second"),
    "dmy": ("third", "second", "first"),
}
_FIRST_POSTS = datetime(2004, 1, 1)
_TELLING_DAYS, _TELLING_SPAN = 5, 5  # different dates; times as long


def zone_named(name: str) -> str:
    zones = {zone.lower(): zone for zone in available_timezones()}
    if hours := re.fullmatch(r"(?:utc|gmt)?([-+]\d\d?)(?::?00)?", name.lower()):
        name = zones.get(f"etc/gmt{-int(hours[1]):+}", name)  # these names have the opposite sign
    if name.lower() not in zones:
        close = [zone for zone in zones if zone.endswith(f"/{name.lower()}")] or get_close_matches(name.lower(), zones)
        example = zones[close[0]] if close else "Asia/Shanghai"
        raise InputError(f'There is no time zone "{name}". Give a name such as {example}, or UTC.')
    return zones[name.lower()]


def parse_times(column: pl.Series, zone: str | None = None) -> pl.Series:
    """The column as times, null where a cell is blank, no time, or a placeholder such as 1 January 1970.

    A time that states its own zone is moved to `zone`, if there is one. An epoch number is in UTC.
    """
    times = times_and_placeholders(column, zone)
    is_epoch = times.is_between(datetime(1969, 12, 31), datetime(1970, 1, 2), closed="left")
    return times.set((is_epoch | ~times.dt.year().is_between(1901, 2999)).fill_null(False), None)


def times_and_placeholders(column: pl.Series, zone: str | None = None) -> pl.Series:
    if isinstance(column.dtype, pl.Datetime) and column.dtype.time_zone:
        column = (column.dt.convert_time_zone(zone) if zone else column).dt.replace_time_zone(None)
    if column.dtype in (pl.Datetime, pl.Date):
        return column.cast(_TIME)
    cells = column.cast(pl.String)
    if not zone and cells.str.contains(_ISO).all():  # as most are, in a tenth of the time
        return cells.str.replace(_ISO, "$1 $2").str.to_datetime("%F %T%.f", time_unit="ms", strict=False)
    times = _from_numbers(column if column.dtype.is_numeric() else cells.str.extract(_NUMBER), zone)
    if times.null_count() > cells.null_count():
        times = times.fill_null(_from_text(cells.set(times.is_not_null(), None), zone))
    return times.rename(column.name)


def _in_zone(utc: pl.Expr, zone: str | None) -> pl.Expr:
    return utc.dt.replace_time_zone("UTC").dt.convert_time_zone(zone).dt.replace_time_zone(None) if zone else utc


def _from_numbers(cells: pl.Series, zone: str | None) -> pl.Series:
    number = pl.first().cast(pl.Float64)
    serial = pl.when(number.is_between(20_000, 80_000)).then(((number - _SPREADSHEET_EPOCH) * 86_400).round() * 1000)
    epoch = pl.coalesce(
        pl.when(number.is_between(-1, 0) | number.is_between(1e8, 1e10)).then(number * 1000),
        *(pl.when((number / scale).is_between(5e11, 1e13)).then(number / scale) for scale in (1, 1e3, 1e6)),
    )
    times = serial.cast(pl.Int64).cast(_TIME), _in_zone(epoch.cast(pl.Int64).cast(_TIME), zone)
    return parse_numbers(cells).to_frame().select(pl.coalesce(times)).to_series()


def _from_text(cells: pl.Series, zone: str | None) -> pl.Series:
    cells = cells.str.normalize("NFKC").str.strip_chars().str.to_lowercase()
    for pattern, respelled in _RESPELLINGS:
        cells = cells.str.replace(pattern, respelled)
    parts = cells.str.strip_chars().str.extract_groups(_PARTS).struct.unnest()

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64).fill_null(0)

    half = pl.col("half")
    hour = pl.when(half.is_not_null() & (number("hour") <= 12)).then(number("hour") % 12 + 12 * (half == "p"))
    seconds = 3600 * hour.otherwise(number("hour")) + 60 * number("minute") + number("seconds")
    is_clock = (number("hour") <= 24) & (number("minute") < 60) & (number("seconds") < 61)
    since_midnight = pl.duration(milliseconds=1000 * seconds, time_unit="ms")
    clock = pl.when(is_clock).then(pl.lit(_days(parts, cells)) + since_midnight)
    if not zone:
        return parts.select(clock).to_series()
    ahead = (60 * number("zone_hours") + number("zone_minutes")) * pl.col("sign").replace_strict({"-": -1, "+": 1})
    minutes = ahead.fill_null(60 * pl.col("zone").replace_strict(_ZONES, default=None))
    moved = _in_zone(clock - pl.duration(minutes=minutes, time_unit="ms"), zone)
    return parts.select(moved.fill_null(clock)).to_series()


def _days_in(parts: pl.DataFrame, order: str) -> pl.Series:
    year, month, day = (pl.col(name).replace(_MONTH_NUMBERS) for name in _ORDERS[order])
    century = pl.when(year.str.len_chars() != 2).then(pl.lit("")).when(year < "69").then(pl.lit("20"))
    written = pl.concat_str(century.otherwise(pl.lit("19")) + year, month, day, separator="-")
    days = pl.when(year.str.len_chars().is_in([2, 4])).then(written).str.to_date("%Y-%m-%d", strict=False)
    return parts.select(days.cast(_TIME)).to_series()


def _days(parts: pl.DataFrame, cells: pl.Series) -> pl.Series:
    """Each date's day. The whole column decides the order of year, month and day wherever a cell does not."""
    is_plain = (pl.col("first").str.len_chars() == 4) | pl.col("second").str.contains("[a-z]")
    plain, unclear = (parts.select(pl.when(rows).then(pl.all())) for rows in (is_plain, ~is_plain))
    days = _days_in(plain, "ymd")
    if not unclear["first"].count():
        return days
    readings = {order: _days_in(unclear, order) for order in _ORDERS}
    first, *others = _likeliest(readings, unclear.drop_nulls("first"))
    for other in others:
        if len(differing := cells.filter(readings[first] != readings[other])):
            what = "its year first or last" if first == "ymd" else "its day or its month first"
            raise InputError(f'"{differing[0]}" could have {what}. Save the dates as YYYY-MM-DD.')
    return days.fill_null(readings[first])


def _likeliest(readings: dict[str, pl.Series], parts: pl.DataFrame) -> list[str]:
    """The orders that are left once each test has ruled out those that it can."""
    tomorrow, most = datetime.now() + timedelta(days=1), max(days.count() for days in readings.values())
    marks = set(parts["mark"])
    orders = [order for order, days in readings.items() if days.count() == most]
    tests = [lambda order: order != "mdy" or "." not in marks]
    if most and orders[0] == "ymd":
        spans = {order: float(readings[order].cast(pl.Int64).drop_nulls().to_numpy().std()) for order in orders}
        is_tight = readings["ymd"].n_unique() >= _TELLING_DAYS
        is_unpadded = marks == {"-"} and bool((parts["second"].str.len_chars() == 1).any())
        tests += [
            lambda order: bool(readings[order].is_between(_FIRST_POSTS, tomorrow).all()),
            # Days that are taken for years scatter a month of posts over decades.
            lambda order: is_tight and spans[order] <= _TELLING_SPAN * min(spans.values()),
            # Weibo's way: 24-3-14.
            lambda order: order == "ymd" and is_unpadded and spans[order] <= _TELLING_SPAN * min(spans.values()),
        ]
    for test in tests:
        orders = list(filter(test, orders)) or orders
    return orders
