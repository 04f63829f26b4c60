"""Fit the accurate preset: the three systems of the emoji prediction paper, and their vote."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from emojigraph.arrays import Floats, Ints
from emojigraph.features.encoded import Encoded
from emojigraph.models.accurate.encoders import Encoder, FrozenEncoder, TunedEncoder
from emojigraph.models.accurate.tuning import Tuner
from emojigraph.models.accurate.vote import Vote
from emojigraph.models.fitting import Choice, Examples, best_prior, calibrated, choose, fit, log_loss
from emojigraph.models.predictor import Predictor
from emojigraph.models.settings import Settings
from emojigraph.models.splits import folds
from emojigraph.pretraining import devices
from emojigraph.pretraining.backbone import Backbone, load_backbone, located
from emojigraph.pretraining.checkpoint import Checkpoint
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.pretraining.emoji_tokens import add_emoji_tokens
from emojigraph.progress import log

MEMBERS = ("features", "neural", "combined")

_DEV_ROWS = 2000  # or a tenth of the rows, if that is fewer
_LEAST_SHARE = 0.05


class AccurateLearner:
    """`fit` gives the model to be scored, and `extend` then teaches it every row."""

    def __init__(self, settings: Settings, vectors: Embeddings, choice: Choice, destination: Path | None) -> None:
        self._settings, self._vectors, self._destination = settings, vectors, destination
        # The vote weighs members that treat all classes alike, and applies the class weighting once, at the end.
        self._choices = dict.fromkeys(MEMBERS, replace(choice, prior=0.0))
        self._tuner: Tuner | None = None
        self.taught: Ints = np.zeros(0, np.int64)
        """The rows of `fit`'s examples that the transformer learned from; the others were its dev rows."""
        self.checkpoint = Checkpoint(None, "")

    def fit(self, examples: Examples) -> Vote:
        settings, parts = self._settings, max(10, len(examples) // _DEV_ROWS)
        everything = np.arange(len(examples))
        pairs = folds(examples.groups, examples.targets.argmax(1), parts, settings.seed)
        self.taught, kept_back = pairs[0] if pairs else (everything, everything)
        train, dev = examples.take(self.taught), examples.take(kept_back)
        encoder = self._encoder(train, dev)
        members = self._members(encoder, train, MEMBERS)
        inputs = replace(dev.inputs, encoded=encoder.encode(dev.inputs))
        scores = np.stack([member.scores(inputs, self._vectors) for member in members.values()], 2)
        targets = dev.targets * train.class_weights
        weights = _vote_weights(scores, targets)
        losses = ", ".join(f"{name} {calibrated(scores[..., i], targets)[0]:.3f}" for i, name in enumerate(MEMBERS))
        log.info("Dev loss: %s, vote %.3f", losses, log_loss(scores @ weights, targets))
        self._weights = {name: round(float(weight), 3) for name, weight in zip(MEMBERS, weights, strict=True) if weight}
        log.info("Vote: %s", ", ".join(f"{name} {weight:.2f}" for name, weight in self._weights.items()))
        self._prior = best_prior(scores @ weights, dev.targets, train.class_weights)
        self._fitted = self._vote(encoder, members, train)
        return self._fitted

    def extend(self, examples: Examples, new: Ints) -> Vote:
        """The vote's members fitted on all rows, of which the transformer has yet to see `new`."""
        encoder = self._fitted.encoder
        if encoder and self._tuner:
            self._tuner.absorb(examples.take(new))
            encoder = self._tuner.finished()
        return self._vote(encoder, self._members(encoder, examples, tuple(self._weights)), examples)

    def _encoder(self, train: Examples, dev: Examples) -> Encoder:
        settings, device = self._settings, devices.choose(self._settings.device)
        assert settings.backbone
        if settings.frozen:
            return FrozenEncoder(Backbone(settings.backbone, device))
        tokenizer, model = load_backbone(located(settings.backbone))
        first_emoji = len(tokenizer)
        if settings.emoji_tokens:
            add_emoji_tokens(tokenizer, model, self._vectors)
        encoder = TunedEncoder(tokenizer.backend_tokenizer, model.to(device), first_emoji)
        self._tuner = Tuner(encoder, train.targets.shape[1], settings.seed)
        self.checkpoint = self._tuner.fit(train, dev, self._destination)
        return self._tuner.finished()

    def _members(self, encoder: Encoder | None, examples: Examples, names: tuple[str, ...]) -> dict[str, Predictor]:
        blocks = {"features": self._settings.all_blocks, "combined": (*self._settings.all_blocks, "backbone_head")}
        if not self._tuner:
            blocks["neural"] = ("backbone_head",)
        if encoder and any("backbone_head" in blocks.get(name, ()) for name in names):
            examples = replace(examples, inputs=replace(examples.inputs, encoded=encoder.encode(examples.inputs)))
        if not self._tuner and names == MEMBERS:
            for name in ("neural", "combined"):
                self._choices[name] = replace(
                    choose(examples, self._vectors, blocks[name], self._settings.seed), prior=0.0
                )
        members = {}
        for name in names:
            if name in blocks:
                members[name] = fit(examples, self._vectors, blocks[name], self._choices[name])
            elif self._tuner:
                weight, bias = self._tuner.head()
                members[name] = Predictor(
                    {"encoded": Encoded()}, {"encoded": weight.astype(np.float16).astype(np.float32)}, bias
                )
        return members

    def _vote(self, encoder: Encoder | None, members: dict[str, Predictor], examples: Examples) -> Vote:
        bias = (-self._prior * np.log(examples.class_weights)).astype(np.float32)
        voters = {name: members[name] for name in self._weights}
        return Vote(None if list(voters) == ["features"] else encoder, voters, self._weights, bias)


def _vote_weights(scores: Floats, targets: Floats) -> Floats:
    """The weights, none negative, that give the least loss. scores: (rows, classes, members)."""
    start = np.full(scores.shape[2], 1 / scores.shape[2])
    found = minimize(
        lambda weights: log_loss(scores.astype(float) @ weights, targets), start, bounds=[(0, 4)] * len(start)
    ).x
    # A member with next to no say is not worth its time to predict.
    return found * (found >= _LEAST_SHARE * found.sum()) if found.sum() > 0.05 else start / 20
