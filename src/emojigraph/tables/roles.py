"""Which column is the text, the likes, the author."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files

import polars as pl

from emojigraph.errors import InputError
from emojigraph.tables.counts import is_blank, parse_numbers

TEXT_ROLES = ("text", "title", "reply")
COUNT_ROLES = ("likes", "collects", "comments", "reposts", "followers")

_SAMPLE = 2000  # rows looked at to tell what a column holds


class IfPresent(str):
    """A text column to use where a table has it, such as the one that a model was trained on."""


def plain(name: str) -> str:
    """A column's name without what people vary: case, spaces, separators."""
    return re.sub(r"[\s_.\-\ufeff]+", "", unicodedata.normalize("NFKC", name)).casefold()


def words_in(name: str) -> list[str]:
    """The words of a column's name, in lower case: `authorMeta/name` has three."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W_]+", spaced.casefold())


@cache
def known_names() -> dict[str, list[str]]:
    names = tomllib.loads(files(__package__).joinpath("data/columns.toml").read_text("utf-8"))
    return {role: [plain(name) for name in listed] for role, listed in names.items()}


def named_for(role: str, columns: list[str]) -> list[str]:
    """The columns whose names suggest a role, best first. A post's own fields beat those of what it quotes."""
    names, ranked = known_names()[role], []
    for column in columns:
        parts = column.split(".")
        for used in (2, 1):
            name = plain(re.sub(r"\s*[(（].*[)）]$", "", "".join(parts[-used:])))  # as in "Likes (total)"
            # A nested `name` is as often a place's or an app's as an author's.
            if name in names and not (name == "name" and len(parts) > 1):
                ranked.append((max(len(parts) - used, 0), names.index(name), column != role, column))
                break
    return [column for *_, column in sorted(ranked)]


def _numeric_share(column: pl.Series) -> float | None:
    """The share of filled cells that are numbers; None for an empty column."""
    cells = column.drop_nulls().head(_SAMPLE)
    filled = int((~is_blank(cells)).sum())
    return parse_numbers(cells).count() / filled if filled else None


def _suits(role: str, column: pl.Series) -> bool:
    if column.dtype.is_nested() or column.dtype in (pl.Boolean, pl.Binary, pl.Object):
        return False
    if role in COUNT_ROLES:
        return _numeric_share(column) != 0 and not _prose(column) > 12
    if role in TEXT_ROLES and (role, plain(column.name)) != ("text", "text"):
        return (_numeric_share(column) or 0) < 0.9
    if role == "time" and column.dtype == pl.String:  # an hour alone is no time, and the date may be beside it
        return not (column.count() and column.head(_SAMPLE).str.contains(r"^\s*\d+:[\d:]+\s*([AaPp][Mm])?\s*$").all())
    return True


def _prose(column: pl.Series) -> float:
    """How much writing a column's distinct cells hold, per row: ids, links, dates and repeated labels score low."""
    if column.dtype != pl.String:
        return 0.0
    cells = column.drop_nulls().head(_SAMPLE)
    distinct = cells.unique().str.replace_all(r"https?://\S+|[0-9A-Za-z_:.+-]*[0-9][0-9A-Za-z_:.+-]*", "")
    distinct = distinct.filter(distinct.str.contains(r"\S\s+\S|[^\x00-\x7f]") & ~distinct.str.contains(r'^\[?\{"'))
    return float(distinct.str.len_bytes().sum()) / max(len(cells), 1)


def find_column(frame: pl.DataFrame, name: str) -> str | None:
    """The column with this name, typed exactly or in another case."""
    return name if name in frame.columns else next((c for c in frame.columns if plain(c) == plain(name)), None)


def assign(frame: pl.DataFrame, source: str, text: str | None, known: dict[str, str] | None = None) -> dict[str, str]:
    """Each role's column. The text is `text` if given, else known by its name, else the one column of prose."""
    roles = dict(known or {})
    if text is not None and not roles and not (isinstance(text, IfPresent) and find_column(frame, text) is None):
        found = find_column(frame, text)
        if found is None or frame[found].dtype.is_nested():
            raise InputError(f'{source} has no text column "{text}". Its columns are: {", ".join(frame.columns)}.')
        roles["text"] = found
    for role in known_names():
        if role in roles:
            continue
        free = [column for column in frame.columns if column not in roles.values()]
        suitable = [column for column in named_for(role, free) if _suits(role, frame[column])]
        filled = [column for column in suitable if not is_blank(frame[column]).all()] if suitable[1:] else suitable
        if suitable:
            roles[role] = _fullest(frame, filled or suitable) if role == "text" else (filled or suitable)[0]
    if "text" not in roles:
        column = _plainly_text(frame, source, roles)
        roles = {"text": column} | {role: name for role, name in roles.items() if name != column}
    return roles


def _fullest(frame: pl.DataFrame, named: list[str]) -> str:
    """The best-named column, unless it holds only a few short values, as a `content` of "Photo" or "Video" does."""
    if plain(named[0]) == "text" or len(named) == 1:
        return named[0]
    scores = [_prose(frame[column]) for column in named]
    return next(column for column, score in zip(named, scores, strict=True) if score >= max(scores) / 8)


def rival_texts(frame: pl.DataFrame, roles: dict[str, str]) -> list[str]:
    """Columns with no role that hold far more writing than the text column, or as much under a text's name."""
    free = [column for column in frame.columns if column not in roles.values() and "." not in column]
    named, own = named_for("text", free), _prose(frame[roles["text"]])
    rivals = [column for column in free if _prose(frame[column]) > max(own * (0.5 if column in named else 3), 7)]
    return [column for column in rivals if not frame[column].fill_null("").equals(frame[roles["text"]].fill_null(""))]


def _plainly_text(frame: pl.DataFrame, source: str, roles: dict[str, str]) -> str:
    free = [c for c in frame.columns if c not in roles.values()]
    if frame.width == 1 and frame.dtypes[0] == pl.String:
        return frame.columns[0]
    scores = {column: _prose(frame[column]) for column in free}
    best = max(scores.values(), default=0.0)
    candidates = [column for column, score in scores.items() if score > max(best / 2.5, 3)]
    if len(candidates) == 1 and best > 7:
        return candidates[0]
    if not candidates and "title" in roles:
        return roles["title"]
    listed = ", ".join(candidates or frame.columns)
    raise InputError(f"{source}: cannot tell which column holds the posts. Name one with --text: {listed}.")
