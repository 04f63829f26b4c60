"""A table of posts whose columns have roles."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import polars as pl

from emojigraph.errors import InputError
from emojigraph.tables.notes import name_rows
from emojigraph.tables.roles.layout import find_column
from emojigraph.tables.roles.names import TEXT_ROLES, named_for, plain
from emojigraph.tables.sheet import stacked
from emojigraph.tables.values.lists import with_lists
from emojigraph.text.batches import batches_of

READING_ORDER = ("title", "text", "reply")

_FILE = "source_file"


@dataclass(frozen=True)
class Table:
    source: str
    original: pl.DataFrame
    """The columns as the source names and holds them."""
    unparsed: pl.DataFrame
    """The cells of each role that was found."""
    parsed: pl.DataFrame
    """The same, with texts as their authors saw them, counts as numbers and times as times."""
    roles: dict[str, str]
    rows: pl.Series
    notes: list[str]
    is_file: bool = False
    platform: str | None = None
    """The platform or tool whose export it is, if that was recognised."""

    def __len__(self) -> int:
        return self.parsed.height

    @property
    def texts(self) -> pl.Series:
        """Each post's title, text and reply, on lines of their own."""
        return self.joined(*READING_ORDER)

    def joined(self, *roles: str) -> pl.Series:
        """The texts of some roles, on lines of their own. A role that the table lacks is empty."""
        parts = [role for role in roles if role in self.roles]
        if len(parts) < 2:
            return self.parsed[parts[0]] if parts else pl.repeat("", len(self), dtype=pl.String, eager=True)
        joined = pl.concat_str([pl.col(part).replace("", None) for part in parts], separator="\n", ignore_nulls=True)
        return self.parsed.select(joined.fill_null("").alias("text")).to_series()

    def reading(self, parts: Collection[str]) -> "Table":
        """The table, in which only these parts of a post have their roles."""
        unread = [role for role in TEXT_ROLES if role in self.roles and role not in parts]
        roles = {role: name for role, name in self.roles.items() if role not in unread}
        return replace(self, parsed=self.parsed.drop(unread), roles=roles) if unread else self

    @property
    def parts(self) -> tuple[str, ...]:
        """The parts of a post that any row has."""
        return tuple(role for role in TEXT_ROLES if role == "text" or (self.joined(role) != "").any())

    @property
    def authors(self) -> pl.Series:
        """Null where unknown."""
        return self.parsed.get_column("author", default=pl.repeat(None, len(self), dtype=pl.String, eager=True))

    @property
    def times(self) -> pl.Series:
        """Null where unknown."""
        return self.parsed.get_column("time", default=pl.repeat(None, len(self), dtype=pl.Datetime("ms"), eager=True))

    def with_column(self, cells: pl.Series) -> "Table":
        if len(cells) != len(self):
            raise InputError(f"There are {len(self):,} posts and {len(cells):,} target values. Give one for each post.")
        return replace(self, original=self.original.with_columns(cells))

    def select(self, names: Sequence[str]) -> pl.DataFrame:
        """Some columns, under the names that they are asked for by."""
        return pl.DataFrame([self.column(name, "--with").rename(name) for name in names])

    def to_frame(self) -> pl.DataFrame:
        """The roles, then the source's columns. One whose name claims a role that it lacks gains `_original`."""
        others = self.original.drop(role for role, name in self.roles.items() if role == name)
        spare = [name for name in others.columns if name not in self.roles.values() and others[name].dtype == pl.String]
        unread = [name for role in ("title", "reply") if role not in self.roles for name in named_for(role, spare)]
        others = others.rename(lambda name: f"{name}_original" if name in (*self.roles, *unread) else name)
        return self.parsed.hstack(with_lists(others).get_columns())

    def take(self, rows: Any) -> "Table":
        frames = {name: getattr(self, name)[rows] for name in ("original", "unparsed", "parsed", "rows")}
        return replace(self, **frames)

    def variations(self, texts: dict[str, list[str]]) -> "Table":
        """The first row many times, with other texts in some roles."""
        table = self.take([0] * len(next(iter(texts.values()))))
        columns = [pl.Series(role, cells, pl.String) for role, cells in texts.items()]
        return replace(table, parsed=table.parsed.with_columns(columns))

    @property
    def files(self) -> pl.Series | None:
        """Each row's file, if there are several."""
        is_joined = (
            self.is_file and _FILE in self.original.columns and self.original[_FILE][0] in self.source.split(", ")
        )
        return self.original[_FILE] if is_joined else None

    def name_rows(self, flags: pl.Series) -> str:
        """Some rows by their numbers, and where there are several files, by their files."""
        if self.files is None:
            return name_rows(self.rows.filter(flags).to_list())
        rows = pl.DataFrame({"file": self.files, "row": self.rows}).filter(flags)
        by_file = rows.group_by("file", maintain_order=True).agg("row")
        return " and ".join(f"{name_rows(numbers)} of {file}" for file, numbers in by_file.iter_rows())

    def batches(self, most_bytes: int | None = None) -> Iterable["Table"]:
        rows = batches_of(self.texts, most_bytes)
        return map(self.take, rows) if len(rows) > 1 else [self]

    def role_of(self, name: str) -> str | None:
        """The role that a name stands for, be it the role's own or its column's."""
        column = find_column(self.original, name)
        if column is None or name in self.roles:
            return plain(name) if plain(name) in self.roles else None
        return next((role for role, named in self.roles.items() if named == column), None)

    def has(self, name: str) -> bool:
        return bool(self.role_of(name) or find_column(self.original, name))

    def column(self, name: str, option: str = "--target") -> pl.Series:
        """A column by its role or its name, parsed if it has a role."""
        return self.parsed[role] if (role := self.role_of(name)) else self.cells(name, option)

    def cells(self, name: str, option: str = "--target") -> pl.Series:
        """A column by its role or its name, as the source holds it."""
        if role := self.role_of(name):
            return self.unparsed[role].rename(self.roles[role])
        if column := find_column(self.original, name):
            return self.original[column]
        played = {column: role for role, column in self.roles.items() if column != role}
        listed = ", ".join(f"{c} ({played[c]})" if c in played else c for c in self.original.columns[:30])
        close = get_close_matches(name, [*self.roles, *self.original.columns], n=1)
        hint = f" Try {option} {close[0]}." if close else ""
        raise InputError(f'{self.source} has no column "{name}". Its columns are: {listed}.{hint}')


def lined_up(tables: Iterable[Table]) -> Iterator[Table]:
    """Tables of several files, with each role's column named as in the first, and other names in its letter case."""
    roles: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for table in tables:
        names = table.original.columns
        roles, spellings = table.roles | roles, {plain(name): name for name in names} | spellings
        wanted = {name: spellings[plain(name)] for name in names} | {name: roles[r] for r, name in table.roles.items()}
        free = {name: new for name, new in wanted.items() if new not in names and list(wanted.values()).count(new) == 1}
        original = table.original.rename(free).with_columns(pl.lit(table.source).alias(_FILE))
        yield replace(table, original=original, roles={role: free.get(n, n) for role, n in table.roles.items()})


def concatenate(tables: Sequence[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    tables = list(lined_up(tables))
    roles = {role: name for table in reversed(tables) for role, name in table.roles.items()}
    parsed = pl.concat([table.parsed for table in tables], how="diagonal_relaxed")
    return Table(
        ", ".join(table.source for table in tables),
        stacked([table.original for table in tables]),
        stacked([table.unparsed for table in tables]),
        parsed.with_columns(pl.col(role).fill_null("") for role in TEXT_ROLES if role in roles),
        {role: roles[role] for role in parsed.columns},
        pl.concat([table.rows for table in tables]),
        [f"{table.source}: {note}" for table in tables for note in table.notes],
        is_file=True,
        platform=", ".join(dict.fromkeys(table.platform for table in tables if table.platform)) or None,
    )
