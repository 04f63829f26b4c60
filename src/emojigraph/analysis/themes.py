"""What posts are about: clusters of them, each named by the phrases that are typical of it."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from emojigraph.analysis.clusters import Clusters
from emojigraph.analysis.groups import Groups
from emojigraph.analysis.phrases import Phrase, Phrases
from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.network import TOPIC
from emojigraph.numeric import Flags, Floats, Ints
from emojigraph.numeric.dense import unit
from emojigraph.text.terms import Terms
from emojigraph.text.tokens import Kind

_MOST_POSTS = 6000
_LEAST_POSTS, _LEAST_SHARE = 4, 0.004  # of a theme
_CANDIDATES, _LONGEST_PHRASE, _PHRASES, _LONGEST_NAME = 40, 3, 3, 42
_LEAST_COVERAGE = 0.11  # the share of a theme's posts that have a phrase of its name, or a related one
_APT = 0.45  # that share, plus the best cosine of a phrase with the theme
_PHRASE_BONUS = 1.35
_WEAKEST = 0.25  # of the first phrase's score
_RELATED, _SYNONYM = 0.6, 0.8  # cosines


@dataclass(frozen=True)
class Themes:
    names: list[str]
    """One for each cluster."""
    clusters: Clusters | None = None

    @classmethod
    def of(cls, inputs: Inputs, groups: Groups, polarities: Ints, count: int | None = None) -> "Themes":
        """Copies count once. A cluster with few posts, or with no phrase that stands out, is no theme."""
        rows = groups.firsts[_has_words(inputs.terms)[groups.firsts]][:_MOST_POSTS]
        inputs = inputs.take(rows)
        if len(inputs) < 2 * _LEAST_POSTS:
            return cls([])
        assert inputs.encoded is not None
        clusters = Clusters.of(inputs.encoded, polarities[rows], count)
        members = clusters.nearest(inputs.encoded) == np.arange(len(clusters.centres))[:, None]
        phrases = Phrases.of(inputs.terms, pl.Series(inputs.texts), groups.take(rows).voices, _LONGEST_PHRASE)
        named: dict[str, int] = {}
        for i in np.argsort(-members.sum(1), kind="stable"):
            if members[i].sum() >= max(_LEAST_POSTS, _LEAST_SHARE * len(inputs)):
                named.setdefault(_name(phrases, members[i], unit(clusters.centres[i, TOPIC])), i)
        named.pop("", None)
        return cls(list(named), replace(clusters, centres=clusters.centres[list(named.values())]))

    def of_posts(self, inputs: Inputs) -> Ints:
        """Each post's place in `names`, or -1."""
        if self.clusters is None or inputs.encoded is None:
            return np.full(len(inputs), -1)
        return np.where(_has_words(inputs.terms), self.clusters.nearest(inputs.encoded), -1)


def _has_words(terms: Terms) -> Flags:
    return terms.counts @ (terms.kinds == Kind.WORD).astype(np.float32) > 0


def _name(phrases: Phrases, is_member: Flags, centre: Floats) -> str:
    """A phrase scores by its class-based TF-IDF, and by how near its meaning is to the cluster's."""
    inside = is_member.astype(np.float32) @ phrases.presence
    coverage, elsewhere = inside / is_member.sum(), (phrases.presence.sum(0) - inside + 1) / ((~is_member).sum() + 1)
    weights = coverage * np.log((coverage / elsewhere).clip(1, 30)) * (inside >= 2) * _clarities(phrases)
    columns, vectors = phrases.telling(np.argsort(-weights, kind="stable")[: min(_CANDIDATES, (weights > 0).sum())])
    if not len(columns):
        return ""
    scores = np.sqrt(weights[columns]) * (vectors @ centre).clip(0.01)
    chosen: dict[int, str] = {}
    for i in np.argsort(-scores, kind="stable")[: (scores >= _WEAKEST * scores.max()).sum()].tolist():
        i = _fullest(i, [phrases.phrases[column] for column in columns], inside[columns])
        own, written = phrases.phrases[columns[i]], phrases.written(columns[i])
        if any(_overlap(own, phrases.phrases[columns[j]]) or vectors[i] @ vectors[j] > _SYNONYM for j in chosen):
            continue
        if not chosen or len(", ".join([*chosen.values(), written])) <= _LONGEST_NAME:
            chosen[i] = written
        if len(chosen) == _PHRASES:
            break
    related = columns[(vectors @ vectors[list(chosen)].T).max(1) > _RELATED]
    covered = (phrases.presence[:, related].sum(1)[is_member] > 0).mean()
    is_apt = covered >= _LEAST_COVERAGE and covered + (vectors[list(chosen)] @ centre).max() >= _APT
    return ", ".join(chosen.values()) if is_apt else ""


def _clarities(phrases: Phrases) -> Floats:
    """Several words say more than one, and one Chinese character says little."""
    return np.array([_PHRASE_BONUS if len(one) > 1 else 1 if len(one[0]) > 1 else 0.3 for one in phrases.phrases])


def _fullest(place: int, candidates: list[Phrase], counts: Floats) -> int:
    """A longer phrase stands for a word that is mostly used in it, as "customer service" does for "service"."""
    words = set(candidates[place])
    longer = [i for i, other in enumerate(candidates) if words < set(other) and 2 * counts[i] > counts[place]]
    return max(longer, key=lambda i: len(candidates[i]), default=place)


def _overlap(one: Phrase, other: Phrase) -> bool:
    """Whether they share a word, or the stem of one."""
    pairs = ((a, b) for a in one for b in other if min(len(a.encode()), len(b.encode())) > 2)
    return any(a in b or b in a or a[:5] == b[:5] for a, b in pairs)
