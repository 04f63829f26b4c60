"""Lists of categories, as real lists or as text: `joy, love`, `joy|love`, `['joy', 'love']`."""

import polars as pl

from emojigraph.tables.roles.names import plain

_SEPARATORS = ",;|，；、"
_LIST_NAMES = ("categories", "labels", "tags", "taglist", "emotions", "topics", "标签", "话题")


def is_named_for_lists(name: str) -> bool:
    return plain(name) in _LIST_NAMES


def holds_lists(column: pl.Series) -> bool:
    """Whether a column is of lists. Text is, if it is in brackets, or if its parts recur in other company."""
    if column.dtype != pl.String:
        return column.dtype in (pl.List, pl.Array)
    cells = column.drop_nulls().str.strip_chars().unique()
    if cells.str.contains(r"""^\[\s*['"].*['"]\s*\]$""").any() and cells.str.contains(r"^(\[.*\])?$").all():
        return True
    if not cells.str.contains(f"[{_SEPARATORS}]").any():
        return False
    # "Food, drink" is one label if neither half ever stands without the other.
    parts = parse_lists(cells).list.sort().unique().explode(empty_as_null=False).drop_nulls()
    return is_named_for_lists(column.name) or (parts.n_unique() < cells.n_unique() and parts.is_duplicated().any())


def parse_lists(column: pl.Series) -> pl.Series:
    """Each cell as a list of distinct, trimmed strings; null where it has none."""
    cell = pl.first()
    if column.dtype in (pl.List, pl.Array):
        parts = cell.cast(pl.List(pl.String))
    else:
        cell = cell.cast(pl.String).str.strip_chars()
        quoted = cell.str.extract_all(r"""'[^']*'|"[^"]*\"""").list.eval(pl.element().str.slice(1).str.head(-1))
        bare = cell.str.replace(r"^\[([^\[\]]*,[^\[\]]*|)\]$", "$1").str.extract_all(f"[^{_SEPARATORS}]+")
        parts = pl.when(cell.str.contains(r"""^\[\s*['"]""")).then(quoted).otherwise(bare)
    parts = parts.list.eval(pl.element().str.strip_chars().replace("", None).drop_nulls().unique(maintain_order=True))
    return column.to_frame().select(pl.when(parts.list.len() > 0).then(parts).alias(column.name)).to_series()


def with_lists(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with each column that is named for categories, and holds them as text, turned to real lists."""
    named = (column for column in frame if is_named_for_lists(column.name) and column.dtype == pl.String)
    return frame.with_columns(parse_lists(column) for column in named if holds_lists(column))
