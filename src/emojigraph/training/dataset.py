"""The labelled rows of a run, split before anything learns from them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from emojigraph.analysis.evaluation import Answers
from emojigraph.analysis.groups import Groups
from emojigraph.encoders.embeddings import short_prints
from emojigraph.encoders.inputs import Inputs
from emojigraph.errors import InputError
from emojigraph.models.target import Target
from emojigraph.numeric import Flags, Floats, Ints
from emojigraph.tables.picked import picked_note, picked_rows
from emojigraph.tables.roles.names import COUNT_ROLES, TEXT_ROLES
from emojigraph.tables.table import Table
from emojigraph.text.terms import Terms
from emojigraph.training.classes import continuing, with_classes
from emojigraph.training.examples import Examples
from emojigraph.training.other import OTHER, outsiders
from emojigraph.training.settings import Settings
from emojigraph.training.splits import folds, periods
from emojigraph.training.tasks import choose_target

_LEAST_ROWS = 10
_PARTS = 5  # one is held out


@dataclass(frozen=True, eq=False)
class Dataset:
    target: Target
    """The classes as the `final` rows define them."""
    inputs: Inputs
    values: pl.Series
    groups: Groups
    split: str
    """What set the held-out rows apart: "file", "author", "time" or "text"; or "none", if no row is a fair test."""
    train: Ints
    held: Ints
    texts: pl.Series
    """Every post as written: the labelled ones, and then the unlabelled."""
    graph_rows: Ints
    """Of those, the training rows and the unlabelled posts, less any that share a text or an author with a held row."""
    for_graph: Terms
    times: pl.Series
    """Of the labelled posts."""
    notes: list[str]
    guessed: int = 0
    """How many of the last rows were labelled by a model."""

    @property
    def is_fitted_once(self) -> bool:
        """Whether the model that is fitted first is also the one that is saved."""
        return self.split in ("file", "none")

    @property
    def prints(self) -> Ints:
        """Of the posts whose labels the saved model was given."""
        given = self.final[self.final < len(self.values) - self.guessed]
        return np.unique(short_prints(self.inputs.terms.take(given)))

    @property
    def final(self) -> Ints:
        """The rows that the saved model is fitted on: all, unless the held-out ones have a file of their own."""
        return self.train if self.split == "file" else np.arange(len(self.values))

    @property
    def scored_target(self) -> Target:
        """The target of the model that is scored, whose popularity cuts come from the training rows alone."""
        is_redrawn = self.target.cuts and not self.is_fitted_once
        return with_classes(self.target, self.values.gather(self.train)) if is_redrawn else self.target

    def answers(self, target: Target, rows: Ints) -> Answers:
        return Answers(*target.truth(self.values.gather(rows)), self.groups.take(rows), target.ranked)

    def dated_groups(self, rows: Ints) -> Groups:
        """For popularity, with their times."""
        groups = self.groups.take(rows)
        return replace(groups, times=_as_numbers(self.times[rows])) if self.target.task == "popularity" else groups

    def examples(self, target: Target, rows: Ints) -> Examples:
        return Examples.of(self.inputs.take(rows), target, self.values.gather(rows), self.groups.take(rows))


class _Labelled(NamedTuple):
    target: Target
    tables: list[Table]
    """The rows that have a value: the training file's, and then any test file's."""
    values: pl.Series
    rest: Table
    """The training file's other rows."""


def prepare(
    table: Table,
    settings: Settings,
    corpus: Table | None = None,
    test: Table | None = None,
    *,
    start: Target | None = None,
) -> Dataset:
    """`start` is the target of a model that is being corrected, whose classes stay."""
    notes: list[str] = []
    target, labelled, values, rest = _labelled(table, test, settings, start, notes)
    tables = [*labelled, rest, *([] if corpus is None else [corpus])]
    whole = Inputs.of_tables(tables, settings.lexicon, with_replies="reply" in settings.parts)
    visible = whole.without_emojis() if target.task == "emoji" else whole
    # A model of who wrote a post cannot be scored on authors that it never saw.
    authors = None if target.role == "author" else pl.concat([part.authors for part in tables])
    everyone, known = Groups.of(visible.own_terms(), authors), np.arange(len(values))
    groups = everyone.take(known)

    if test is None:
        groups = _with_times(groups, labelled[0]) if target.task == "popularity" else groups
        is_fair = ~picked_rows(labelled[0], target.column) & (start is None)
        split, train, held = _hold_out(groups, target.truth(values)[0].argmax(1), is_fair, settings.seed, table.source)
        if len(held) and not is_fair.all():
            notes.append(f"{(~is_fair).sum():,} row(s) were picked or labelled by a model, so none of those is scored.")
    else:
        split, train, held = _by_file(groups, labelled, notes)
        target = target if target.ranked or start else with_classes(target, values.gather(train))
        notes += picked_note(labelled[1], target.column)

    unlabelled, terms = _unrelated(everyone, len(known), held, split, [] if start else notes), whole.terms
    graph_rows = np.append(train, unlabelled)
    if target.task == "emoji":  # a labelled post's own emojis would teach its text vector the answer
        terms = terms.keep(~(np.isin(everyone.texts, groups.texts)[terms.posts] & terms.is_emoji[terms.ids]))
    columns = pl.concat([part.select(settings.columns) for part in labelled], how="vertical_relaxed")
    inputs = replace(visible.take(known), columns=columns if settings.columns else None)
    texts = pl.concat([part.texts for part in tables])
    for_graph, times = terms.take(graph_rows), pl.concat([part.times for part in labelled])
    data = Dataset(target, inputs, values, groups, split, train, held, texts, graph_rows, for_graph, times, notes)
    is_plain_labelling = (settings.preset, target.task) == ("standard", "label") and not (start or settings.columns)
    return _with_other(data, visible, everyone, unlabelled, settings.seed) if corpus and is_plain_labelling else data


def _with_other(data: Dataset, posts: Inputs, groups: Groups, unlabelled: Ints, seed: int) -> Dataset:
    """If many unlabelled posts fit no class, some of them join the training rows."""
    examples, labels, given = data.inputs.take(data.train), data.values.gather(data.train), len(data.values)
    found, guesses = outsiders(data.target, examples, labels, posts.take(unlabelled), seed)
    if not len(found):
        return data
    rows, values = np.append(np.arange(given), unlabelled[found]), data.values.clone().append(guesses)
    note = (
        f'Many unlabelled posts fit no category, so there is a class "{OTHER}". It was learned from '
        f"{len(found):,} model-labelled posts of the corpus, which are not scored."
    )
    train = np.append(data.train, np.arange(given, len(rows)))
    data = replace(data, inputs=posts.take(rows), values=values, groups=groups.take(rows), train=train)
    target = with_classes(data.target, values.gather(data.final))
    return replace(data, target=target, notes=[*data.notes, note], guessed=len(found))


def _labelled(
    table: Table, test: Table | None, settings: Settings, start: Target | None, notes: list[str]
) -> _Labelled:
    target = choose_target(table, settings.target, settings.task)
    if (settings.ranker or settings.tune) and not target.ranked:
        raise InputError(
            f'--ranker and --tune need lists of categories. To rank "{target.column}", add --task ranking.'
        )
    target = replace(target, classes=start.classes) if start else target
    values, rows, left_out = target.values_in(table, settings.lexicon)
    if len(rows) < _LEAST_ROWS and not start:
        raise InputError(f"{table.source} has {len(rows)} row(s) to learn from. Training needs at least {_LEAST_ROWS}.")
    target = continuing(start, target, values, notes) if start else with_classes(target, values)
    tables = [table.take(rows)]
    notes += [*left_out, *_column_notes(table, target, settings.columns)]
    if test is not None:
        more, test_rows, left_out = target.values_in(test := test.reading(table.parts), settings.lexicon)
        tables.append(test.take(test_rows))
        values = pl.concat([part.to_frame("y") for part in (values, more)], how="vertical_relaxed").to_series()
        notes += [f"{test.source}: {note}" for note in left_out]
    return _Labelled(target, tables, values, table.take(np.setdiff1d(np.arange(len(table)), rows)))


def _with_times(groups: Groups, table: Table) -> Groups:
    if groups.by_author or "time" not in table.roles:
        return groups
    return replace(groups, times=_as_numbers(table.parsed["time"]))


def _as_numbers(times: pl.Series) -> Floats:
    return times.cast(pl.Int64).cast(pl.Float64).to_numpy()


def _hold_out(groups: Groups, strata: Ints, is_fair: Flags, seed: int, source: str) -> tuple[str, Ints, Ints]:
    """Rows that are no fair test only train, unless they share a text or an author with a held-out row."""
    fair, unfair = np.flatnonzero(is_fair), np.flatnonzero(~is_fair)
    own = groups.take(fair)
    pairs = folds(own, strata[fair], _PARTS, seed) if len(fair) >= _LEAST_ROWS else []
    if not pairs and len(unfair):
        return "none", np.arange(len(strata)), fair[:0]
    if not pairs:
        raise InputError(f"{source} has too few different texts to score on. Check that the right column is --text.")
    train, held = (fair[side] for side in pairs[0])
    is_related = np.isin(groups.texts[unfair], groups.texts[held]) | np.isin(groups.units[unfair], groups.units[held])
    split = "author" if own.by_author else "time" if periods(own, _PARTS) else "text"
    return split, np.union1d(train, unfair[~is_related]), held


def _by_file(groups: Groups, tables: list[Table], notes: list[str]) -> tuple[str, Ints, Ints]:
    own, held = np.split(np.arange(len(groups.texts)), [len(tables[0])])
    train = own[~np.isin(groups.texts[own], groups.texts[held])]
    if len(train) < min(_LEAST_ROWS, len(own)):
        raise InputError(
            f"Nearly every text of {tables[0].source} is also in {tables[1].source}. Give --test other rows."
        )
    if dropped := len(own) - len(train):
        notes.append(f"Left out {dropped:,} training row(s) that copy a text of the test file.")
    if groups.by_author and (shared := len(np.intersect1d(groups.units[train], groups.units[held]))):
        notes.append(f"{shared:,} author(s) are in both files, so the score may flatter the model on new authors.")
    return "file", train, held


def _unrelated(everyone: Groups, labelled: int, held: Ints, split: str, notes: list[str]) -> Ints:
    """The unlabelled posts that tell nothing of the held-out rows."""
    rows = np.arange(labelled, len(everyone.texts))
    related = np.isin(everyone.texts[rows], everyone.texts[held])
    if split == "author" and everyone.authors is not None:
        related |= np.isin(everyone.authors[rows], everyone.authors[held])
    if related.any():
        notes.append(f"Kept {related.sum():,} unlabelled post(s) out of the graph: their text or author is held out.")
    return rows[~related]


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
