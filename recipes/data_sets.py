"""The public data sets, as rows to learn from and rows to score on."""

from functools import cache
from pathlib import Path

import polars as pl


class DataSets:
    def __init__(self, shared):
        self._folder = Path(shared) / "data"

    def test_rows(self, name):
        return pl.read_parquet(self._folder / f"{name}.parquet").filter(split="test")

    def rows(self, name):
        """Train and dev rows, or a whole corpus. Sets overlap, so none has a text that any set tests on."""
        rows = pl.read_parquet(self._folder / f"{name}.parquet")
        rows = rows.filter(pl.col("split") != "test") if "split" in rows.columns else rows
        return rows.filter(~_COMPARED.is_in(_test_texts(self._folder).implode()))


def apart_from(rows, others):
    return rows.filter(~_COMPARED.is_in(others.select(_COMPARED).to_series().implode()))


# Sets write links and handles differently.
_COMPARED = pl.col("text").str.to_lowercase().str.replace_all(r"https?\S*|@\w+|[\s\p{P}]", "")


@cache
def _test_texts(folder):
    sets = (pl.scan_parquet(path) for path in sorted(folder.glob("*.parquet")))
    tests = [rows.filter(split="test").select(_COMPARED) for rows in sets if "split" in rows.collect_schema()]
    return pl.concat(tests).collect()["text"].unique()
