"""Fit the accurate preset: the emoji prediction paper's three systems and their vote, then any LightGBM ranker."""

from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.encoder import Encoder, named_encoder
from emojigraph.encoders.frozen import FrozenEncoder
from emojigraph.encoders.transformer import devices
from emojigraph.encoders.transformer.backbone import Backbone, identity, load_backbone, located
from emojigraph.encoders.transformer.emoji_tokens import add_emoji_tokens
from emojigraph.encoders.tuned import TunedEncoder
from emojigraph.execution import boosting
from emojigraph.features.backbone_head import BackboneHead, Encoded
from emojigraph.models.booster import Booster
from emojigraph.models.predictor import Linear
from emojigraph.models.vote import Vote
from emojigraph.numeric import Ints
from emojigraph.numeric.dense import as_saved
from emojigraph.pretraining.checkpoint import Checkpoint
from emojigraph.progress import log
from emojigraph.training.accurate.heads import fit_head
from emojigraph.training.accurate.trees import fit_booster, with_first_stage
from emojigraph.training.accurate.tuning import Tuner
from emojigraph.training.examples import Examples
from emojigraph.training.fitting import Choice, best_prior, calibrated, cross_validate, intercepts, log_loss
from emojigraph.training.learner import Fitted, LinearLearner
from emojigraph.training.mixing import vote_weights
from emojigraph.training.settings import Settings
from emojigraph.training.splits import folds

MEMBERS = ("features", "neural", "combined")

_DEV_ROWS = 2000  # or a tenth of the rows, if that is fewer
_TREE_ROWS = 6000  # or a fifth, where LightGBM is asked for: the dev rows are all that it learns from
_LOSSES = {None: "softmax", "pointwise": "pointwise", "pairwise": "pairwise", "lightgbm": "pairwise"}


class AccurateLearner:
    def __init__(self, settings: Settings, vectors: Embeddings, choice: Choice, destination: Path | None) -> None:
        self._settings, self._vectors, self._destination = settings, vectors, destination
        self._loss = _LOSSES[settings.ranker]
        # The vote weighs members that treat all classes alike, and applies the class weighting once, at the end.
        self._choices = dict.fromkeys(MEMBERS, replace(choice, prior=0.0))
        self._train_rows: Ints = np.zeros(0, np.int64)
        self._tuner: Tuner | None = None
        self._booster: Booster | None = None
        self.stages: dict[str, Vote] = {}
        """Each member as a model of its own, and the vote."""
        self.checkpoint = Checkpoint(None, "")

    def fit(self, examples: Examples, is_final: bool = False) -> Fitted:
        settings, everything = self._settings, np.arange(len(examples))
        if boosts := examples.target.ranked and settings.ranker in (None, "lightgbm"):
            boosting.check()
        least, most_rows = (5, _TREE_ROWS) if settings.ranker == "lightgbm" else (10, _DEV_ROWS)
        parts = max(least, len(examples) // most_rows)
        pairs = folds(examples.groups, examples.targets.argmax(1), parts, settings.seed)
        self._train_rows, dev_rows = pairs[0] if pairs else (everything, everything)
        self._encoder = self._tuned(examples.take(self._train_rows), examples.take(dev_rows))
        train, self._dev = self._encoded(examples.take(self._train_rows)), self._encoded(examples.take(dev_rows))
        names = ("neural",) if settings.ranker else MEMBERS
        for name in names if self._loss == "softmax" and not self._tuner else ():
            if name != "features":
                choice = cross_validate(train, self._vectors, self._blocks(name), settings.seed).choice
                self._choices[name] = replace(choice, prior=0.0)
        members = {name: self._member(name, train) for name in names}
        self.stages = {name: self._vote(members, *self._weighed({name: members[name]}, train), train) for name in names}
        self._weights, self._choice = self._weighed(members, train, logged=True)
        self.stages["vote"] = vote = self._vote(members, self._weights, self._choice, train)
        if boosts:
            booster, helps = fit_booster(vote, train, self._dev, self._vectors, settings.tune, settings.seed)
            self._booster = booster if helps or settings.ranker else None
            log.info("The ranking ends with %s", "LightGBM" if self._booster else "the vote: LightGBM added too little")
        if is_final:
            return self.refit(examples, everything)
        return Fitted(self._booster or _trimmed(vote), self._choice.calibration(train))

    def refit(self, examples: Examples, earlier: Ints) -> Fitted:
        needs_encoder = self._booster or list(self._weights) != ["features"]
        if needs_encoder and self._tuner:
            self._tuner.absorb(examples.take(np.setdiff1d(np.arange(len(examples)), earlier[self._train_rows])))
            self._encoder = self._tuner.finished()
        if self._booster or "combined" in self._weights or (needs_encoder and not self._tuner):
            examples = self._encoded(examples)
        members = {name: self._member(name, examples) for name in self._weights}
        vote = self._vote(members, self._weights, self._choice, examples)
        calibration = self._choice.calibration(examples)
        self.checkpoint.remove()
        if not self._booster:
            return Fitted(_trimmed(vote), calibration)
        return Fitted(with_first_stage(self._booster, vote, examples, self._vectors), calibration)

    def _tuned(self, train: Examples, dev: Examples) -> Encoder:
        settings, device = self._settings, devices.choose(self._settings.device)
        assert settings.backbone
        if encoder := named_encoder(settings.backbone, self._vectors):
            return encoder
        if settings.frozen:
            return FrozenEncoder(Backbone(settings.backbone, device))
        tokenizer, model = load_backbone(located(settings.backbone))
        # Vectors that are trained again may differ in their last bits, so they go by their recipe and their posts.
        vectors = self._vectors.record.get("recipe"), self._vectors.seen.tobytes()
        first_emoji, start = len(tokenizer), repr((identity("", model), settings.emoji_tokens, self._loss, vectors))
        if settings.emoji_tokens:
            add_emoji_tokens(tokenizer, model, self._vectors)
        encoder = TunedEncoder(tokenizer.backend_tokenizer, model.to(device), first_emoji)
        self._tuner = Tuner(encoder, train.targets.shape[1], self._loss, settings.seed)
        self.checkpoint = self._tuner.fit(train, dev, self._destination, start)
        return self._tuner.finished()

    def _encoded(self, examples: Examples) -> Examples:
        encoded = self._encoder.encode(examples.inputs)
        return replace(examples, inputs=replace(examples.inputs, encoded=encoded))

    def _blocks(self, name: str) -> tuple[str, ...]:
        return (
            *(() if name == "neural" else self._settings.all_blocks),
            *(() if name == "features" else ["backbone_head"]),
        )

    def _member(self, name: str, examples: Examples) -> Linear:
        if name == "neural" and self._tuner:
            weight, bias = self._tuner.head.linear()
            return Linear({"encoded": Encoded()}, {"encoded": weight}, bias)
        if self._loss == "softmax":
            learner = LinearLearner(self._vectors, self._blocks(name), choice=self._choices[name])
            return cast(Linear, learner.fit(examples).predictor)
        block, (centred, spread) = BackboneHead.fit(examples.inputs, examples.targets, self._vectors)
        dev = block.transform(self._dev.inputs, self._vectors)[0] @ spread, self._dev.targets
        weight, bias = fit_head((centred @ spread, examples.targets), dev, self._loss, self._settings.seed)
        weight = as_saved(spread @ weight)
        return Linear({"backbone_head": block}, {"backbone_head": weight}, bias)

    def _weighed(
        self, members: dict[str, Linear], train: Examples, logged: bool = False
    ) -> tuple[dict[str, float], Choice]:
        """The weights of the members that get a say, and the class weighting and calibration, all from the dev rows."""
        dev = self._dev
        scores = np.stack([member.scores(dev.inputs, self._vectors) for member in members.values()], 2)
        targets = dev.targets * train.class_weights
        found = vote_weights(scores, targets)
        weights = {name: round(float(weight), 3) for name, weight in zip(members, found, strict=True) if weight}
        if logged:
            losses = ", ".join(f"{name} {calibrated(scores[..., i], targets)[0]:.3f}" for i, name in enumerate(members))
            log.info("Dev loss: %s, vote %.3f", losses, log_loss(scores @ found, targets))
            log.info("Vote: %s", ", ".join(f"{name} {weight / found.sum():.0%}" for name, weight in weights.items()))
        prior = best_prior(scores @ found, dev.targets, train.class_weights)
        return weights, Choice(prior=prior, intercepts=intercepts(scores @ found, dev.targets, train))

    def _vote(self, members: dict[str, Linear], weights: dict[str, float], choice: Choice, examples: Examples) -> Vote:
        return Vote(self._encoder, {name: members[name] for name in weights}, weights, choice.biases(examples)[0])


def _trimmed(vote: Vote) -> Vote:
    return replace(vote, encoder=None) if list(vote.members) == ["features"] else vote
