"""The page that `study` writes."""

from typing import Any

import numpy as np
import polars as pl

from emojigraph.reports import plots
from emojigraph.reports.pages import page
from emojigraph.studies.study import Outcome
from emojigraph.tables.table import Table
from emojigraph.training.dataset import Dataset

_CURVES_SIZE = (520, 300)


def _curves(rows: pl.DataFrame) -> dict[str, Any]:
    """Each variant's score by the logarithm of its number of labels, as points on the page."""
    values = np.column_stack([np.log(rows["labels"]), -rows["score"]])
    points = (values - values.min(0)) / np.maximum(np.ptp(values, axis=0), 1e-9) * _CURVES_SIZE + (50, 15)
    placed = rows.with_columns(x=points[:, 0].round(1), y=points[:, 1].round(1))
    return {
        "lines": {name: part.to_dicts() for (name,), part in placed.group_by("variant", maintain_order=True)},
        "sizes": dict(zip(placed["labels"], placed["x"], strict=True)),
        "ends": placed.sort("score")[[0, -1]].to_dicts(),
    }


def render(name: str, outcome: Outcome, table: Table, data: Dataset) -> str:
    sections = [
        {
            "target": target,
            "backbone": backbone,
            "tables": [part.to_dicts() for part in rows.partition_by("labels")],
            "curves": _curves(rows) if rows["labels"].n_unique() > 1 else None,
        }
        for (target, backbone), rows in outcome.table.group_by("target", "backbone", maintain_order=True)
    ]
    maps = {
        title: plots.emoji_map(
            [e for e, v in zip(outcome.emojis, vectors, strict=True) if v.any()], vectors[vectors.any(1)]
        )
        for title, vectors in outcome.vectors.items()
    }
    first = outcome.table.row(0, named=True)
    return page("study.html", table, name=name, data=data, sections=sections, maps=maps, first=first)
