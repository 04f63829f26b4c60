"""Labelled posts, as every learner takes them."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from emojigraph.analysis.groups import Groups
from emojigraph.encoders.inputs import Inputs
from emojigraph.models.target import Target
from emojigraph.numeric import Floats, Ints
from emojigraph.training.classes import soft_bands


@dataclass(frozen=True, eq=False)
class Examples:
    inputs: Inputs
    targets: Floats
    """(rows, classes), each row summing to one."""
    soft_targets: Floats
    """What the loss aims at: the same, except that a count near a cut is a little of each band."""
    groups: Groups
    target: Target
    least_share: float = 0.1
    """A class is weighted as if it had at least this share of the mean class's rows."""

    @classmethod
    def of(cls, inputs: Inputs, target: Target, values: pl.Series, groups: Groups | None = None) -> "Examples":
        truth = target.truth(values)[0]
        shares = truth / truth.sum(1, keepdims=True, dtype=np.float32)
        soft = soft_bands(target.cuts, values) if target.cuts else shares
        return cls(inputs, shares, soft, groups or Groups.of(inputs.own_terms(), None), target)

    def __len__(self) -> int:
        return len(self.inputs)

    def take(self, rows: Ints) -> "Examples":
        taken = replace(self, inputs=self.inputs.take(rows), groups=self.groups.take(rows))
        return replace(taken, targets=self.targets[rows], soft_targets=self.soft_targets[rows])

    def as_in_paper(self) -> "Examples":
        """For the graph paper's loss: each row is wholly of its band, and no class's weight is capped."""
        return replace(self, soft_targets=self.targets, least_share=1 / len(self))

    @property
    def weighted(self) -> Floats:
        return self.soft_targets * self.class_weights

    @property
    def class_weights(self) -> Floats:
        """The inverse of each class's count (equation 8), capped so that a stray label cannot rule the fit."""
        counts = self.targets.sum(0)
        if self.target.ranked:  # a ranking is best in order of plain probability
            return np.ones_like(counts)
        weights = 1 / np.maximum(counts, counts.mean() * self.least_share)
        return weights * (counts.sum() / (weights @ counts))
