"""Some of a file's posts, such as a theme's or an author's: how many they are, how they feel, and typical ones."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from emojigraph.analysis.means import Estimate, Measure
from emojigraph.encoders.network import TOPIC
from emojigraph.models.loading import ready_model
from emojigraph.numeric import Flags, Floats, Ints
from emojigraph.numeric.dense import unit
from emojigraph.reports.judging import Judged
from emojigraph.tables.roles.people import names_of

LABELS = ("negative", "neutral", "positive")
LEAST_JUDGED = 5
"""Fewer posts get no figure for their sentiment."""

_QUOTES, _QUOTE_LENGTH, _FULL_LENGTH = 5, 320, 50  # posts; characters; bytes
_EMOTIONS, _LEAST_EMOTION, _EMOJIS = 3, 0.08, 4


class Quote(NamedTuple):
    text: str
    label: str | None
    author: str | None
    date: str | None
    row: int


@dataclass(frozen=True)
class Slice:
    name: str
    posts: int
    members: Flags
    """Among the judged posts."""
    shares: dict[str, float]
    """Of each label."""
    net: Estimate | None
    """The positive share less the negative."""
    gap: Estimate | None
    """That, less the net of the posts that it is compared with."""
    emotions: list[tuple[str, float]]
    emojis: list[str]
    quotes: list[Quote]

    @property
    def judged(self) -> int:
        return int(self.members.sum())


class Slicer:
    def __init__(self, judged: Judged) -> None:
        self._judged = judged
        self.polarity = Measure(judged.polarities.astype(float), judged.statements, lowest=-1)
        posts = judged.posts
        self.author_names = names_of(posts.authors.rename(posts.roles.get("author", "")), posts.original)
        self._texts = posts.texts

    def slice(self, name: str, rows: Ints, about: str = "") -> Slice:
        """`rows` are among all the posts. A long post is quoted from near `about`."""
        judged, members = self._judged, np.isin(self._judged.rows, rows, kind="table")
        count = int(members.sum())
        shares = np.bincount(judged.polarities[members] + 1, minlength=3) / max(count, 1)
        net = self.polarity.mean(members) if count >= LEAST_JUDGED else None
        gap = self.polarity.gap(members, ~members) if net and (~members).sum() >= LEAST_JUDGED else None
        emotions = Counter(ready_model("reactions").classes[i] for i in judged.emotions[members].tolist())
        del emotions["neutral"]
        felt = [(e, n / count) for e, n in emotions.most_common(_EMOTIONS) if n >= max(_LEAST_EMOTION * count, 2)]
        uses = self._emojis[members].sum(0)
        emojis = [self._emoji_names[i] for i in np.argsort(-uses, kind="stable")[:_EMOJIS] if uses[i] > 1]
        typical = self._typical(members, shares)
        quotes = [self.quote(judged.rows[i], LABELS[judged.polarities[i] + 1], about) for i in typical]
        quotes = quotes or [self.quote(row, None, about) for row in rows[:_QUOTES]]
        return Slice(name, len(rows), members, dict(zip(LABELS, shares, strict=True)), net, gap, felt, emojis, quotes)

    def by_value(self, values: pl.Series, most: int, names: pl.Series | None = None) -> list[Slice]:
        """A slice for each of the commonest values."""
        rows = pl.DataFrame({"value": values, "name": values if names is None else names}).with_row_index()
        groups = rows.drop_nulls("value").group_by("value").agg("index", pl.col("name").first(), posts=pl.len())
        largest = groups.sort("posts", "value", descending=[True, False]).head(most)
        told_apart = (
            pl.when(pl.col("name").is_duplicated()).then(pl.format("{} ({})", "name", "value")).otherwise("name")
        )
        largest = largest.with_columns(name=told_apart)
        return [self.slice(name, own.to_numpy()) for name, own in zip(largest["name"], largest["index"], strict=True)]

    def quote(self, row: int, label: str | None, about: str = "") -> Quote:
        posts, text = self._judged.posts, self._texts[int(row)].strip()
        start = max(min(text.find(about) - _QUOTE_LENGTH // 2, len(text) - _QUOTE_LENGTH), 0)
        shown = "…" * bool(start) + text[start : start + _QUOTE_LENGTH] + "…" * (start + _QUOTE_LENGTH < len(text))
        time = posts.times[int(row)]
        return Quote(shown, label, self.author_names[int(row)], time and f"{time:%Y-%m-%d}", posts.rows[int(row)])

    @cached_property
    def _emoji_ids(self) -> Ints:
        return np.unique(self._judged.inputs.terms.emojis.ids)

    @cached_property
    def _emoji_names(self) -> list[str]:
        return [self._judged.terms.names[i] for i in self._emoji_ids.tolist()]

    @cached_property
    def _emojis(self) -> Floats:
        return self._judged.inputs.terms.emojis.presence()[:, self._emoji_ids]

    @cached_property
    def _points(self) -> Floats:
        """A short post's is shortened, since it says little to a reader."""
        inputs = self._judged.inputs
        assert inputs.encoded is not None
        fullness = (pl.Series(inputs.texts).str.len_bytes().to_numpy() / _FULL_LENGTH).clip(0, 1).astype(np.float32)
        return unit(inputs.encoded[:, TOPIC] - inputs.encoded[:, TOPIC].mean(0)) * fullness[:, None]

    def _typical(self, members: Flags, shares: Floats) -> list[int]:
        """Different posts near the members' centre, with each sentiment about as often as the members have it."""
        rows = np.flatnonzero(members)
        rows = rows[np.unique(self._judged.groups.texts[rows], return_index=True)[1]]
        if not len(rows):
            return []
        rows = rows[np.argsort(-self._points[rows] @ self._points[rows].sum(0), kind="stable")]
        labels = self._judged.polarities[rows] + 1
        ranks = np.eye(3)[labels].cumsum(0)[np.arange(len(rows)), labels]
        return rows[np.argsort((ranks - 0.5) / shares[labels], kind="stable")[:_QUOTES]].tolist()  # Sainte-Laguë
