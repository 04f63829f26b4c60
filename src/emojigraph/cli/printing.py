"""Results on standard output: a table for a terminal, and JSON Lines for a pipe."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_LINE_BREAKS = {ord(c): f"\\u{ord(c):04x}" for c in "\x85\u2028\u2029"}
TERMINAL_ROWS = 200

encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def to_terminal() -> bool:
    return sys.stdout.isatty()


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=1, default=str))


def print_lines(records: Iterable[dict[str, Any]]) -> None:
    print_encoded(map(encode, records))


def print_encoded(lines: Iterable[str]) -> None:
    for line in lines:
        # JSON allows these three as they are, but some readers take them for the end of a line.
        breaks = "\x85" in line or "\u2028" in line or "\u2029" in line
        sys.stdout.write((line.translate(_LINE_BREAKS) if breaks else line) + "\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]], total: int = 0) -> None:
    """`total` is how many rows there are, if `rows` holds only the first of them."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: Any) -> Text:
        # As Text, and without control characters, a post cannot restyle the table or steer the terminal.
        text = _CONTROL.sub(" ", f"{value:.3f}" if isinstance(value, float) else "" if value is None else str(value))
        return Text(text if len(text) <= 70 else f"{text[:69]}…")

    table = Table(box=None, pad_edge=False)
    for name in header:
        table.add_column(cell(name), overflow="fold")
    for row in rows:
        table.add_row(*map(cell, row))
    Console(width=None if to_terminal() else 160).print(table)
    if total > table.row_count:
        print(f"… and {total - table.row_count:,} more. Use -o FILE or a pipe to get them all.")
