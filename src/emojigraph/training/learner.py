"""What a learner is, and the linear one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.models.predictor import Linear, Predictor
from emojigraph.numeric import Ints
from emojigraph.numeric.dense import as_saved
from emojigraph.training.examples import Examples
from emojigraph.training.fitting import Choice, Fit, Validated, cross_validate


class Fitted(NamedTuple):
    predictor: Predictor
    calibration: tuple[float, ...]


class Learner(Protocol):
    def fit(self, examples: Examples, is_final: bool = False) -> Fitted:
        """Choose settings on the rows, and fit. Unless it `is_final`, it may keep some rows back."""

    def refit(self, examples: Examples, earlier: Ints) -> Fitted:
        """Fit more rows with the same settings. `earlier` says where the rows of `fit` stand among them."""


@dataclass
class LinearLearner:
    vectors: Embeddings
    blocks: Sequence[str]
    seed: int = 0
    choice: Choice | None = None
    """With none, the first `fit` chooses."""

    def validate(self, examples: Examples) -> Validated:
        validated = cross_validate(examples, self.vectors, self.blocks, self.seed)
        self.choice = validated.choice
        return validated

    def choose(self, examples: Examples) -> Choice:
        return self.choice or self.validate(examples).choice

    def even(self, examples: Examples) -> Linear:
        """A predictor to which all classes count alike."""
        choice, fitting = self.choose(examples), Fit(examples, self.vectors, self.blocks)
        weights, bias = fitting.solve(choice.penalty)
        rounded = {name: as_saved(choice.inverse_temperature * w) for name, w in zip(self.blocks, weights, strict=True)}
        return Linear(fitting.blocks, rounded, (choice.inverse_temperature * bias).astype(np.float32))

    def fit(self, examples: Examples, is_final: bool = False) -> Fitted:
        even, (bias, calibration) = self.even(examples), self.choose(examples).biases(examples)
        return Fitted(replace(even, bias=even.bias + bias), tuple(calibration.tolist()))

    def refit(self, examples: Examples, earlier: Ints) -> Fitted:
        return self.fit(examples)
