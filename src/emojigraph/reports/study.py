"""The page that `study` writes."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import polars as pl

from emojigraph.reports import plots
from emojigraph.reports.pages import listed, page
from emojigraph.studies.study import Outcome
from emojigraph.studies.variants import Options
from emojigraph.tables.table import Table
from emojigraph.training.dataset import Dataset

_CURVES_SIZE = (340, 240)


@cache
def _about() -> dict[str, dict[str, str]]:
    return tomllib.loads(files("emojigraph.studies").joinpath("about.toml").read_text("utf-8"))


def _explained(variant: str) -> str:
    lexicons, _, classifier = variant.partition(", ")
    if classifier:
        return f"{classifier[0].upper()}{classifier[1:]}, with {_about()['lexicons'][lexicons]}."
    return _about()["variants"].get(variant) or f"Leaves out {_about()['parts'][variant.removeprefix('without ')]}."


def _verdict(rows: pl.DataFrame) -> str:
    """Which variant is best, and whether its lead is real."""
    best, *others = rows.to_dicts()
    opening, second = f"“{best['variant']}” scores best, at {best['score']:.3f}.", others[0]
    lead = f"{second['lead']:.3f}, 95% interval {second['lead_low']:+.3f} to {second['lead_high']:+.3f}"
    if not (level := [f"“{row['variant']}”" for row in others if not row["is_behind"]]):
        return f"{opening} Its lead over “{second['variant']}” is real ({lead})."
    if len(level) == len(others):
        return f"{opening} Its lead could be chance: there is no measurable difference from any other variant."
    level = [*level[:4], f"{len(level) - 4} more"] if len(level) > 5 else level
    return f"{opening} Its lead could be chance: there is no measurable difference from {listed(level)}."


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


def render(options: Options, outcome: Outcome, table: Table, data: Dataset) -> str:
    results, sections = outcome.table.hstack(outcome.leads), []
    for (target, backbone), rows in results.group_by("target", "backbone", maintain_order=True):
        rows = rows.sort("labels", "score", descending=True, maintain_order=True)
        tables = [{"rows": part.to_dicts(), "verdict": _verdict(part)} for part in rows.partition_by("labels")]
        curves = _curves(rows) if len(tables) > 1 else None
        sections.append({"target": target, "backbone": backbone, "tables": tables, "curves": curves})
    maps = {
        title: plots.emoji_map(
            [e for e, v in zip(outcome.emojis, vectors, strict=True) if v.any()], vectors[vectors.any(1)]
        )
        for title, vectors in outcome.vectors.items()
    }
    return page(
        "study.html",
        table,
        options=options,
        about=_about()["studies"][options.study],
        explained={variant: _explained(variant) for variant in results["variant"]},
        data=data,
        sections=sections,
        maps=maps,
        metric=results["metric"][0].replace("_f1", " F1"),
    )
