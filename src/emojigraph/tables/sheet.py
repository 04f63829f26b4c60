"""Rows as a file holds them, before their columns have roles. A large file comes as a run of sheets."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import polars as pl

if TYPE_CHECKING:
    from emojigraph.tables.sources.description import Description

Part = TypeVar("Part")


@dataclass(frozen=True)
class Sheet:
    frame: pl.DataFrame
    rows: pl.Series
    """Each record's number in the source, from 1. Records that were skipped keep their numbers."""
    description: "Description | None" = None
    """The tool that wrote it, where the format has shown that."""

    @classmethod
    def of(cls, frame: pl.DataFrame, before: int = 0) -> "Sheet":
        return cls(frame, pl.Series(np.arange(before + 1, before + frame.height + 1)))

    @classmethod
    def whole(cls, sheets: Iterable["Sheet"]) -> "Sheet":
        parts = list(sheets)
        return cls(stacked([p.frame for p in parts]), pl.concat([p.rows for p in parts]), parts[0].description)


def marking_last(parts: Iterable[Part]) -> Iterator[tuple[Part, bool]]:
    """Each part, and whether it is the last."""
    held: list[Part] = []
    for part in parts:
        if held:
            yield held.pop(), False
        held.append(part)
    yield from ((part, True) for part in held)


class SchemaUnion:
    """The columns of some frames, each with a type that holds all its cells."""

    def __init__(self) -> None:
        self._types: dict[str, dict[pl.DataType, bool]] = {}

    def meet(self, frame: pl.DataFrame) -> None:
        for column in frame:
            met = self._types.setdefault(column.name, {})
            met[column.dtype] = met.get(column.dtype, False) or column.count() > 0

    @property
    def schema(self) -> dict[str, pl.DataType]:
        return {name: _common([t for t in met if met[t]] or [next(iter(met))]) for name, met in self._types.items()}

    def fitted(self, frame: pl.DataFrame) -> pl.DataFrame:
        def fit(name: str, dtype: pl.DataType) -> pl.Series:
            if name not in frame.columns or not frame[name].count():
                return pl.Series(name, dtype=dtype).extend_constant(None, frame.height)
            return as_text(frame[name]) if dtype == pl.String else frame[name].cast(dtype)

        return pl.DataFrame([fit(name, dtype) for name, dtype in self.schema.items()])


def _common(types: list[pl.DataType]) -> pl.DataType:
    if len(types) > 1 and not (all(t.is_numeric() for t in types) or all(t == pl.List for t in types)):
        return pl.String()
    return pl.concat([pl.DataFrame(schema={"": dtype}) for dtype in types], how="vertical_relaxed").dtypes[0]


def as_text(column: pl.Series) -> pl.Series:
    """A column as text, in which lists are JSON."""
    if not column.dtype.is_nested():
        return column.cast(pl.String)
    cells = [cell if cell is None else json.dumps(cell, ensure_ascii=False, default=str) for cell in column.to_list()]
    return pl.Series(column.name, cells, pl.String)


def stacked(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    if len(frames) == 1:
        return frames[0]
    columns = SchemaUnion()
    for frame in frames:
        columns.meet(frame)
    return pl.concat(map(columns.fitted, frames))
