"""What several calls take: posts, further files, and lists of names."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from emojigraph.progress import log
from emojigraph.tables.roles import IfPresent
from emojigraph.tables.sources import Source, as_table
from emojigraph.tables.table import Table

if TYPE_CHECKING:
    pass


def table_of(source: Source, text: str | None = None, encoding: str | None = None) -> Table:
    """Read posts, and log what was skipped or left blank."""
    table = as_table(source, text, encoding)
    for note in [] if table is source else table.notes:
        log.warning("%s", note if note.startswith(tuple(table.source.split(", "))) else f"{table.source}: {note}")
    return table


def other_tables(sources: list[Source | None], text: str | None, encoding: str | None) -> list[Table | None]:
    """Further files, which need not call the posts' column as the first one does."""
    return [None if source is None else table_of(source, text and IfPresent(text), encoding) for source in sources]


def names_in(listed: str | Sequence[str] | None) -> tuple[str, ...] | None:
    if isinstance(listed, str):
        listed = listed.replace("，", ",").split(",")
    return None if listed is None else tuple(dict.fromkeys(filter(None, map(str.strip, listed))))
