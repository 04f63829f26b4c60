"""Fit the accurate preset: the emoji prediction paper's three systems and their vote, then any LightGBM ranker."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy.optimize import minimize

from emojigraph.arrays import Floats, Ints, as_saved
from emojigraph.errors import require
from emojigraph.features.backbone_head import BackboneHead
from emojigraph.features.encoded import Encoded
from emojigraph.models.accurate.encoders import BuiltInEncoder, Encoder, FrozenEncoder, TunedEncoder
from emojigraph.models.accurate.heads import fit_head
from emojigraph.models.accurate.tuning import Tuner
from emojigraph.models.accurate.vote import Vote
from emojigraph.models.fitting import Choice, Examples, best_prior, calibrated, choose, fit, intercepts, log_loss
from emojigraph.models.predictor import Predictor, Scorer
from emojigraph.models.settings import BUILT_IN, Settings
from emojigraph.models.splits import folds
from emojigraph.pretraining import devices
from emojigraph.pretraining.backbone import Backbone, load_backbone, located
from emojigraph.pretraining.checkpoint import Checkpoint
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.pretraining.emoji_tokens import add_emoji_tokens
from emojigraph.progress import log

if TYPE_CHECKING:
    from emojigraph.models.accurate.booster import Booster

MEMBERS = ("features", "neural", "combined")

_DEV_ROWS = 2000  # or a tenth of the rows, if that is fewer
_TREE_ROWS = 6000  # or a fifth, where LightGBM is asked for: the dev rows are all that it learns from
_LOSSES = {None: "softmax", "pointwise": "pointwise", "pairwise": "pairwise", "lightgbm": "pairwise"}
_LEAST_SHARE = 0.05


class AccurateLearner:
    """`fit` gives the model to be scored, and `extend` then teaches it every row."""

    def __init__(self, settings: Settings, vectors: Embeddings, choice: Choice, destination: Path | None) -> None:
        self._settings, self._vectors, self._destination = settings, vectors, destination
        self._loss = _LOSSES[settings.ranker]
        # The vote weighs members that treat all classes alike, and applies the class weighting once, at the end.
        self._choices = dict.fromkeys(MEMBERS, replace(choice, prior=0.0))
        self._tuner: Tuner | None = None
        self._booster: Booster | None = None
        self.taught: Ints = np.zeros(0, np.int64)
        """The rows of `fit`'s examples that the members learned from; the others were their dev rows."""
        self.stages: dict[str, Vote] = {}
        """Each member as a model of its own, and the vote."""
        self.checkpoint = Checkpoint(None, "")

    def fit(self, examples: Examples) -> Scorer:
        settings, everything = self._settings, np.arange(len(examples))
        if boosts := examples.ranked and settings.ranker in (None, "lightgbm"):
            require("boosting")
        parts = (
            max(5, len(examples) // _TREE_ROWS)
            if settings.ranker == "lightgbm"
            else max(10, len(examples) // _DEV_ROWS)
        )
        pairs = folds(examples.groups, examples.targets.argmax(1), parts, settings.seed)
        self.taught, kept_back = pairs[0] if pairs else (everything, everything)
        self._encoder = self._tuned(examples.take(self.taught), examples.take(kept_back))
        train, self._dev = self._encoded(examples.take(self.taught)), self._encoded(examples.take(kept_back))
        names = ("neural",) if settings.ranker else MEMBERS
        for name in names if self._loss == "softmax" and not self._tuner else ():
            if name != "features":
                self._choices[name] = replace(
                    choose(train, self._vectors, self._blocks(name), settings.seed), prior=0.0
                )
        members = {name: self._member(name, train) for name in names}
        self.stages = {name: self._vote(members, *self._weighed({name: members[name]}, train), train) for name in names}
        self._weights, self.choice = self._weighed(members, train, tell=True)
        self.stages["vote"] = vote = self._vote(members, self._weights, self.choice, train)
        if boosts:
            from emojigraph.models.accurate.booster import Booster

            booster, helps = Booster.fit(vote, train, self._dev, self._vectors, settings.tune, settings.seed)
            self._booster = booster if helps or settings.ranker else None
            log.info("The ranking ends with %s", "LightGBM" if self._booster else "the vote: LightGBM added too little")
        return self._booster or _trimmed(vote)

    def extend(self, examples: Examples, new: Ints) -> Scorer:
        """The same stages fitted on all rows, of which the transformer has yet to see `new`."""
        needs_encoder = self._booster or list(self._weights) != ["features"]
        if needs_encoder and self._tuner:
            self._tuner.absorb(examples.take(new))
            self._encoder = self._tuner.finished()
        if self._booster or "combined" in self._weights or (needs_encoder and not self._tuner):
            examples = self._encoded(examples)
        members = {name: self._member(name, examples) for name in self._weights}
        vote = self._vote(members, self._weights, self.choice, examples)
        return self._booster.over(vote, examples, self._vectors) if self._booster else _trimmed(vote)

    def _tuned(self, train: Examples, dev: Examples) -> Encoder:
        settings, device = self._settings, devices.choose(self._settings.device)
        assert settings.backbone
        if settings.backbone == BUILT_IN:
            return BuiltInEncoder()
        if settings.frozen:
            return FrozenEncoder(Backbone(settings.backbone, device))
        tokenizer, model = load_backbone(located(settings.backbone))
        first_emoji = len(tokenizer)
        if settings.emoji_tokens:
            add_emoji_tokens(tokenizer, model, self._vectors)
        encoder = TunedEncoder(tokenizer.backend_tokenizer, model.to(device), first_emoji)
        self._tuner = Tuner(encoder, train.targets.shape[1], self._loss, settings.seed)
        self.checkpoint = self._tuner.fit(train, dev, self._destination)
        return self._tuner.finished()

    def _encoded(self, examples: Examples) -> Examples:
        encoded = self._encoder.encode(examples.inputs, self._vectors)
        return replace(examples, inputs=replace(examples.inputs, encoded=encoded))

    def _blocks(self, name: str) -> tuple[str, ...]:
        return (
            *(() if name == "neural" else self._settings.all_blocks),
            *(() if name == "features" else ["backbone_head"]),
        )

    def _member(self, name: str, examples: Examples) -> Predictor:
        if name == "neural" and self._tuner:
            weight, bias = self._tuner.head.linear()
            return Predictor({"encoded": Encoded()}, {"encoded": weight}, bias)
        if self._loss == "softmax":
            return fit(examples, self._vectors, self._blocks(name), self._choices[name])
        block, (centred, spread) = BackboneHead.fit(examples.inputs, examples.targets, self._vectors)
        dev = block.transform(self._dev.inputs, self._vectors)[0] @ spread, self._dev.targets
        weight, bias = fit_head((centred @ spread, examples.targets), dev, self._loss, self._settings.seed)
        weight = as_saved(spread @ weight)
        return Predictor({"backbone_head": block}, {"backbone_head": weight}, bias)

    def _weighed(
        self, members: dict[str, Predictor], train: Examples, tell: bool = False
    ) -> tuple[dict[str, float], Choice]:
        """The weights of the members that get a say, and the class weighting and calibration, all from the dev rows."""
        dev = self._dev
        scores = np.stack([member.scores(dev.inputs, self._vectors) for member in members.values()], 2)
        targets = dev.targets * train.class_weights
        found = _vote_weights(scores, targets)
        weights = {name: round(float(weight), 3) for name, weight in zip(members, found, strict=True) if weight}
        if tell:
            losses = ", ".join(f"{name} {calibrated(scores[..., i], targets)[0]:.3f}" for i, name in enumerate(members))
            log.info("Dev loss: %s, vote %.3f", losses, log_loss(scores @ found, targets))
            log.info("Vote: %s", ", ".join(f"{name} {weight / found.sum():.0%}" for name, weight in weights.items()))
        prior = best_prior(scores @ found, dev.targets, train.class_weights)
        return weights, Choice(prior=prior, intercepts=intercepts(scores @ found, dev.targets, train))

    def _vote(
        self, members: dict[str, Predictor], weights: dict[str, float], choice: Choice, examples: Examples
    ) -> Vote:
        return Vote(self._encoder, {name: members[name] for name in weights}, weights, choice.biases(examples)[0])


def _trimmed(vote: Vote) -> Vote:
    return replace(vote, encoder=None) if list(vote.members) == ["features"] else vote


def _vote_weights(scores: Floats, targets: Floats) -> Floats:
    """The weights, none negative, that give the least loss. scores: (rows, classes, members)."""
    start = np.full(scores.shape[2], 1 / scores.shape[2])
    found = minimize(
        lambda weights: log_loss(scores.astype(float) @ weights, targets), start, bounds=[(0, 4)] * len(start)
    ).x
    # A member with next to no say is not worth its time to predict.
    return found * (found >= _LEAST_SHARE * found.sum()) if found.sum() > 0.05 else start / 20
