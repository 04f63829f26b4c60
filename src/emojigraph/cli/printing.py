"""Results on standard output: a table for a terminal, and JSON Lines for a pipe."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import orjson

if TYPE_CHECKING:
    from emojigraph.tables.table import Table

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
TERMINAL_ROWS = 200


def to_terminal() -> bool:
    return sys.stdout.isatty()


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=1, default=str))


def print_lines(records: Iterable[dict[str, Any]]) -> None:
    print_encoded([json_lines(records)])


def json_lines(records: Iterable[dict[str, Any]]) -> bytes:
    return b"".join([orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records])


def print_encoded(blocks: Iterable[bytes]) -> None:
    """Each block holds whole JSON lines."""
    from emojigraph.text.token_json import LINE_BREAKS

    for block in blocks:
        for character, escape in () if block.isascii() else LINE_BREAKS.items():
            block = block.replace(character.encode(), escape.encode())
        print_bytes([block])


def print_bytes(blocks: Iterable[Any]) -> None:
    for block in blocks:
        sys.stdout.buffer.write(block)


def first_rows(tables: Iterable["Table"]) -> tuple[list["Table"], int]:
    """As many rows as a terminal shows, and the number of all rows."""
    shown, total = [], 0
    for table in tables:
        if total < TERMINAL_ROWS:
            shown.append(table.take(slice(TERMINAL_ROWS - total)))
        total += len(table)
    return shown, total


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]], total: int = 0) -> None:
    """`total` is how many rows there are, if `rows` holds only the first of them."""
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    def cell(value: Any) -> Text:
        # As Text, and without control characters, a post cannot restyle the table or steer the terminal.
        text = _CONTROL.sub(" ", f"{value:.3f}" if isinstance(value, float) else "" if value is None else str(value))
        return Text(text if len(text) <= 70 else f"{text[:69]}…")

    table = Grid(box=None, pad_edge=False)
    for name in header:
        table.add_column(cell(name), overflow="fold")
    for row in rows:
        table.add_row(*map(cell, row))
    Console(width=None if to_terminal() else 160).print(table)
    if total > table.row_count:
        print(f"… and {total - table.row_count:,} more. Use -o FILE or a pipe to get them all.")
