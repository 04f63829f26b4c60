"""The labelled rows of a run, split before anything learns from them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from emojigraph.arrays import Ints
from emojigraph.errors import InputError
from emojigraph.features.block import Inputs
from emojigraph.models.fitting import Examples
from emojigraph.models.settings import Settings
from emojigraph.models.splits import Groups, folds
from emojigraph.models.targets import Target, Task, choose_task, learn_target, target_values
from emojigraph.tables.table import Table
from emojigraph.text.terms import Terms, terms_of

_LEAST_ROWS = 10
_PARTS = 5  # one is held out


@dataclass(frozen=True, eq=False)
class Dataset:
    task: Task
    column: str
    role: str | None
    inputs: Inputs
    values: pl.Series
    groups: Groups
    train: Ints
    held: Ints
    own: Ints
    """The rows of the training file, on which the final model is fitted: with a test file, just `train`."""
    for_graph: Terms
    """The training rows and the unlabelled posts, less any that share a text or an author with a held-out row."""
    split: str
    """How the held-out rows were set apart: "file", "author" or "text"."""
    notes: list[str]

    def target(self, rows: Ints) -> Target:
        """The classes as some rows alone define them. Labels' names tell nothing, so they come from the whole file."""
        return learn_target(
            self.task, self.column, self.role, self.values.gather(rows if self.task == "popularity" else self.own)
        )

    def examples(self, target: Target, rows: Ints) -> Examples:
        truth = target.truth(self.values.gather(rows))[0].astype(np.float32)
        return Examples(self.inputs.take(rows), truth / truth.sum(1, keepdims=True), self.groups.take(rows))


def _authors(table: Table) -> pl.Series:
    return table.parsed.get_column("author", default=pl.Series([None] * len(table), dtype=pl.String))


def prepare(table: Table, settings: Settings, corpus: Table | None = None, test: Table | None = None) -> Dataset:
    name, role = settings.target, table.role_of(settings.target)
    task = choose_task(table, name, settings.task)
    values, rows, notes = target_values(table, name, task)
    if len(rows) < _LEAST_ROWS:
        raise InputError(f'{table.source} has {len(rows)} row(s) with "{name}". Training needs at least {_LEAST_ROWS}.')
    parts = [table.take(rows)]
    if test is not None:
        test_values, test_rows, test_notes = target_values(test, role if role and not test.has(name) else name, task)
        parts.append(test.take(test_rows))
        values = pl.concat(
            [values.to_frame("value"), test_values.to_frame("value")], how="vertical_relaxed"
        ).to_series()
        notes += [f"{test.source}: {note}" for note in test_notes]
    parts += [table.take(np.setdiff1d(np.arange(len(table)), rows)), *([] if corpus is None else [corpus])]

    terms = terms_of(pl.concat([part.texts for part in parts]), settings.lexicon)
    # A model of who wrote a post cannot be scored on authors that it never saw.
    everyone = Groups.of(terms.fingerprints(), None if role == "author" else pl.concat(map(_authors, parts)))
    labelled, own = np.arange(len(values)), np.arange(len(rows))
    groups = everyone.take(labelled)
    if test is None:
        target = learn_target(task, name, role, values)
        train, held = _hold_out(groups, target.truth(values)[0].argmax(1), settings.seed, table.source)
        split = "author" if groups.by_author else "text"
    else:
        held, split = labelled[len(rows) :], "file"
        own = train = own[~np.isin(groups.texts[own], groups.texts[held])]
        if len(train) < _LEAST_ROWS:
            raise InputError(
                f"Nearly every text of {table.source} also stands in {test.source}. Give --test other rows."
            )
        notes += _overlap_notes(groups, len(rows) - len(train), train, held)

    extra = np.arange(len(values), len(terms))
    barred = np.isin(everyone.texts[extra], everyone.texts[held])
    if split == "author" and everyone.authors is not None:
        barred |= np.isin(everyone.authors[extra], everyone.authors[held])
    if barred.any():
        notes.append(f"Kept {barred.sum():,} unlabelled post(s) out of the graph: their text or author is held out.")
    for_graph = terms.take(np.append(train, extra[~barred]))
    column = table.roles[role] if role else table.column(name).name
    return Dataset(
        task, column, role, Inputs(terms.take(labelled)), values, groups, train, held, own, for_graph, split, notes
    )


def _hold_out(groups: Groups, strata: Ints, seed: int, source: str) -> tuple[Ints, Ints]:
    pairs = folds(groups, strata, _PARTS, seed)
    sound = [pair for pair in pairs if len(pair[0]) >= len(pair[1])] or pairs
    if not sound:
        raise InputError(f"{source} has too few different texts to hold some out for scoring. Add more varied posts.")
    return sound[0]


def _overlap_notes(groups: Groups, dropped: int, train: Ints, held: Ints) -> list[str]:
    notes = [f"Left out {dropped:,} training row(s) whose text also stands in the test file."] if dropped else []
    if groups.by_author and (shared := len(np.intersect1d(groups.units[train], groups.units[held]))):
        notes.append(f"{shared:,} author(s) are in both files, so the score may flatter the model on new authors.")
    return notes
