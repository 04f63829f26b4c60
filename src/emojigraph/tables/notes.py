"""What a reader skipped or guessed, told once for a whole file however many parts it is read in."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

_NAMED = 5  # rows


def name_rows(rows: Sequence[int], count: int | None = None) -> str:
    """`row 4`, or `7 rows (4, 9, 12, 13, 20, …)`. With a `count`, `rows` need only hold the first of them."""
    count = count or len(rows)
    if count == 1:
        return f"row {rows[0]}"
    return f"{count:,} rows ({', '.join(map(str, rows[:_NAMED]))}{', …' * (count > _NAMED)})"


@dataclass
class _Note:
    count: int = 0
    rows: list[int] = field(default_factory=list)


class Notes:
    """Each is a sentence, kept as its words before and after any count."""

    def __init__(self) -> None:
        self._notes: defaultdict[tuple[str, str], _Note] = defaultdict(_Note)

    def add(self, text: str) -> None:
        self._notes.setdefault((text, ""), _Note())

    def count(self, amount: int, before: str, after: str) -> None:
        """A sentence with the total in it."""
        if amount:
            self._notes[before, after].count += amount

    def rows(self, rows: Sequence[int], before: str, after: str) -> None:
        """A sentence that names the rows."""
        if len(rows):
            note = self._notes[before, after]
            note.count, note.rows = note.count + len(rows), [*note.rows, *rows[:_NAMED]][:_NAMED]

    def __iter__(self) -> Iterator[str]:
        for (before, after), note in self._notes.items():
            counted = name_rows(note.rows, note.count) if note.rows else f"{note.count:,}"
            yield before + counted + after if note.count else before
