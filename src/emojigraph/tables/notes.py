"""What a reader skipped or guessed, told once for a whole file however many parts it is read in."""

from collections.abc import Callable, Iterator, Sequence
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
    tell: Callable[[str], str]
    count: int = 0
    rows: list[int] = field(default_factory=list)


class Notes:
    def __init__(self) -> None:
        self._notes: dict[str, _Note] = {}

    def add(self, text: str, topic: str = "") -> None:
        self._notes.setdefault(topic or text, _Note(lambda _: text))

    def count(self, amount: int, before: str, after: str) -> None:
        """A sentence with the total in it."""
        if amount:
            self._notes.setdefault(before + after, _Note(lambda total: before + total + after)).count += amount

    def rows(self, rows: Sequence[int], before: str, after: str, topic: str = "") -> None:
        """A sentence that names the rows. Of those on one `topic`, the first one's wording is kept."""
        if len(rows):
            note = self._notes.setdefault(topic or before + after, _Note(lambda named: before + named + after))
            note.count, note.rows = note.count + len(rows), [*note.rows, *rows[:_NAMED]][:_NAMED]

    def __iter__(self) -> Iterator[str]:
        return (n.tell(name_rows(n.rows, n.count) if n.rows else f"{n.count:,}") for n in self._notes.values())
