"""The labelled rows of a run, split before anything learns from them."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from emojigraph.arrays import Ints
from emojigraph.errors import InputError
from emojigraph.features.block import Inputs
from emojigraph.models.evaluation import Answers
from emojigraph.models.fitting import Examples
from emojigraph.models.settings import Settings
from emojigraph.models.splits import Groups, folds, periods
from emojigraph.models.targets import Target, choose_target
from emojigraph.tables.names import COUNT_ROLES, TEXT_ROLES
from emojigraph.tables.table import Table
from emojigraph.text.terms import Terms

_LEAST_ROWS = 10
_PARTS = 5  # one is held out


@dataclass(frozen=True, eq=False)
class Dataset:
    target: Target
    """The classes as all of `own` define them."""
    inputs: Inputs
    values: pl.Series
    groups: Groups
    train: Ints
    held: Ints
    own: Ints
    """The rows of the training file, on which the final model is fitted: with a test file, just `train`."""
    for_graph: Terms
    """The training rows and the unlabelled posts, less any that share a text or an author with a held-out row."""
    texts: pl.Series
    """Every post as written: the labelled ones, and then the unlabelled."""
    graph_rows: Ints
    """Which of them `for_graph` holds."""
    split: str
    """How the held-out rows were set apart: "file", "author", "time" or "text"."""
    notes: list[str]

    @property
    def scored_target(self) -> Target:
        """The target of the model that is scored, whose popularity cuts come from the training rows alone."""
        return self.target.learn(self.values.gather(self.train)) if self.target.cuts else self.target

    def answers(self, target: Target, rows: Ints) -> Answers:
        return Answers(*target.truth(self.values.gather(rows)), self.groups.take(rows), target.ranked)

    def examples(self, target: Target, rows: Ints) -> Examples:
        answers = self.answers(target, rows)
        shares = answers.truth / answers.truth.sum(1, keepdims=True, dtype=np.float32)
        taught = target.soft_bands(self.values.gather(rows)) if target.cuts else None
        emojis = target.classes if target.task == "emoji" else ()
        return Examples(self.inputs.take(rows), shares, answers.groups, target.ranked, taught, emojis)


def prepare(table: Table, settings: Settings, corpus: Table | None = None, test: Table | None = None) -> Dataset:
    target = choose_target(table, settings.target, settings.task)
    if (settings.ranker or settings.tune) and not target.ranked:
        raise InputError(
            f'--ranker and --tune need lists of categories. To rank "{target.column}", add --task ranking.'
        )
    test = None if test is None else test.reading(table.parts)
    values, rows, notes = target.values_in(table, settings.lexicon)
    if len(rows) < _LEAST_ROWS:
        raise InputError(f"{table.source} has {len(rows)} row(s) to learn from. Training needs at least {_LEAST_ROWS}.")
    target, labelled = target.learn(values), [table.take(rows)]
    notes += _column_notes(table, target, settings.columns)
    if test is not None:
        test_values, test_rows, test_notes = target.values_in(test, settings.lexicon)
        labelled.append(test.take(test_rows))
        values = pl.concat([part.to_frame("y") for part in (values, test_values)], how="vertical_relaxed").to_series()
        notes += [f"{test.source}: {note}" for note in test_notes]
    unlabelled = [table.take(np.setdiff1d(np.arange(len(table)), rows)), *([] if corpus is None else [corpus])]

    whole = Inputs.of(labelled + unlabelled, settings.lexicon, settings.replies)
    terms, visible = whole.terms, target.visible(whole)
    # A model of who wrote a post cannot be scored on authors that it never saw.
    authors = None if target.role == "author" else pl.concat([part.authors for part in labelled + unlabelled])
    everyone = Groups.of(visible, authors)
    known, own = np.arange(len(values)), np.arange(len(rows))
    groups = everyone.take(known)
    if test is None:
        if target.task == "popularity" and not groups.by_author and "time" in table.roles:
            groups = replace(groups, times=labelled[0].parsed["time"].cast(pl.Int64).cast(pl.Float64).to_numpy())
        train, held = _hold_out(groups, target.truth(values)[0].argmax(1), settings.seed, table.source)
        split = "author" if groups.by_author else "time" if periods(groups, _PARTS) else "text"
    else:
        held, split = known[len(rows) :], "file"
        own = train = own[~np.isin(groups.texts[own], groups.texts[held])]
        if len(train) < _LEAST_ROWS:
            raise InputError(f"Nearly every text of {table.source} is also in {test.source}. Give --test other rows.")
        target = target if target.ranked else target.learn(values.gather(own))
        notes += _overlap_notes(groups, len(rows) - len(train), train, held)

    extra = np.arange(len(values), len(terms))
    barred = np.isin(everyone.texts[extra], everyone.texts[held])
    if split == "author" and everyone.authors is not None:
        barred |= np.isin(everyone.authors[extra], everyone.authors[held])
    if barred.any():
        notes.append(f"Kept {barred.sum():,} unlabelled post(s) out of the graph: their text or author is held out.")
    # Where emojis are the labels, a labelled post's own would teach its text vector the answer.
    answers = np.isin(everyone.texts, groups.texts)[terms.posts] & terms.is_emoji[terms.ids] & visible.emojis_hidden
    graph_rows, texts = np.append(train, extra[~barred]), pl.concat([part.texts for part in labelled + unlabelled])
    for_graph = terms.keep(~answers).take(graph_rows)
    columns = pl.concat([part.select(settings.columns) for part in labelled], how="vertical_relaxed")
    inputs = replace(visible.take(known), columns=columns if settings.columns else None)
    return Dataset(target, inputs, values, groups, train, held, own, for_graph, texts, graph_rows, split, notes)


def _hold_out(groups: Groups, strata: Ints, seed: int, source: str) -> tuple[Ints, Ints]:
    pairs = folds(groups, strata, _PARTS, seed)
    if not pairs:
        raise InputError(f"{source} has too few different texts to score on. Check that the right column is --text.")
    return pairs[0]


def _overlap_notes(groups: Groups, dropped: int, train: Ints, held: Ints) -> list[str]:
    notes = [f"Left out {dropped:,} training row(s) that copy a text of the test file."] if dropped else []
    if groups.by_author and (shared := len(np.intersect1d(groups.units[train], groups.units[held]))):
        notes.append(f"{shared:,} author(s) are in both files, so the score may flatter the model on new authors.")
    return notes


def _column_notes(table: Table, target: Target, names: tuple[str, ...]) -> list[str]:
    """Refuse a column that cannot be a feature, and warn of one that is known only once a post is out."""
    for name in names:
        column = table.column(name, "--with")
        is_target = target.task != "emoji" and column.name == table.column(target.column).name
        if is_target or table.role_of(name) in TEXT_ROLES or column.dtype.is_nested():
            what = "the target" if is_target else "text or lists"
            raise InputError(f'--with cannot take "{name}", which holds {what}. Name other columns, such as followers.')
    late = [name for name in names if table.role_of(name) in COUNT_ROLES and table.role_of(name) != "followers"]
    return [f'"{name}" is known only after a post is out, so this model cannot score drafts.' for name in late]
