"""A table as a file holds it, before its columns have roles."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl


@dataclass(frozen=True)
class Sheet:
    frame: pl.DataFrame
    rows: pl.Series
    """Each record's number in the source, from 1. Records that were skipped keep their numbers."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, frame: pl.DataFrame, notes: list[str] | None = None) -> "Sheet":
        return cls(frame, pl.Series(np.arange(1, frame.height + 1)), notes or [])


def name_rows(rows: list[int]) -> str:
    """`row 4`, or `7 rows (4, 9, 12, 13, 20, …)`."""
    if len(rows) == 1:
        return f"row {rows[0]}"
    return f"{len(rows):,} rows ({', '.join(map(str, rows[:5]))}{', …' * (len(rows) > 5)})"
