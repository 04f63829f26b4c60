"""Fit the standard preset: the n-gram model and a model on the shipped encoder's vectors, in the mix that does best."""

from dataclasses import replace

import numpy as np

from emojigraph.encoders.standard import StandardEncoder
from emojigraph.features.blocks import ENCODER_BLOCKS
from emojigraph.models.vote import Vote
from emojigraph.numeric import Floats, Ints
from emojigraph.progress import log
from emojigraph.text.batches import as_series
from emojigraph.training.examples import Examples
from emojigraph.training.fitting import Choice, decided, log_loss
from emojigraph.training.learner import Fitted, LinearLearner
from emojigraph.training.mixing import vote_weights

_USUAL_MIX, _PULL = np.array([0.35, 0.75]), 20.0
_TRIAL_BYTES, _TRIAL_ROWS = 250_000, 600  # a trial takes both at least
_TELLING_ROWS = 400
_LEAST_GAIN = 0.01  # of the loss; less is within noise, and not worth the encoder's time


class StandardLearner:
    def __init__(self, features: LinearLearner, encoder: StandardEncoder) -> None:
        self._features, self._encoder = features, encoder
        self._neural = LinearLearner(features.vectors, tuple(ENCODER_BLOCKS), features.seed)
        self._weights: dict[str, float] = {}
        """Empty if the encoder is left out."""

    def fit(self, examples: Examples, is_final: bool = False) -> Fitted:
        _, rows, scores = self._features.validate(examples)
        if self._fails_trial(examples.take(rows), scores):
            return self._without_encoder(examples)
        examples = self._encoded(examples)
        self._vectors, both = examples.inputs.encoded, np.stack([scores, self._neural.validate(examples).scores], 2)
        targets = examples.targets[rows]
        weights = vote_weights(both, targets * examples.class_weights, _USUAL_MIX, _PULL) if len(rows) else _USUAL_MIX
        if len(rows) >= _TELLING_ROWS and not _gains(both, weights, targets * examples.class_weights):
            return self._without_encoder(examples)
        log.info("Mix: n-grams %.0f%%, encoder %.0f%%", *(100 * weights / weights.sum()))
        self._weights = {name: round(float(w), 3) for name, w in zip(("features", "neural"), weights, strict=True) if w}
        self._choice = decided(Choice(), both @ weights, targets, examples) if len(rows) else Choice()
        return self._fitted(examples)

    def refit(self, examples: Examples, earlier: Ints) -> Fitted:
        if not self._weights:
            return self._features.fit(examples)
        assert self._vectors is not None
        new = np.setdiff1d(np.arange(len(examples)), earlier)
        vectors = np.empty((len(examples), self._vectors.shape[1]), np.float32)
        vectors[earlier], vectors[new] = self._vectors, self._encoder.encode(examples.inputs.take(new))
        return self._fitted(replace(examples, inputs=replace(examples.inputs, encoded=vectors)))

    def _fails_trial(self, examples: Examples, scores: Floats) -> bool:
        """Where encoding every post would take long, a sample first shows whether the encoder adds anything."""
        assert examples.inputs.texts is not None
        order = np.random.default_rng(self._features.seed).permutation(len(examples))
        sizes = as_series(list(examples.inputs.texts)).str.len_bytes().to_numpy()[order]
        sample = np.sort(order[: max(int(sizes.cumsum().searchsorted(_TRIAL_BYTES)), _TRIAL_ROWS)])
        if len(sample) > len(examples) / 2:
            return False
        examples = self._encoded(examples.take(sample))
        _, rows, own = replace(self._neural).validate(examples)
        both, targets = np.stack([scores[sample[rows]], own], 2), (examples.targets * examples.class_weights)[rows]
        return len(rows) > 0 and not _gains(both, vote_weights(both, targets), targets)

    def _without_encoder(self, examples: Examples) -> Fitted:
        log.info("The encoder added nothing on these posts, so it is left out, and the model is as quick as a fast one")
        return self._features.fit(examples)

    def _encoded(self, examples: Examples) -> Examples:
        return replace(examples, inputs=replace(examples.inputs, encoded=self._encoder.encode(examples.inputs)))

    def _fitted(self, examples: Examples) -> Fitted:
        """The members treat all classes alike, and the class weighting is applied once, to their mix."""
        learners = {"features": self._features, "neural": self._neural}
        members = {name: learners[name].even(examples) for name in self._weights}
        bias, calibration = self._choice.biases(examples)
        return Fitted(Vote(self._encoder, members, self._weights, bias), tuple(calibration.tolist()))


def _gains(scores: Floats, weights: Floats, targets: Floats) -> bool:
    """Whether the mix beats the first member alone, at that one's best temperature."""
    alone = log_loss(scores[..., :1] @ vote_weights(scores[..., :1], targets), targets)
    return bool(weights[1]) and log_loss(scores @ weights, targets) < (1 - _LEAST_GAIN) * alone
