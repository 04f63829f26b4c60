"""Start from a model and keep what it knows: learn only what the new labels add to its scores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from emojigraph.encoders.standard import StandardEncoder
from emojigraph.errors import InputError
from emojigraph.features.blocks import ENCODER_BLOCKS
from emojigraph.features.remembered import Remembered
from emojigraph.models.model import Model
from emojigraph.models.predictor import Linear, linear_scores
from emojigraph.models.scope import Scope
from emojigraph.models.vote import Vote
from emojigraph.numeric import Flags, Floats, Ints
from emojigraph.numeric.dense import as_saved, softmax
from emojigraph.progress import log
from emojigraph.training.examples import Examples
from emojigraph.training.fitting import Fit, row_losses
from emojigraph.training.learner import Fitted
from emojigraph.training.splits import folds

_PENALTIES = (120.0, 40.0, 12.0, 4.0, 1.3)
_USUAL_DECLINE = 1.5  # a model's odds of a mistake on new kinds of posts, over the odds that it gives itself
_LEAST_RIGHT = 0.2
_NEW_CLASS = -2.0  # the score at which a class that the model lacks starts
_MARGIN, _MOST_REMEMBERED = 1.0, 2000


def as_vote(start: Model, classes: int) -> Vote:
    """Its predictor, with room for more classes and more members."""
    vote = start.predictor
    if isinstance(vote, Linear):
        vote = Vote(None, {"features": vote}, {"features": 1.0}, np.zeros_like(vote.bias))
    if not isinstance(vote, Vote) or not isinstance(vote.encoder, StandardEncoder | None):
        raise InputError("--from cannot start from a model of --preset accurate. Train it again on all its rows.")
    more = (0, classes - len(start.classes))
    members = {
        name: Linear(one.blocks, {b: np.pad(w, ((0, 0), more)) for b, w in one.weights.items()}, np.pad(one.bias, more))
        for name, one in vote.members.items()
    }
    return replace(vote, members=members, bias=np.pad(vote.bias, more, constant_values=_NEW_CLASS))


class CorrectingLearner:
    def __init__(self, start: Model, blocks: Sequence[str], seed: int) -> None:
        self._start, self._blocks, self._seed = start, blocks, seed

    def fit(self, examples: Examples, is_final: bool = False) -> Fitted:
        vectors, classes = self._start.embeddings, len(examples.target.classes)
        vote, calibration = as_vote(self._start, classes), np.zeros(classes, np.float32)
        calibration[: len(self._start.calibration)] = self._start.calibration
        examples = replace(examples, inputs=vote.encoded(examples.inputs))
        blocks = (*self._blocks, *(ENCODER_BLOCKS if vote.encoder else ()))
        logits = vote.scores(examples.inputs, vectors) + calibration
        is_old = examples.targets[:, : len(self._start.classes)].sum(1) > 0
        offsets = _as_picked(logits, examples.targets, is_old)
        # Mistakes alone cannot show what a pattern would cost among the posts that the model gets right.
        is_telling = (examples.targets[np.arange(len(logits)), logits.argmax(1)] > 0)[is_old].mean() >= _LEAST_RIGHT
        if is_telling and (penalty := self._penalty(examples, blocks, offsets)):
            fitting = Fit(examples, vectors, blocks, offsets)
            weights, bias = fitting.solve(penalty)
            member = Linear(fitting.blocks, dict(zip(blocks, map(as_saved, weights), strict=True)), bias)
            # A new class is wanted in every language. Another idea of the old ones may be one language's own.
            vote = _with_member(vote, member, Scope.of(examples.inputs.terms) if is_old.all() else None)
        else:
            log.info("The labels prove no general pattern, so only these posts and their near copies will change")
        return Fitted(self._remembering(vote, examples), tuple(calibration.tolist()))

    def refit(self, examples: Examples, earlier: Ints) -> Fitted:
        return self.fit(examples)

    def _penalty(self, examples: Examples, blocks: Sequence[str], offsets: Floats) -> float | None:
        """The one that cross-validates best, if that clearly beats leaving the model as it is."""
        vectors, gains = self._start.embeddings, []
        for train, held in folds(examples.groups, examples.targets.argmax(1), 5, self._seed):
            fitting, unseen = Fit(examples.take(train), vectors, blocks, offsets[train]), examples.take(held)
            features = [block.transform(unseen.inputs, vectors) for block in fitting.blocks.values()]
            changed = [offsets[held] + linear_scores(features, *fitting.solve(penalty)) for penalty in _PENALTIES]
            gains.append([row_losses(offsets[held], unseen.targets) - row_losses(s, unseen.targets) for s in changed])
        if not gains:
            return None
        pooled = np.hstack(gains)
        clear = pooled.mean(1) - pooled.std(1) / np.sqrt(pooled.shape[1])
        return _PENALTIES[clear.argmax()] if clear.max() > 0 else None

    def _remembering(self, vote: Vote, examples: Examples) -> Vote:
        scores, is_true = vote.scores(examples.inputs, self._start.embeddings), examples.targets > 0
        shortfalls = (np.where(is_true, -np.inf, scores).max(1, keepdims=True) - scores).clip(0)
        wrong = np.flatnonzero(~is_true[np.arange(len(scores)), scores.argmax(1)])[-_MOST_REMEMBERED:]
        if not len(wrong):
            return vote
        block = Remembered.fit(examples.inputs.take(wrong), examples.targets[wrong], self._start.embeddings)[0]
        weights = as_saved(((shortfalls + _MARGIN) * is_true)[wrong])
        return _with_member(vote, Linear({"remembered": block}, {"remembered": weights}, np.zeros_like(vote.bias)))


def _as_picked(logits: Floats, targets: Floats, is_old: Flags) -> Floats:
    """What the logits say of rows that were picked as these seem to be: for being mistakes.

    This is the case-control correction. Without it, a file of mistakes would teach that the model is always wrong.
    """
    rows, said, chances = np.arange(len(logits)), logits.argmax(1), softmax(logits[is_old]).max(1)
    wrong = (targets[rows, said] == 0)[is_old].sum()
    found, expected = (wrong + 0.01) / (len(chances) - wrong + 0.01), (1.001 - chances).sum() / chances.sum()
    picked = logits.copy()
    picked[rows, said] -= np.log(max(found / expected / _USUAL_DECLINE, 1))
    return picked


def _with_member(vote: Vote, member: Linear, scope: Scope | None = None) -> Vote:
    name = f"correction_{len(vote.members)}"
    scopes = vote.scopes | ({name: scope} if scope else {})
    return replace(vote, members=vote.members | {name: member}, weights=vote.weights | {name: 1.0}, scopes=scopes)
