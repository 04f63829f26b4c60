"""Rows that are no fair test, because a model picked them or labelled them."""

import polars as pl

from emojigraph.numeric import Flags
from emojigraph.tables.table import Table

PICKED, SUGGESTED = "picked_by", "model_suggests"
"""The columns that `review` fills. Either tells its rows, should the user delete the other."""


def picked_rows(table: Table, target: str) -> Flags:
    """Those of a sheet from `review` or `evaluate --errors`, and those whose target column `predict` wrote."""
    names = {name.casefold(): name for name in table.original.columns}
    signs = [PICKED, SUGGESTED, *["predicted"] * ({"true", "predicted", "probability"} <= set(names))]
    # Where a file had labels of its own, the model's went to `predicted_label`.
    if (target := target.casefold()).endswith(("label", "categories")) and f"predicted_{target}" not in names:
        model = target.removesuffix("label").removesuffix("categories").removeprefix("predicted_")
        signs += [name for name in names if name.startswith((f"{model}probability_", f"{model}scores"))]
    filled = [pl.col(names[sign]).is_not_null() for sign in signs if sign in names]
    return table.original.with_columns(pl.any_horizontal(False, *filled).alias(PICKED))[PICKED].to_numpy()


def picked_note(table: Table, target: str) -> list[str]:
    if not (count := picked_rows(table, target).sum()):
        return []
    return [f"{count:,} of the scored rows were picked or labelled by a model, so the score is no fair test."]
