"""Which column is the text, the likes, the author: as the user says, as the tool means it, or by names and values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

import polars as pl

from emojigraph.errors import InputError
from emojigraph.tables.roles.contents import holds, is_dated, prose, suits
from emojigraph.tables.roles.names import COUNT_ROLES, ROLES, TEXT_ROLES, has_word, named_for, plain, worded_for
from emojigraph.tables.roles.options import IfPresent
from emojigraph.tables.roles.threads import thread_columns
from emojigraph.tables.sheet import as_text
from emojigraph.tables.sources.description import Description, cells_of, column_of, plain_text, recognise
from emojigraph.tables.values.counts import is_blank

_DELETED = r"\[(?:deleted|removed)\]"


@dataclass(frozen=True)
class Layout:
    """Where a file keeps each role. Its first sheet settles that, and later ones may only add to it."""

    description: Description | None
    fields: dict[str, list[str]]
    ignored: Sequence[str] = ()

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
        if role == "text" and self.description and self.description.touching_emotes:
            cells = cells.str.replace_all(r"([0-9A-Za-z])(:[A-Za-z_][0-9A-Za-z_]{2,}:)(?-u:\B)", "$1 $2")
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
    ignored = thread_columns(frame, next(iter(fields.get("text", ())), None))
    if description and ignored and column_of(frame, description.roles["text"][0])[0] in ignored:
        description = recognise(frame.drop(ignored))
    taken = {name for names in fields.values() for name in names}
    for role in description.roles.keys() - fields.keys() if description else ():
        assert description
        own = [name for name in description.fields(role) if column_of(frame, name)[0] not in taken]
        # A role's field may be missing from the first rows, or the user may have added the column.
        added = (
            role in frame.columns
            and role not in (*own, *taken)
            and (holds if role == "time" else suits)(role, frame[role])
        )
        fields[role] = [*own, role] if own and added else own
    layout = extended(Layout(description, fields, ignored), frame)
    if "text" not in layout.fields:
        column = _plainly_text(frame, source, layout)
        others = {role: names for role, names in layout.fields.items() if names != [column]}
        layout = replace(layout, fields=others | {"text": [column]})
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
    return [column for column in frame.columns if column not in taken and column not in layout.ignored]


def extended(layout: Layout, frame: pl.DataFrame) -> Layout:
    """The layout with each further role that a column has a known name for."""
    for role in (role for role in ROLES if role not in layout.fields):
        named = named_for(role, free_columns(frame, layout))
        # A tool's description has all its own fields, so only a column that someone added can play another role.
        named = [column for column in named if not layout.description or plain(column) == role]
        suitable = [column for column in named if suits(role, frame[column])]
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
            candidates = [*named_for(role, free), *candidates, *(c for c in dated if is_dated(frame[c]))]
            candidates = [*(known or ()), *candidates] if candidates else []
        elif known is not None:
            continue
        if column := next((column for column in candidates if holds(role, frame[column])), None):
            layout = replace(layout, fields=layout.fields | {role: [column]})
    return layout


def _fullest(frame: pl.DataFrame, named: list[str]) -> str:
    """The best-named column, unless it holds only a few short values, as a `content` of "Photo" or "Video" does."""
    if plain(named[0]) == "text" or len(named) == 1:
        return named[0]
    scores = [prose(frame[column]) for column in named]
    return next(column for column, score in zip(named, scores, strict=True) if score >= max(scores) / 8)


def rival_texts(frame: pl.DataFrame, layout: Layout) -> list[str]:
    """Columns with no role that hold far more writing than the text column, or as much under a text's name."""
    free = [column for column in free_columns(frame, replace(layout, ignored=())) if "." not in column]
    text = layout.fields["text"][0]
    if layout.description or not free or text not in frame.columns:
        return []
    named, own = named_for("text", free), prose(frame[text])
    rivals = [column for column in free if prose(frame[column]) > max(own * (0.5 if column in named else 3), 7)]
    return [column for column in rivals if not frame[column].fill_null("").equals(frame[text].fill_null(""))]


def _plainly_text(frame: pl.DataFrame, source: str, layout: Layout) -> str:
    if frame.width == 1 and frame.dtypes[0] == pl.String:
        return frame.columns[0]
    scores = {column: prose(frame[column]) for column in free_columns(frame, layout)}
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
