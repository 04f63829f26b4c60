"""The GIF paper's second stage: LightGBM over the first stage's scores and vectors, distances and statistics."""

from dataclasses import dataclass, replace
from typing import Any

import lightgbm
import numpy as np
from scipy.special import log_softmax

from emojigraph.arrays import Floats
from emojigraph.features.block import Inputs
from emojigraph.features.correlation import Correlation
from emojigraph.features.style import Style
from emojigraph.models.accurate.distances import Distances
from emojigraph.models.accurate.trees import boosted, grow, precisions
from emojigraph.models.accurate.vote import Vote
from emojigraph.models.fitting import Examples, calibrated
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.progress import log
from emojigraph.storage.folder import State, pack_strings, unpack_strings

_AXES = 16
_PAIRS = 200_000  # of a post and a category, worked out at once


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the trees are told of a post and a category. It is taught on the first stage's training rows."""

    first: Vote
    distances: Distances
    keywords: Correlation
    axes: Floats
    """The main axes of the first stage's vectors, since trees make little of hundreds of dense numbers."""
    shares: Floats

    @classmethod
    def taught(
        cls, first: Vote, distances: Distances, examples: Examples, vectors: Embeddings, axes: Floats | None = None
    ) -> "Evidence":
        inputs = examples.inputs
        assert first.encoder and inputs.encoded is not None
        if axes is None:
            axes = np.linalg.eigh(np.cov(inputs.encoded.T))[1][:, -_AXES:].astype(np.float32)
        distances = distances.taught(inputs, examples.targets, vectors, first.encoder)
        keywords = Correlation.fit(inputs, examples.targets, vectors)[0]
        return cls(first, distances, keywords, axes, (examples.targets > 0).mean(0, dtype=np.float32))

    def features(self, inputs: Inputs, vectors: Embeddings) -> Floats:
        """(posts, classes, features), with the first stage's score first."""
        inputs = self.first.encoded(inputs, vectors)
        assert self.first.encoder and inputs.encoded is not None
        scores = log_softmax(self.first.scores(inputs, vectors), 1)
        by_pair = [scores, scores - scores.max(1, keepdims=True), (-scores).argsort(1).argsort(1)]
        by_pair += [log_softmax(member.scores(inputs, vectors), 1) for member in self.first.members.values()]
        by_pair += [self.keywords.transform(inputs, vectors)[0], self.shares, np.arange(len(self.shares))]
        by_post = np.hstack([inputs.encoded @ self.axes, Style.measure(inputs)])
        parts = [
            np.stack(np.broadcast_arrays(*by_pair), 2),
            self.distances.measure(inputs, vectors, self.first.encoder),
            by_post[:, None].repeat(len(self.shares), 1),
        ]
        return np.concatenate(parts, 2, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Booster:
    evidence: Evidence
    trees: lightgbm.Booster
    settings: dict[str, Any]
    """The trees' settings, and the `sharpness` that makes probabilities of their scores."""

    @classmethod
    def fit(
        cls, first: Vote, train: Examples, dev: Examples, vectors: Embeddings, trials: int, seed: int
    ) -> tuple["Booster", bool]:
        """The booster, and whether it beats the first stage by more than a standard error.

        The trees learn from the dev rows alone, so every feature that was fitted on labels is out of fold.
        """
        evidence = Evidence.taught(first, Distances.untaught(train.inputs, vectors, seed), train, vectors)
        features = evidence.features(dev.inputs, vectors)
        trees, settings, scores = grow(features, dev, trials, seed)
        before, after = precisions(dev.targets, features[..., 0]), precisions(dev.targets, scores)
        log.info("Dev MAP: first stage %.3f, with LightGBM %.3f", before.mean(), after.mean())
        helps = bool((after - before).mean() > (after - before).std() / len(dev) ** 0.5)
        return cls(evidence, trees, settings | {"sharpness": calibrated(scores, dev.targets)[1]}), helps

    def over(self, first: Vote, examples: Examples, vectors: Embeddings) -> "Booster":
        """The same trees, over a first stage that has since learned from more rows."""
        old = self.evidence
        return replace(self, evidence=Evidence.taught(first, old.distances, examples, vectors, old.axes))

    def scores(self, inputs: Inputs, vectors: Embeddings) -> Floats:
        classes = len(self.evidence.shares)
        if not len(inputs):
            return np.zeros((0, classes), np.float32)
        inputs = self.evidence.first.encoded(inputs, vectors)
        parts = np.array_split(np.arange(len(inputs)), len(inputs) * classes // _PAIRS + 1)
        scores = [boosted(self.trees, self.evidence.features(inputs.take(rows), vectors)) for rows in parts]
        return self.settings["sharpness"] * np.vstack(scores)

    def state(self) -> State:
        evidence = self.evidence
        arrays = {
            "trees": pack_strings([self.trees.model_to_string()]),
            "axes": evidence.axes,
            "shares": evidence.shares,
        }
        state = State({"lightgbm": self.settings}, arrays)
        for name in ("first", "distances", "keywords"):
            state = state.with_part(name, getattr(evidence, name).state())
        return state

    @classmethod
    def restore(cls, state: State, device: str | None) -> "Booster":
        evidence = Evidence(
            Vote.restore(state.part("first"), device),
            Distances.restore(state.part("distances")),
            Correlation.restore(state.part("keywords")),
            state.arrays["axes"],
            state.arrays["shares"],
        )
        return cls(
            evidence, lightgbm.Booster(model_str=unpack_strings(state.arrays["trees"])[0]), state.settings["lightgbm"]
        )
