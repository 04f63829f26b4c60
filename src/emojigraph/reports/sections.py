"""The parts of the page on posts with no labels: themes, time, groups, emojis, hashtags and repeats."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import polars as pl

from emojigraph.analysis.means import Change, Estimate, Measure
from emojigraph.analysis.periods import Periods
from emojigraph.analysis.phrases import Phrases
from emojigraph.errors import InputError
from emojigraph.numeric import Flags, Ints
from emojigraph.reports.judging import EMOJIS, Judged, says_something
from emojigraph.reports.meanings import Likeness, likeness_of
from emojigraph.reports.slices import LEAST_JUDGED, Quote, Slice, Slicer
from emojigraph.tables.roles.names import TEXT_ROLES
from emojigraph.tables.sheet import as_text
from emojigraph.tables.table import Table
from emojigraph.tables.values.counts import is_blank
from emojigraph.text.terms import Terms
from emojigraph.text.tokens import Kind

_MOST_ROWS = 15  # authors, or hashtags
_MOST_GROUPS, _TREND_POINTS, _REPEATS = 50, 12, 3
_COMPANY, _LEAST_TOGETHER, _CLEAR = 6, 3, 3.3  # words; posts; standard deviations above chance
_LEAST_FOR_TREND = 15  # posts
_ALWAYS_SHOWN = 6  # emojis or hashtags; further ones need enough posts for a figure


class Share(NamedTuple):
    """Of the judged posts."""

    overall: Estimate
    trend: list[float | None]
    """In each of a few even stretches of the time axis."""
    change: Change | None


class Theme(NamedTuple):
    posts: Slice
    share: Share
    mood: Change | None
    """Of its posts' net sentiment."""


class Emoji(NamedTuple):
    posts: Slice
    authors: int
    likeness: Likeness
    company: list[str]


class Comparison(NamedTuple):
    column: str
    groups: list[Slice]
    total: int
    """Of all the groups, of which the largest are shown."""
    blank: int
    themes: list[list[tuple[str, float]]]
    """For each group: its largest themes, with their shares."""
    shares: list[Share | None]

    @property
    def tests(self) -> int:
        """Two groups make one comparison."""
        return 1 if self.total == 2 and not self.blank else len(self.groups)


@dataclass(frozen=True)
class Timeline:
    periods: Periods
    slices: list[Slice]
    change: Change | None
    parts_files: bool
    """Whether no file has posts on both sides of the change."""

    @classmethod
    def of(cls, judged: Judged, slicer: Slicer) -> "Timeline | None":
        if not judged.posts.times.count():
            return None
        periods = Periods.of(judged.posts.times)
        slices = [slicer.slice(name, np.flatnonzero(periods.of_posts == i)) for i, name in enumerate(periods.names)]
        change = slicer.polarity.change(periods.of_posts[judged.rows])
        if change is None or (files := judged.posts.files) is None:
            return cls(periods, slices, change, False)
        is_later = periods.of_posts >= change.period
        earlier = set(files.filter((periods.of_posts >= 0) & ~is_later))
        return cls(periods, slices, change, earlier.isdisjoint(files.filter(is_later)))


def _periods(judged: Judged, timeline: Timeline | None) -> Ints:
    return timeline.periods.of_posts[judged.rows] if timeline else np.full(len(judged.rows), -1)


def _share(members: Flags, judged: Judged, timeline: Timeline | None, tests: int) -> Share:
    periods, measure = _periods(judged, timeline), Measure(members.astype(float), judged.statements)
    stretches = periods[periods >= 0] // -(-(periods.max(initial=0) + 1) // _TREND_POINTS)
    counts = zip(np.bincount(stretches, members[periods >= 0]), np.bincount(stretches), strict=True)
    trend = [count / size if size >= _LEAST_FOR_TREND else None for count, size in counts]
    return Share(measure.mean(np.ones(len(periods), bool)), trend, measure.change(periods, tests))


def themes_in(judged: Judged, slicer: Slicer, timeline: Timeline | None) -> list[Theme]:
    """The largest first."""
    themes, tests = [], len(judged.themes.names)
    for i, name in enumerate(judged.themes.names):
        if (members := judged.theme_ids == i).any():
            mood = slicer.polarity.change(np.where(members, _periods(judged, timeline), -1), tests)
            themes.append(
                Theme(slicer.slice(name, judged.rows[members]), _share(members, judged, timeline, tests), mood)
            )
    return sorted(themes, key=lambda theme: -theme.share.overall.value)


def group_values(table: Table, by: str) -> pl.Series:
    """Each row's group. Values that differ only in case or in the spaces around them are one."""
    values = table.column(by, "--by")
    if table.role_of(by) in (*TEXT_ROLES, "time") or values.dtype.is_nested():
        raise InputError(f'--by cannot take "{by}", which holds text, times or lists. Name a column such as a brand.')
    if table.files is not None and values.name == table.files.name:  # the page names no folder
        values = values.replace({path: PurePath(path).name for path in values.unique()})
    values = as_text(values).str.strip_chars()
    values = values.set(is_blank(values) & (values != "NA") & (values != "None"), None).alias("value")
    if not values.count():
        raise InputError(f'"{by}" is empty in every row of {table.source}, so there are no groups to compare.')
    usual = pl.col("value").mode().min().over(pl.col("value").str.to_lowercase())
    return values.to_frame().select(usual).to_series()


def comparison_by(by: str, judged: Judged, slicer: Slicer, timeline: Timeline | None) -> Comparison:
    values, names = group_values(judged.posts, by), judged.themes.names
    groups = slicer.by_value(
        values, _MOST_GROUPS, slicer.author_names if judged.posts.role_of(by) == "author" else None
    )
    counts = [np.bincount(judged.theme_ids[group.members] + 1, minlength=len(names) + 1)[1:] for group in groups]
    themes = [
        [(names[i], own[i] / group.judged) for i in np.argsort(-own, kind="stable")[:3] if own[i] > 1]
        for group, own in zip(groups, counts, strict=True)
    ]
    shares = [_share(group.members, judged, timeline, len(groups)) if group.judged else None for group in groups]
    return Comparison(by, groups, values.drop_nulls().n_unique(), values.null_count(), themes, shares)


def _commonest(terms: Terms, wanted: Flags, most: int) -> dict[str, Ints]:
    """The posts of each of the commonest wanted terms."""
    presence = terms.keep(wanted[terms.ids]).presence().tocsc()
    counts = np.diff(presence.indptr)
    best = np.lexsort((terms.hashes, -counts))[: min(most, np.count_nonzero(counts))]
    best = best[: max(_ALWAYS_SHOWN, (counts[best] >= LEAST_JUDGED).sum())]
    return {terms.names[i]: presence.indices[presence.indptr[i] : presence.indptr[i + 1]] for i in best}


def authors_in(judged: Judged, slicer: Slicer) -> list[Slice]:
    """Those who wrote the most. Of a crowd, any who wrote one post are left out."""
    authors = slicer.by_value(judged.posts.authors, _MOST_ROWS, slicer.author_names)
    return (
        authors[: max(_ALWAYS_SHOWN, sum(author.posts > 1 for author in authors))]
        if len(authors) == _MOST_ROWS
        else authors
    )


def hashtags_in(judged: Judged, slicer: Slicer) -> list[Slice]:
    used = _commonest(judged.terms, judged.terms.kinds == Kind.HASHTAG, _MOST_ROWS)
    return [slicer.slice(name, rows, name) for name, rows in used.items() if len(rows) > 1]


def emojis_in(judged: Judged, slicer: Slicer) -> list[Emoji]:
    # A post pasted a hundred times would make its words any emoji's company.
    firsts = judged.groups.firsts
    distinct, judge, emojis = judged.inputs.take(firsts), judged.judge, []
    voices = judged.groups.take(firsts).voices
    words = Phrases.of(distinct.terms, pl.Series(distinct.texts, dtype=pl.String), voices, 1)
    for name, rows in _commonest(judged.terms, judged.terms.is_emoji, EMOJIS).items():
        posts, authors = slicer.slice(name, rows, name), judged.posts.authors.gather(rows).drop_nulls().n_unique()
        likeness = likeness_of(name, judge.usages.get(name, {}), name in judge.meanings, judged.terms.lexicon)
        emojis.append(Emoji(posts, authors, likeness, _company(words, posts.members[firsts], voices)))
    return emojis


def _company(words: Phrases, has_emoji: Flags, voices: Ints) -> list[str]:
    """The words that share a post with an emoji clearly more often than chance has it, the clearest first."""
    # One author's habit is no company: of each one's posts with the emoji, two count.
    weights = has_emoji * (2 / np.bincount(voices, has_emoji).clip(2))[voices]
    posts, uses = max(len(has_emoji), 1), weights.sum()
    shares, together = words.presence.sum(0) / posts, weights @ words.presence
    spread = np.sqrt(uses * shares * (1 - shares) * (1 - uses / posts)) + 0.5
    evidence = (together - uses * shares) / spread * (together >= _LEAST_TOGETHER)
    best = np.argsort(-evidence, kind="stable")[: min(2 * _COMPANY, (evidence > _CLEAR).sum())]
    return [words.written(column) for column in words.telling(best)[0][:_COMPANY]]


class Repeats(NamedTuple):
    posts: int
    """Those that say what an earlier one did."""
    commonest: list[tuple[Quote, int]]
    net: float | None
    """If each text counted once."""


def repeats_in(judged: Judged, slicer: Slicer) -> Repeats:
    rows, prints = np.flatnonzero(says_something(judged.terms)), judged.terms.fingerprints()
    _, firsts, counts = np.unique(prints[rows], return_index=True, return_counts=True)
    best = [i for i in np.argsort(-counts, kind="stable")[:_REPEATS] if counts[i] > 1]
    once = judged.polarities[np.unique(prints[judged.rows], return_index=True)[1]]
    commonest = [(slicer.quote(rows[firsts[i]], None), int(counts[i])) for i in best]
    return Repeats(len(rows) - len(firsts), commonest, float(once.mean()) if len(once) else None)
