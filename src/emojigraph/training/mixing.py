"""How much say each of several models gets, by their scores on rows that none of them learned from."""

import numpy as np
from scipy.optimize import minimize

from emojigraph.numeric import Floats
from emojigraph.training.fitting import log_loss

_LEAST_SHARE = 0.05


def vote_weights(scores: Floats, targets: Floats, usual: Floats | None = None, pull: float = 0.0) -> Floats:
    """The weights, none negative, that give the least loss. scores: (rows, classes, members).

    With few rows they stay near the `usual` ones, whose `pull` counts against the loss summed over the rows.
    """
    start = np.full(scores.shape[2], 1 / scores.shape[2]) if usual is None else usual

    def loss(weights: Floats) -> float:
        return log_loss(scores.astype(float) @ weights, targets) + pull * ((weights - start) ** 2).sum() / len(scores)

    found = minimize(loss, start, bounds=[(0, 4)] * len(start)).x
    # A member with next to no say is not worth its time to predict.
    return found * (found >= _LEAST_SHARE * found.sum()) if found.sum() > 0.05 else start / 20
