"""What several calls take: posts, further files, and lists of names."""

from collections.abc import Mapping, Sequence

from emojigraph.progress import log
from emojigraph.tables.reading import Source, as_table
from emojigraph.tables.roles.options import ReadOptions
from emojigraph.tables.table import Table

RoleColumns = Mapping[str, str | None] | None
"""The column of some roles, or None for a role that has none."""


def table_of(source: Source, options: ReadOptions) -> Table:
    """Read posts, and log what was skipped or left blank."""
    table = as_table(source, options)
    for note in [] if table is source else table.notes:
        log.warning("%s", note if note.startswith(tuple(table.source.split(", "))) else f"{table.source}: {note}")
    return table


def other_tables(sources: list[Source | None], options: ReadOptions) -> list[Table | None]:
    return [None if source is None else table_of(source, options.for_other_files()) for source in sources]


def names_in(listed: str | Sequence[str] | None) -> tuple[str, ...] | None:
    if isinstance(listed, str):
        listed = listed.replace("，", ",").split(",")
    return None if listed is None else tuple(dict.fromkeys(filter(None, map(str.strip, listed))))
