"""The other columns that the user allowed with `--with`: numbers, times and categories."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.errors import InputError
from emojigraph.features.block import Factors
from emojigraph.numeric import Flags, Floats
from emojigraph.storage.state import Saved
from emojigraph.tables.values.counts import is_blank, parse_numbers
from emojigraph.tables.values.times import parse_times, times_and_placeholders
from emojigraph.text.terms import hash_of

_STEPS = 6  # a number's effect is a broken line with this many pieces
_CATEGORIES, _LEAST_ROWS = 200, 3
_DAY = 86_400_000


def _hashes(column: pl.Series) -> list[int]:
    return [hash_of(value) for value in column.cast(pl.String).fill_null("").str.strip_chars().str.to_lowercase()]


def _numbers(column: pl.Series, kind: str) -> Floats:
    """NaN where missing. A time is in days."""
    if kind == "time":
        try:
            return (parse_times(column).cast(pl.Int64) / _DAY).to_numpy()
        except InputError:  # days and months that cannot be told apart
            return np.full(len(column), np.nan)
    return parse_numbers(column).cast(pl.Float64).to_numpy()


def kind_of(column: pl.Series) -> str:
    numeric = parse_numbers(column).count() > 0.9 * int((~is_blank(column)).sum())
    return "time" if column.dtype.is_temporal() else "number" if numeric else "category"


def unreadable(cells: pl.Series, kind: str) -> Flags:
    """The cells that hold something other than a value of the kind."""
    if kind == "category" or cells.dtype.is_nested():
        return np.full(len(cells), cells.dtype.is_nested())
    filled = ~is_blank(cells).to_numpy()
    try:
        values = times_and_placeholders(cells) if kind == "time" else parse_numbers(cells, whole=True)
    except InputError:
        return filled
    return filled & values.is_null().to_numpy()


def _describe(column: pl.Series) -> dict[str, Any]:
    """How a column is turned into features: by its quantiles, or by its commonest values."""
    if (kind := kind_of(column)) == "category":
        values, counts = np.unique(_hashes(column), return_counts=True)
        common = np.argsort(-counts, kind="stable")[:_CATEGORIES]
        return {"kind": kind, "values": values[common[counts[common] >= _LEAST_ROWS]].tolist()}
    numbers = _numbers(column, kind)
    known = numbers[~np.isnan(numbers)]
    return {
        "kind": kind,
        "knots": np.unique(np.quantile(known if len(known) else [0], np.linspace(0, 1, _STEPS + 1))).tolist(),
    }


def _features(column: pl.Series, described: dict[str, Any]) -> Floats:
    if described["kind"] == "category":
        return 0.5 * (np.array(_hashes(column), np.int64)[:, None] == described["values"])
    numbers, knots = _numbers(column, described["kind"])[:, None], np.array(described["knots"])
    missing = np.isnan(numbers)
    # Past the training rows' range the line stays flat, so a huge account or a far date is no wild guess.
    parts = [np.nan_to_num(((numbers - knots[:-1]) / np.diff(knots)).clip(0, 1) - 0.5), missing]
    if described["kind"] == "time":
        turns = 2 * np.pi * numbers * [1, 2, 1 / 7, 2 / 7]  # the hour of the day, and the day of the week
        parts += [np.nan_to_num(np.sin(turns)), np.nan_to_num(np.cos(turns))]
    return 0.5 * np.hstack(parts)


@dataclass(frozen=True, eq=False)
class ExtraColumns(Saved):
    described: dict[str, dict[str, Any]]

    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        assert inputs.columns is not None
        block = cls({column.name: _describe(column) for column in inputs.columns})
        return block, block.transform(inputs, vectors)

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        assert inputs.columns is not None
        parts = [_features(inputs.columns[name], described) for name, described in self.described.items()]
        return [np.hstack(parts, dtype=np.float32)]
