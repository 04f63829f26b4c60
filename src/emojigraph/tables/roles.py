"""Which column is the text, the likes, the author: as the user says, as the tool means it, or by names and values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

import polars as pl

from emojigraph.errors import InputError
from emojigraph.tables.counts import is_blank, parse_numbers
from emojigraph.tables.names import COUNT_ROLES, ROLES, TEXT_ROLES, has_word, named_for, plain, worded_for
from emojigraph.tables.sheet import as_text
from emojigraph.tables.sources.description import Description, cells_of, column_of, plain_text, recognise
from emojigraph.tables.times import times_and_placeholders, zone_named

_SAMPLE, _TIME_SAMPLE = 2000, 50  # rows looked at to tell what a column holds
_DELETED = r"\[(?:deleted|removed)\]"


class IfPresent(str):
    """A column to use where a table has it, such as one that a model was trained on."""


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str | None] = field(default_factory=dict)
    """The column of some roles. None says that a role has none."""
    encoding: str | None = None
    timezone: str | None = None

    @classmethod
    def of(
        cls,
        text: str | None = None,
        columns: Mapping[str, str | None] | None = None,
        encoding: str | None = None,
        timezone: str | None = None,
    ) -> "ReadOptions":
        named = {role: name or None for role, name in (columns or {}).items()} | ({"text": text} if text else {})
        if unknown := [role for role in named if role not in ROLES]:
            raise InputError(f'There is no role "{unknown[0][:100]}". Choose from: {", ".join(ROLES)}.')
        if named.get("text", "") is None:
            raise InputError("Posts need a text. Name its column, as in --column text=NAME.")
        return cls(named, encoding, timezone and zone_named(timezone))

    def for_other_files(self) -> "ReadOptions":
        """They need not name their columns as the first one does."""
        return replace(self, columns={role: name and IfPresent(name) for role, name in self.columns.items()})

    def over(self, usual: "ReadOptions") -> "ReadOptions":
        return ReadOptions({**usual.columns, **self.columns}, self.encoding, self.timezone or usual.timezone)


def roles_in(pairs: list[str]) -> dict[str, str | None]:
    """From `ROLE=NAME`, where no name says that there is no such column."""
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise InputError(
            f'--column "{wrong[0][:100]}" needs a role and a name, as in likes=hearts, or title= for none.'
        )
    return {role.strip().lower(): name or None for role, _, name in (pair.partition("=") for pair in pairs)}


@dataclass(frozen=True)
class Layout:
    """Where a file keeps each role. Its first sheet settles that, and later ones may only add to it."""

    description: Description | None
    fields: dict[str, list[str]]

    def read(self, frame: pl.DataFrame, role: str) -> tuple[str, pl.Series] | None:
        """A role's cells, each from the first field that fills it, and the column that most of them are from."""
        places = dict.fromkeys(column_of(frame, name) for name in self.fields.get(role, ()))
        found = [(column, self._cleaned(role, cells_of(frame, column, path))) for column, path in places if column]
        if len(filled := [one for one in found if one[1].count()]) < 2:
            return next(iter(filled or found), None)
        cells, sizes = as_text(filled[0][1]).replace("", None), [0]
        for _, other in filled[1:]:
            sizes.append(cells.count())
            cells = cells.fill_null(as_text(other).replace("", None))
        return filled[pl.Series([*sizes, cells.count()]).diff().drop_nulls().arg_max() or 0][0], cells

    def _cleaned(self, role: str, cells: pl.Series) -> pl.Series:
        if role == "text" and self.description and self.description.rich_text:
            cells = plain_text(cells)
        if role not in (*TEXT_ROLES, "author") or cells.dtype != pl.String:
            return cells
        if self.description and self.description.escaped_newlines:
            cells = cells.str.replace_all(r"\n", "\n", literal=True)
        missing = "|".join(filter(None, [_DELETED, self.description.missing if self.description else ""]))
        is_missing = cells.str.contains(f"^(?:{missing})$").fill_null(False)
        return cells.set(is_missing, None) if is_missing.any() else cells


def find_column(frame: pl.DataFrame, name: str) -> str | None:
    """The column with this name, typed exactly or in another case."""
    return name if name in frame.columns else next((c for c in frame.columns if plain(c) == plain(name)), None)


def lay_out(
    frame: pl.DataFrame, source: str, named: Mapping[str, str | None], description: Description | None
) -> Layout:
    description, fields = description or recognise(frame), _given(frame, source, named)
    taken = {name for names in fields.values() for name in names}
    for role in description.roles.keys() - fields.keys() if description else ():
        assert description
        own = [name for name in description.fields(role) if column_of(frame, name)[0] not in taken]
        # A role's field may be missing from the first rows, or the user may have added the column.
        added = (
            role in frame.columns
            and role not in (*own, *taken)
            and (holds if role == "time" else _suits)(role, frame[role])
        )
        fields[role] = [*own, role] if own and added else own
    layout = extended(Layout(description, fields), frame)
    if "text" not in layout.fields:
        column = _plainly_text(frame, source, layout)
        layout = Layout(
            description, {r: names for r, names in layout.fields.items() if names != [column]} | {"text": [column]}
        )
    return layout if description else _inferred(layout, frame)


def _given(frame: pl.DataFrame, source: str, named: Mapping[str, str | None]) -> dict[str, list[str]]:
    fields = {}
    for role, name in named.items():
        column = None if name is None else find_column(frame, name)
        if name is None or (column and not frame[column].dtype.is_nested()):
            fields[role] = [column] if column else []
        elif not isinstance(name, IfPresent):
            hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, frame.columns, n=1))
            raise InputError(
                f'{source} has no {role} column "{name}". Its columns are: {", ".join(frame.columns[:60])}.{hint}'
            )
    return fields


def free_columns(frame: pl.DataFrame, layout: Layout) -> list[str]:
    taken = {column_of(frame, name)[0] for names in layout.fields.values() for name in names}
    return [column for column in frame.columns if column not in taken]


def extended(layout: Layout, frame: pl.DataFrame) -> Layout:
    """The layout with each further role that a column has a known name for."""
    for role in (role for role in ROLES if role not in layout.fields):
        named = named_for(role, free_columns(frame, layout))
        # A tool's description has all its own fields, so only a column that someone added can play another role.
        named = [column for column in named if not layout.description or plain(column) == role]
        suitable = [column for column in named if _suits(role, frame[column])]
        if role == "title":
            suitable = [column for column in suitable if not _is_title_of_thread(frame, column, layout)]
        if len(suitable) > 1:
            suitable = [column for column in suitable if not is_blank(frame[column]).all()] or suitable
        if suitable:
            best = _fullest(frame, suitable) if role == "text" else suitable[0]
            layout = replace(layout, fields=layout.fields | {role: [best]})
    return layout


def _inferred(layout: Layout, frame: pl.DataFrame) -> Layout:
    """The layout with the roles that the words of a name and the values under it suggest together."""
    for role in (*COUNT_ROLES, "author", "time"):
        free, known = free_columns(frame, layout), layout.fields.get(role)
        candidates = worded_for(role, free)
        if role == "time" and known != []:
            # The best name may hold "2 days ago". Dates that are written out tell their role under any name.
            dated = [column for column in free if not has_word(column, "not_time", "account", "elsewhere")]
            candidates = [*named_for(role, free), *candidates, *(c for c in dated if _is_dated(frame[c]))]
            candidates = [*(known or ()), *candidates] if candidates else []
        elif known is not None:
            continue
        if column := next((column for column in candidates if holds(role, frame[column])), None):
            layout = replace(layout, fields=layout.fields | {role: [column]})
    return layout


def holds(role: str, column: pl.Series) -> bool:
    """Whether a column's values, by themselves, could be those of a count, an author or a time."""
    if not column.count() or not _suits(role, column):
        return False
    if role == "author":
        return not column.dtype.is_float() and not _is_dated(column) and _prose(column) < 25
    return _holds_times(column) if role == "time" else (_numeric_share(column) or 0) >= 0.9


def _is_dated(column: pl.Series) -> bool:
    if column.dtype != pl.String:
        return column.dtype in (pl.Datetime, pl.Date)
    cells = column.drop_nulls().head(_TIME_SAMPLE)
    return bool(
        len(cells) and cells.str.contains(r"^.{0,20}\d[-/. ,年]+\w+[-/. ,月]+\d.{0,40}$").all()
    ) and _holds_times(cells)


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


def _suits(role: str, column: pl.Series) -> bool:
    if column.dtype.is_nested() or column.dtype in (pl.Boolean, pl.Binary, pl.Object):
        return False
    if role in COUNT_ROLES:
        return _numeric_share(column) != 0 and not _prose(column) > 12
    if (role, plain(column.name)) == ("text", "text") or column.dtype != pl.String or not column.count():
        return role not in TEXT_ROLES or (role, plain(column.name)) == ("text", "text") or not column.count()
    cells = column.drop_nulls().head(_SAMPLE)
    if role == "time":  # an hour alone is no time, and the date may be beside it
        return not cells.str.contains(r"^\s*\d+:[\d:]+\s*([AaPp][Mm])?\s*$").all()
    is_data = cells.str.contains(r'^(?i:true|false)$|^\[?\{"|^\[\]$').all()
    return not is_data and (role == "author" or (_numeric_share(column) or 0) < 0.9)


def _is_title_of_thread(frame: pl.DataFrame, column: str, layout: Layout) -> bool:
    """Whether the rows are comments, and the title is that of what they are under."""
    if not (texts := layout.fields.get("text")) or texts[0] not in frame.columns:
        return False
    is_bare, rows = (
        plain(column) in ("title", "标题", "標題"),
        frame.select(column, texts[0]).drop_nulls().head(_SAMPLE),
    )
    is_comment = has_word(texts[0], "comments")
    is_shared = 2 * rows[column].n_unique() <= rows[texts[0]].n_unique()
    return is_comment or is_shared if not is_bare else is_comment and is_shared


def _prose(column: pl.Series) -> float:
    """How much writing a column's distinct cells hold, per row: ids, links, dates and repeated labels score low."""
    if column.dtype != pl.String:
        return 0.0
    cells = column.drop_nulls().head(_SAMPLE)
    distinct = cells.unique().str.replace_all(r"https?://\S+|[0-9A-Za-z_:.+-]*[0-9][0-9A-Za-z_:.+-]*", "")
    distinct = distinct.filter(distinct.str.contains(r"\S\s+\S|[^\x00-\x7f]") & ~distinct.str.contains(r'^\[?\{"'))
    return float(distinct.str.len_bytes().sum()) / max(len(cells), 1)


def _fullest(frame: pl.DataFrame, named: list[str]) -> str:
    """The best-named column, unless it holds only a few short values, as a `content` of "Photo" or "Video" does."""
    if plain(named[0]) == "text" or len(named) == 1:
        return named[0]
    scores = [_prose(frame[column]) for column in named]
    return next(column for column, score in zip(named, scores, strict=True) if score >= max(scores) / 8)


def rival_texts(frame: pl.DataFrame, layout: Layout) -> list[str]:
    """Columns with no role that hold far more writing than the text column, or as much under a text's name."""
    free, text = [column for column in free_columns(frame, layout) if "." not in column], layout.fields["text"][0]
    if layout.description or not free or text not in frame.columns:
        return []
    named, own = named_for("text", free), _prose(frame[text])
    rivals = [column for column in free if _prose(frame[column]) > max(own * (0.5 if column in named else 3), 7)]
    return [column for column in rivals if not frame[column].fill_null("").equals(frame[text].fill_null(""))]


def _plainly_text(frame: pl.DataFrame, source: str, layout: Layout) -> str:
    if frame.width == 1 and frame.dtypes[0] == pl.String:
        return frame.columns[0]
    scores = {column: _prose(frame[column]) for column in free_columns(frame, layout)}
    if len(worded := [column for column in worded_for("text", list(scores)) if scores[column] > 3]) == 1:
        return worded[0]
    best = max(scores.values(), default=0.0)
    candidates = [column for column, score in scores.items() if score > max(best / 2.5, 3)]
    if len(candidates) == 1 and best > 7:
        return candidates[0]
    if not candidates and layout.fields.get("title"):
        return layout.fields["title"][0]
    listed = ", ".join(candidates or frame.columns)
    raise InputError(f"{source}: cannot tell which column holds the posts. Name one with --text: {listed}.")
