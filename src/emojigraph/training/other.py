"""A class for the posts that fit none of a user's categories, found among the unlabelled ones."""

import re

import numpy as np
import polars as pl

from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.network import TOPIC
from emojigraph.encoders.standard import shipped_encoder
from emojigraph.models.target import Target
from emojigraph.numeric import Flags, Floats, Ints
from emojigraph.numeric.dense import unit
from emojigraph.tables.roles.names import words_in
from emojigraph.text.lexicon import data_lines

OTHER = "other"
_FEW_EXAMPLES = 30  # of a class, on average
_SAMPLE, _LEAST_CORPUS = 1500, 50
# The chance that an example lies nearer to its class than a post of the corpus does to any: over all the classes, and
# over the looser half of them, which could take the odd posts.
_CLEAR, _CLEAR_IF_LOOSE = 0.6, 0.53
_KEPT, _MOST = 0.7, 300  # the share of the corpus that may stand for it, from the farthest; posts
_INSIDERS = 5  # posts of the corpus that join each class
_DENIAL = re.compile("(not an?|not|non|no|un|nicht|keine?|pas|não|非|不是|不|无) ?")


def outsiders(target: Target, examples: Inputs, labels: pl.Series, corpus: Inputs, seed: int) -> tuple[Ints, pl.Series]:
    """Rows of the corpus and their labels, most of them `OTHER`; or none, if the categories seem to cover it.

    If they cover it, its posts lie as near to the examples as each example does to the others.
    """
    distinct = np.unique(corpus.terms.fingerprints(), return_index=True)[1]
    rows = np.random.default_rng(seed).permutation(distinct[~corpus.terms.is_blank[distinct]])[:_SAMPLE]
    is_few = len(examples) <= _FEW_EXAMPLES * len(target.classes)
    if not is_few or len(rows) < _LEAST_CORPUS or _cover_every_post(target.classes):
        return rows[:0], labels.clear()
    posts, known = (shipped_encoder().encode(part)[:, TOPIC] for part in (corpus.take(rows), examples))
    posts, known = unit(posts - posts.mean(0)), unit(known - posts.mean(0))
    members = target.truth(labels)[0]
    by_class = _nearness(posts @ known.T, members)
    near, own = by_class.max(1), _nearness(known @ known.T, members, ~np.eye(len(known), dtype=bool)).max(1)
    nearer = np.sort((own[:, None] > near).mean(1) @ members / members.sum(0).clip(1))[(members.sum(0) == 0).sum() :]
    if nearer.mean() < _CLEAR or nearer[: (len(nearer) + 1) // 2].mean() < _CLEAR_IF_LOOSE:
        return rows[:0], labels.clear()
    outside = np.flatnonzero(near < min(_otsu(near), np.quantile(near, _KEPT)))[:_MOST]
    # Typed examples have a style of their own. With no post of the corpus among them, the model would learn that.
    nearest = np.argsort(-near, kind="stable")[: int((near > _otsu(near)).sum())]
    inside = [nearest[by_class[nearest].argmax(1) == column][:_INSIDERS] for column in range(len(target.classes))]
    names = np.repeat([*target.classes, OTHER], [*map(len, inside), len(outside)])
    return rows[np.concatenate([*inside, outside])], pl.Series(names)


def _nearness(cosines: Floats, members: Flags, counted: Flags | bool = True) -> Floats:
    """(rows, classes): each row's mean cosine with the examples of each class."""
    weights = np.broadcast_to(counted, cosines.shape).astype(np.float32)
    return (cosines * weights) @ members / (weights @ members).clip(1)


def _otsu(values: Floats) -> float:
    """Otsu's threshold: the one that best parts the values into a low group and a high one."""
    ordered, below = np.sort(values), np.arange(1, len(values))
    between = (ordered - values.mean()).cumsum()[:-1] ** 2 / (below * (len(values) - below))
    return float(ordered[between.argmax() :][:2].mean())


def _cover_every_post(classes: tuple[str, ...]) -> bool:
    """By their names: one is a catch-all or a point on a scale, or denies another."""
    names = [" ".join(words_in(name)) for name in classes]
    denied = {_DENIAL.sub("", name) for name in names if _DENIAL.match(name)}
    is_catch_all = any(name.startswith(OTHER) or name in data_lines("catch_alls.txt") for name in names)
    return is_catch_all or bool(denied & set(names)) or not any(map(str.isalpha, "".join(names)))
