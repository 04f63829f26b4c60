"""A table of posts whose columns have roles."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import polars as pl

from emojigraph.errors import InputError, TooLarge
from emojigraph.tables.counts import is_blank, parse_numbers
from emojigraph.tables.lists import with_lists
from emojigraph.tables.notes import Notes, name_rows
from emojigraph.tables.roles import COUNT_ROLES, TEXT_ROLES, assign, find_column, plain, rival_texts
from emojigraph.tables.sheet import Sheet, as_text, stacked
from emojigraph.tables.times import parse_times
from emojigraph.text.scanner import MAX_CHARACTERS, batches_of, too_long

READING_ORDER = ("title", "text", "reply")


@dataclass(frozen=True)
class Table:
    source: str
    original: pl.DataFrame
    """The columns as the source names and holds them."""
    parsed: pl.DataFrame
    """A column for each role that was found: text as text, counts as numbers, times as times."""
    roles: dict[str, str]
    rows: pl.Series
    notes: list[str]
    is_file: bool = False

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
    def parts(self) -> list[str]:
        """The parts of a post that any row has."""
        return [role for role in TEXT_ROLES if role == "text" or (self.joined(role) != "").any()]

    @property
    def has_replies(self) -> bool:
        return "reply" in self.parts

    @property
    def authors(self) -> pl.Series:
        """Null where unknown."""
        return self.parsed.get_column("author", default=pl.repeat(None, len(self), dtype=pl.String, eager=True))

    def with_column(self, cells: pl.Series) -> "Table":
        if len(cells) != len(self):
            raise InputError(f"There are {len(self):,} posts and {len(cells):,} target values. Give one for each post.")
        return replace(self, original=self.original.with_columns(cells))

    def select(self, names: Sequence[str]) -> pl.DataFrame:
        """Some columns, under the names that they are asked for by."""
        return pl.DataFrame([self.column(name, "--with").rename(name) for name in names])

    def to_frame(self) -> pl.DataFrame:
        """The roles, then the source's columns. One that bears a role's name but plays none gains `_original`."""
        same = [role for role, name in self.roles.items() if role == name]
        others = self.original.drop(same).rename(lambda name: f"{name}_original" if name in self.roles else name)
        return self.parsed.hstack(with_lists(others).get_columns())

    def take(self, rows: Any) -> "Table":
        return replace(self, original=self.original[rows], parsed=self.parsed[rows], rows=self.rows[rows])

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
            return self.original[self.roles[role]]
        if column := find_column(self.original, name):
            return self.original[column]
        played = {column: role for role, column in self.roles.items() if column != role}
        listed = ", ".join(f"{c} ({played[c]})" if c in played else c for c in self.original.columns[:30])
        close = get_close_matches(name, [*self.roles, *self.original.columns], n=1)
        hint = f" Try {option} {close[0]}." if close else ""
        raise InputError(f'{self.source} has no column "{name}". Its columns are: {listed}.{hint}')


def from_sheet(
    sheet: Sheet,
    source: str,
    text: str | None,
    notes: Notes,
    known: dict[str, str] | None = None,
    wanted: Sequence[str] | None = None,
) -> Table:
    """`known` holds the roles that earlier sheets of the file gave. With `wanted`, other roles are left unparsed."""
    frame, roles = sheet.frame, assign(sheet.frame, source, text, known)
    if text is None and (not known or frame[roles["text"]].has_nulls()) and (rivals := rival_texts(frame, roles)):
        notes.add(f'Read the posts from "{roles["text"]}". If they are in "{rivals[0]}", say so with --text.')
    columns = []
    for role, name in roles.items():
        if wanted and role not in wanted:
            continue
        cells = frame[name].rename(role)
        try:
            values = _parse(role, cells)
        except InputError as error:
            notes.add(f'Left the column "{name}" unread: {error}')
            values = pl.Series(role, [None] * len(cells), pl.Datetime("ms"))
        else:
            if values.null_count() > cells.null_count() and (unread := values.is_null() & ~is_blank(cells)).any():
                where, example = name_rows(sheet.rows.filter(unread).to_list()), str(cells.filter(unread)[0])[:40]
                notes.add(f'Could not read "{name}" in {where}, such as "{example}", and left it blank.')
        columns.append(values)
    table = Table(source, frame, pl.DataFrame(columns), roles, sheet.rows, [], is_file=True)
    texts = table.texts
    garbled = sheet.rows.filter(texts.str.contains("ðŸ", literal=True)).to_list()
    notes.rows(garbled, 'Emojis look garbled ("ðŸ˜‚") in ', ". Export the file again as UTF-8.")
    check_lengths(texts, sheet.rows, source)
    return replace(table, notes=list(notes))


def check_lengths(texts: pl.Series, rows: pl.Series, source: str) -> None:
    if over := too_long(texts):
        where = name_rows(rows.gather(over).to_list())
        raise TooLarge(f"{source}, {where}: a post is over the limit of {MAX_CHARACTERS:,} characters. Shorten it.")


def _parse(role: str, cells: pl.Series) -> pl.Series:
    if role in TEXT_ROLES:
        return as_text(cells).fill_null("") if cells.has_nulls() else as_text(cells)
    if role in COUNT_ROLES:
        counts = parse_numbers(cells, whole=True)
        # Crawlers write -1 for a hidden count. It is a value in a score, such as Reddit's, and in a vote of -1 to 1.
        return counts.replace(-1, None) if counts.min() == -1 and (counts > 1).any() else counts
    if role == "time":
        return parse_times(cells)
    return cells.cast(pl.String).str.strip_chars().replace("", None)


def lined_up(tables: Iterable[Table]) -> Iterator[Table]:
    """Tables of several files, with each role's column named as in the first, and other names in its letter case."""
    roles: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for table in tables:
        names = table.original.columns
        roles, spellings = table.roles | roles, {plain(name): name for name in names} | spellings
        wanted = {name: spellings[plain(name)] for name in names} | {name: roles[r] for r, name in table.roles.items()}
        free = {name: new for name, new in wanted.items() if new not in names and list(wanted.values()).count(new) == 1}
        original = table.original.rename(free).with_columns(source_file=pl.lit(table.source))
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
        parsed.with_columns(pl.col(role).fill_null("") for role in TEXT_ROLES if role in roles),
        {role: roles[role] for role in parsed.columns},
        pl.concat([table.rows for table in tables]),
        [f"{table.source}: {note}" for table in tables for note in table.notes],
        is_file=True,
    )
