"""A tool's output, known by its fields: where its records are, and which field plays each role."""

import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import polars as pl

from emojigraph.tables.sheet import as_text
from emojigraph.text.batches import rewritten


@dataclass(frozen=True, eq=False)
class Description:
    """A field is a column's name, with `.` between nested names. After `$`, a JSONPath picks from a list in it."""

    name: str
    has: list[str] = field(default_factory=list)
    """The fields that tell this tool from others. `a|b` is either one. For a chat: how the file may start."""
    roles: dict[str, list[str]] = field(default_factory=dict)
    """Each row takes the first of a role's fields that it fills. An empty list says that there is no such column."""
    records: list[str] = field(default_factory=list)
    """Where a JSON document may keep its records. Lists on the way are walked through. `a|b` is both."""
    lookups: dict[str, str] = field(default_factory=dict)
    """Fields that hold ids, and where the document lists the objects with those ids."""
    under: list[str] = field(default_factory=list)
    """Names under which all the fields may be nested."""
    missing: str = ""
    """A pattern for what the tool writes in place of a text or an author."""
    rich_text: bool = False
    """Whether a text may be a list of strings and of objects that have a `text`."""
    escaped_newlines: bool = False
    touching_emotes: bool = False
    """Whether `:name:` is an emote even right after a word. A space is then put between them."""
    line: str = ""
    """For a chat saved as text: a pattern for a message and its first line, with the groups time, author and text."""

    def fields(self, role: str) -> list[str]:
        prefixes = ["", *(f"{name}." for name in self.under)]
        return [prefix + name for name in self.roles[role] for prefix in prefixes]

    def describes(self, frame: pl.DataFrame) -> bool:
        prefixes = ["", *(f"{name}." for name in self.under)]
        wanted = [*(names.split("|") for names in self.has), self.roles["text"]]
        return not self.line and all(
            any(_is_present(frame, prefix + name) for name in names for prefix in prefixes) for names in wanted
        )

    def records_in(self, document: Any) -> list[dict[str, Any]]:
        """The records at the first of the places that has any, each joined with the objects that it refers to."""
        places = ([r for path in paths.split("|") for r in _walk(document, path.split("."))] for paths in self.records)
        records = next(filter(None, places), [])
        for name, path in self.lookups.items() if records else ():
            objects = {str(found.get("id")): found for found in _walk(document, path.split("."))}
            for record in records:
                if isinstance(value := record.get(name), list):
                    record[name] = [objects.get(str(item.get("id")), {}) | item for item in _walk(value, [])]
                elif str(value) in objects:
                    record.setdefault(name.removesuffix("_id"), objects[str(value)])
        return records


def _walk(value: Any, path: list[str]) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _walk(item, path)
    elif isinstance(value, dict):
        yield from _walk(value.get(path[0]), path[1:]) if path else [value]


@cache
def descriptions() -> list[Description]:
    """Those that ask for the most fields come first, so that a special case wins over the general one."""
    paths = sorted((path for path in files(__package__).iterdir() if path.name.endswith(".toml")), key=str)
    found = [Description(**source) for path in paths for source in tomllib.loads(path.read_text("utf-8"))["source"]]
    return sorted(found, key=lambda description: -len(description.has))


def recognise(frame: pl.DataFrame) -> Description | None:
    return next((description for description in descriptions() if description.describes(frame)), None)


@cache
def _key(name: str) -> str:
    """What stays of a field's name however a tool flattens it: `media$[0].title`, `media/0/title`, `Media 0 Title`."""
    return re.sub(r"[\W_]+", "", name).casefold()


@lru_cache(8)
def _by_key(columns: tuple[str, ...]) -> dict[str, str]:
    return {_key.__wrapped__(column): column for column in reversed(columns)}


def column_of(frame: pl.DataFrame, name: str) -> tuple[str | None, str]:
    """The column that holds a field, if any, and the path to it within each cell."""
    if name in (columns := tuple(frame.columns)):
        return name, ""
    if column := _by_key(columns).get(_key(name)):
        return column, ""
    outer, mark, path = name.partition("$")
    return _by_key(columns).get(_key(outer)), mark + path


def _is_present(frame: pl.DataFrame, name: str) -> bool:
    column, path = column_of(frame, name)
    return column is not None and (not path or cells_of(frame.head(200), column, path).count() > 0)


def cells_of(frame: pl.DataFrame, column: str, path: str) -> pl.Series:
    return as_text(frame[column]).str.json_path_match(path) if path else frame[column]


def plain_text(cells: pl.Series) -> pl.Series:
    """Rich texts without their formatting."""

    def joined(cell: str) -> str:
        try:
            pieces = json.loads(f"[{cell}]" if cell[0] == "{" else cell)
            pieces = pieces[0].get("takeoutSegments", pieces) if cell[0] == "{" else pieces
            return "".join(piece if isinstance(piece, str) else piece.get("text", "") for piece in pieces)
        except (ValueError, TypeError, AttributeError):
            return cell

    return rewritten(as_text(cells), re.compile(r'^\[(\]$|["{])|^\{"'), joined)
