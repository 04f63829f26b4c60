"""Counts as platforms print them: `4.5万`, `1千+`, `1.2K`, `1,234`, `赞[74065]`."""

import polars as pl

_UNITS = {
    "": 1.0,
    "k": 1e3,
    "千": 1e3,
    "w": 1e4,
    "万": 1e4,
    "萬": 1e4,
    "m": 1e6,
    "百万": 1e6,
    "亿": 1e8,
    "億": 1e8,
    "b": 1e9,
}
_WHAT = r"(?:原文|点赞|赞|转发|评论|收藏|分享|粉丝|次|个|人|条|(?:like|comment|share|retweet|follower|view)s?)"
_DIGITS = r"[0-9]{1,3}(?:['’ ][0-9]{3})+(?:[.,][0-9]+)?|[0-9.][0-9.,]*"
_NUMBER, _UNIT = rf"[-+]?(?:{_DIGITS})(?:e[-+]?[0-9]+)?", "|".join(filter(None, _UNITS))
_COUNT = rf"^{_WHAT}*[:\[( ]*({_NUMBER}) *(?:%|({_UNIT})?\+?)[\]) ]*{_WHAT}*$"
_DECIMAL_COMMA = r"^[-+]?([0-9]+|[1-9][0-9]{0,2}(\.[0-9]{3})+),[0-9]*(e[-+]?[0-9]+)?$"
_GROUPED = r"^[1-9][0-9]{0,2}(\.[0-9]{3})+$"
_MISSING = [
    "",
    "-",
    "--",
    "—",
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "none",
    "<na>",
    "n.a.",
    "\\n",
    "nat",
    "#null!",
    "#value!",
]


def is_blank(column: pl.Series) -> pl.Series:
    """Which cells say that there is no value."""
    return column.cast(pl.String).str.strip_chars().str.to_lowercase().is_in(_MISSING).fill_null(True)


def parse_numbers(column: pl.Series, whole: bool = False) -> pl.Series:
    """The column as numbers, null where a cell is blank or no number.

    `whole` says that the column holds counts, which settles that `1.234` is a thousand and more.
    """
    if column.dtype.is_integer():
        return column
    numbers = column.cast(pl.Float64) if column.dtype.is_numeric() else _parse(column.cast(pl.String), whole)
    numbers = numbers.set(~numbers.is_finite().fill_null(True), None)
    if ((numbers == numbers.round()) & (numbers.abs() < 2**53)).all():
        numbers = numbers.cast(pl.Int64)
    return numbers.rename(column.name)


def _parse(cells: pl.Series, whole: bool) -> pl.Series:
    cells = cells.str.replace(r"\p{No}", "?")  # or a footnote's ² would become a digit
    if whole:  # in place of a zero, Xiaohongshu and Weibo show the button's name
        cells = cells.str.replace(r"^\s*(点赞|赞|转发|评论|收藏|分享)\s*$", "0")
    found = cells.str.normalize("NFKC").str.strip_chars().str.to_lowercase().str.extract_groups(_COUNT).struct.unnest()
    digits, unit = found["1"].str.replace_all("['’ ]", ""), found["2"].fill_null("")
    plain = digits.filter(unit == "")
    grouped_by_points = plain.str.contains(_GROUPED)
    points_group = whole and grouped_by_points.any() and plain.str.contains(r"\.").sum() < 2 * grouped_by_points.sum()
    cell, scale = pl.col("digits"), pl.col("unit").replace_strict(_UNITS, return_dtype=pl.Float64)
    number = (
        pl.when(cell.str.contains(r"^[-+]?[1-9][0-9]{0,2}(,[0-9]{2,3})*,[0-9]{3}(\.[0-9]+)?$"))
        .then(cell.str.replace_all(",", ""))
        .when(cell.str.contains(_DECIMAL_COMMA) | ((scale == 1) & cell.str.contains(_GROUPED) & points_group))
        .then(cell.str.replace_all(r"\.", "").str.replace(",", "."))
        .otherwise(cell)
        .cast(pl.Float64, strict=False)
    )
    scaled = pl.when(scale == 1).then(number).otherwise((number * scale).round())
    return pl.DataFrame({"digits": digits, "unit": unit}).select(scaled).to_series()
