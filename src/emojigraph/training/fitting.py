"""Fit a predictor, and choose its regularisation and class weighting on held-out training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from emojigraph.analysis.metrics import label_scores
from emojigraph.encoders.embeddings import Embeddings
from emojigraph.features.block import folded
from emojigraph.features.blocks import BLOCKS
from emojigraph.features.emoji_head import EmojiHead
from emojigraph.features.encoded import Topic
from emojigraph.models.predictor import linear_scores
from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.dense import softmax
from emojigraph.training.examples import Examples
from emojigraph.training.logistic import Problem
from emojigraph.training.splits import folds

_PENALTIES: tuple[float, ...] = (12.0, 4.0, 1.3, 0.4, 0.13)
_INVERSE_TEMPERATURES = np.geomspace(0.25, 16, 25)
_PRIORS = np.linspace(0, 1, 11)
_LEAST_SHIFT = 0.25  # logits
_FOLDS = 5
_USUAL_ROWS = 200
_TELLING_ROWS = 500
_MOST_ROWS = 80_000  # that a fold learns from
_ENOUGH_ROWS, _ENOUGH_UNITS = 6000, 300  # held out; more would not change the choice


@dataclass(frozen=True)
class Choice:
    penalty: float = 4.0
    inverse_temperature: float = 2.0
    """Multiplies the scores, so that probabilities mean what they say."""
    prior: float = 0.25
    """The class weighting of the label: at 0 all classes count alike, and at 1 each counts by its number of rows."""
    intercepts: tuple[float, ...] = ()
    """What held-out scores need, beyond undoing the class weights, for each mean probability to be the class's rate."""

    def biases(self, examples: Examples) -> tuple[Floats, Floats]:
        """What class-weighted scores gain to decide the label, and what those then gain to give the probabilities."""
        for_labels, for_probabilities = (-share * np.log(examples.class_weights) for share in (self.prior, 1))
        if len(self.intercepts) == len(for_labels):
            for_probabilities = for_probabilities + self.intercepts
        # A label that is not the likeliest class surprises people, and so must be worth it.
        if examples.target.ranked or np.ptp(for_probabilities - for_labels) < _LEAST_SHIFT:
            for_labels = for_probabilities
        return for_labels.astype(np.float32), (for_probabilities - for_labels).astype(np.float32)

    def calibration(self, examples: Examples) -> tuple[float, ...]:
        return tuple(self.biases(examples)[1].tolist())


class Fit:
    """The features of some training rows, and the weights last fitted to them."""

    def __init__(
        self, examples: Examples, vectors: Embeddings, blocks: Sequence[str], offsets: Floats | None = None
    ) -> None:
        """`offsets` are scores to build on, which already weigh the classes."""
        fitted = {name: BLOCKS[name].fit(examples.inputs, examples.soft_targets, vectors) for name in blocks}
        self.blocks = {name: block for name, (block, _) in fitted.items()}
        self._factors = {name: factors for name, (_, factors) in fitted.items()}
        self._problem = Problem(list(self._factors.values()))
        self._targets = examples.weighted if offsets is None else examples.soft_targets
        self._weights: Floats | None = None
        # The vectors already know which words go with an emoji, so the fit only has to learn what they miss.
        self._known: dict[str, Floats] = {}
        if offsets is None and examples.target.task == "emoji":
            heads = {name: block for name, block in self.blocks.items() if isinstance(block, EmojiHead | Topic)}
            self._known = {name: head.affinities(examples.target.classes, vectors) for name, head in heads.items()}
        known = [self._factors[name][0] @ weights for name, weights in self._known.items()]
        self._offsets = np.sum(known, 0) if known else offsets

    def solve(self, penalty: float) -> tuple[list[Floats], Floats]:
        """Each block's weights, and the bias."""
        self._weights = self._problem.fit(self._targets, penalty, self._weights, self._offsets)
        *weights, bias = np.split(self._weights, np.cumsum(self._problem.widths))
        parts = zip(self._factors.items(), weights, strict=True)
        return [folded(factors, part) + self._known.get(name, 0) for (name, factors), part in parts], bias[0]


class Validated(NamedTuple):
    choice: Choice
    rows: Ints
    scores: Floats
    """Those of the rows while they were held out, at the chosen penalty and temperature."""


def cross_validate(examples: Examples, vectors: Embeddings, blocks: Sequence[str], seed: int) -> Validated:
    """The penalty and the temperature go by likelihood, which is steadier than F1, and the prior by F1."""
    weights, penalties = examples.class_weights, _PENALTIES
    paths: list[list[Floats]] = []
    held_rows = np.zeros(0, np.int64)
    for train, held in folds(examples.groups, examples.targets.argmax(1), _FOLDS, seed):
        train = np.sort(np.random.default_rng(seed).permutation(train)[:_MOST_ROWS])
        may_stop = not paths and len(held) >= _TELLING_ROWS
        paths.append(_path(examples.take(train), examples.take(held), vectors, blocks, penalties, may_stop))
        penalties, held_rows = penalties[: len(paths[0])], np.append(held_rows, held)
        if len(held_rows) >= _ENOUGH_ROWS and len(np.unique(examples.groups.units[held_rows])) >= _ENOUGH_UNITS:
            break
    if not paths:
        return Validated(Choice(), held_rows, examples.targets[held_rows])
    targets, pooled = examples.targets[held_rows], [np.vstack(scores) for scores in zip(*paths, strict=True)]
    # A hundred rows make a noisy choice, so it leans towards what usually works. With thousands, that fades away.
    usual, rows = Choice(), len(held_rows)
    fits = [calibrated(scores, targets * weights) for scores in pooled]
    distances = abs(np.log(np.array(penalties) / usual.penalty)) / rows
    best = int(np.argmin(np.array([loss for loss, _ in fits]) + distances))
    inverse_temperature, scores = fits[best][1], fits[best][1] * pooled[best]
    choice = decided(Choice(penalties[best], round(inverse_temperature, 3)), scores, targets, examples)
    return Validated(choice, held_rows, scores)


def decided(choice: Choice, scores: Floats, targets: Floats, train: Examples) -> Choice:
    """With the class weighting and the calibration that some held-out rows' scores call for."""
    usual, rows = Choice(), len(scores)
    leaning = usual.prior * min(choice.inverse_temperature / usual.inverse_temperature, 1)
    prior = (rows * best_prior(scores, targets, train.class_weights) + _USUAL_ROWS * leaning) / (rows + _USUAL_ROWS)
    return replace(choice, prior=round(float(prior), 3), intercepts=intercepts(scores, targets, train))


def intercepts(scores: Floats, targets: Floats, train: Examples) -> tuple[float, ...]:
    """`Choice.intercepts` for some held-out rows, by iterative scaling. A row at the training rates steadies it."""
    rates = (targets.sum(0) + train.targets.mean(0) + 1e-4) / (len(targets) + 1)
    logits, found = scores - np.log(train.class_weights), np.zeros(len(rates))
    for _ in range(200):
        found += (step := np.log(rates / (softmax(logits + found).mean(0) + 1e-9)))
        if np.ptp(step) < 1e-3:
            break
    return tuple((found - found.mean()).round(3).tolist())


def best_prior(scores: Floats, targets: Floats, class_weights: Floats) -> float:
    return round(float(max(_PRIORS, key=lambda prior: _smooth_f1(scores - prior * np.log(class_weights), targets))), 3)


def _path(
    train: Examples,
    held: Examples,
    vectors: Embeddings,
    blocks: Sequence[str],
    penalties: Sequence[float],
    may_stop: bool,
) -> list[Floats]:
    """Held-out scores at each penalty, each fit starting from the one before. It may stop once they get worse."""
    fitting = Fit(train, vectors, blocks)
    features = [block.transform(held.inputs, vectors) for block in fitting.blocks.values()]
    path, losses = [], []
    for penalty in penalties:
        path.append(linear_scores(features, *fitting.solve(penalty)))
        losses.append(calibrated(path[-1], held.targets * train.class_weights)[0])
        if may_stop and losses[-1] > min(losses):
            break
    return path


def calibrated(scores: Floats, targets: Floats) -> tuple[float, float]:
    """The least log loss that any inverse temperature gives, and that inverse temperature."""
    return min(
        (log_loss(inverse_temperature * scores, targets), float(inverse_temperature))
        for inverse_temperature in _INVERSE_TEMPERATURES
    )


def log_loss(scores: Floats, targets: Floats) -> float:
    return float(row_losses(scores, targets).mean())


def row_losses(scores: Floats, targets: Floats) -> Floats:
    # As in Platt's scaling, a few rows cannot prove certainty: one row's worth of doubt is spread over all.
    doubt = 1 / (len(targets) + 2)
    softened = (1 - doubt) * targets + doubt * targets.mean(1, keepdims=True)
    return -(softened * np.log(softmax(scores) + 1e-30)).sum(1)


def _smooth_f1(scores: Floats, targets: Floats) -> float:
    """The mean of weighted and macro F1, with near ties shared, so that no single row decides."""
    picks = softmax(8 * scores)
    metrics = label_scores(np.concatenate([(picks * targets).sum(0), targets.sum(0), picks.sum(0)]))
    return float(metrics["weighted_f1"] + metrics["macro_f1"]) / 2
