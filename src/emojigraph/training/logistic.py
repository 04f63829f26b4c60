"""Multinomial logistic regression over sparse and dense blocks, by L-BFGS on both cores."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional as F

from emojigraph.features.block import Factors
from emojigraph.numeric import Floats

_HISTORY, _MOST_STEPS, _TOLERANCE = 6, 100, 3e-4
_BIAS = 0.2  # the bias's feature value; at 1, its curvature would dwarf all the others

Product = Callable[[Tensor], Tensor]


def _multiplier(matrix: "sparse.csr_array | Floats") -> Product:
    if isinstance(matrix, np.ndarray):
        dense = torch.from_numpy(matrix).contiguous()
        return lambda rows: F.linear(dense, rows.T.contiguous())  # thrice as fast as `@` with few classes
    columns, starts = (torch.from_numpy(a.astype(np.int32, copy=False)) for a in (matrix.indices, matrix.indptr))
    values = torch.from_numpy(matrix.data)
    # A weighted bag of rows is a sparse product, and torch's kernel for it is the fastest at hand.
    return lambda rows: F.embedding_bag(
        columns, rows, starts, mode="sum", per_sample_weights=values, include_last_offset=True
    )


class Problem:
    """Some rows' features, ready to be fitted any number of times."""

    def __init__(self, blocks: Sequence[Factors]) -> None:
        blocks = [[part if isinstance(part, np.ndarray) else part.tocsr() for part in factors] for factors in blocks]
        self.widths = [factors[-1].shape[1] for factors in blocks]
        self._forward = [[_multiplier(matrix) for matrix in reversed(factors)] for factors in blocks]
        self._backward = [
            [_multiplier(matrix.T if isinstance(matrix, np.ndarray) else matrix.T.tocsr()) for matrix in factors]
            for factors in blocks
        ]

    def fit(
        self, targets: Floats, penalty: float, start: Floats | None = None, offsets: Floats | None = None
    ) -> Floats:
        """Weights, a row per feature and a last row of biases, that minimise Σ cross-entropy + penalty · ‖W‖² / 2.

        targets: (rows, classes); a row sums to its weight in the loss. offsets: the same shape; scores to build on.
        """
        wanted = torch.from_numpy(targets)
        given = torch.zeros_like(wanted) if offsets is None else torch.from_numpy(offsets)
        mass = wanted.sum(1, keepdim=True)

        def evaluate(weights: Tensor) -> tuple[float, Tensor]:
            *parts, bias = weights.split([*self.widths, 1])
            scores = given + bias * _BIAS
            for products, part in zip(self._forward, parts, strict=True):
                scores += _chain(products, part)
            logs = scores.log_softmax(1)
            error = logs.exp().mul_(mass).sub_(wanted)
            gradient = torch.cat(
                [*(_chain(products, error) for products in self._backward), error.sum(0, keepdim=True) * _BIAS]
            )
            gradient[:-1].add_(weights[:-1], alpha=penalty)
            return penalty * _dot(weights[:-1], weights[:-1]) / 2 - _dot(logs, wanted), gradient

        weights = torch.zeros(sum(self.widths) + 1, targets.shape[1]) if start is None else torch.tensor(start)
        weights[-1] /= _BIAS
        weights = _minimise(evaluate, weights)
        weights[-1] *= _BIAS
        return weights.numpy()


def _chain(products: list[Product], rows: Tensor) -> Tensor:
    for product in products:
        rows = product(rows)
    return rows


def _dot(one: Tensor, other: Tensor) -> float:
    return float(one.flatten() @ other.flatten())


def _minimise(evaluate: Callable[[Tensor], tuple[float, Tensor]], point: Tensor) -> Tensor:
    """L-BFGS with halving steps. torch's and scipy's copy the weights so often that they take several times as long."""
    loss, gradient = evaluate(point)
    history: list[tuple[Tensor, Tensor, float]] = []
    scale, gains = 1 / max(_dot(gradient, gradient) ** 0.5, 1.0), []
    for _ in range(_MOST_STEPS):
        direction, shares = -gradient, []
        for move, change, curvature in reversed(history):
            shares.append(_dot(move, direction) / curvature)
            direction.add_(change, alpha=-shares[-1])
        direction *= scale
        for move, change, curvature in history:
            direction.add_(move, alpha=shares.pop() - _dot(change, direction) / curvature)
        for _ in range(20):
            moved = point + direction
            new_loss, new_gradient = evaluate(moved)
            if new_loss <= loss + 1e-4 * _dot(gradient, direction):
                break
            direction *= 0.3
        else:
            break
        change = gradient.neg_().add_(new_gradient)
        if (curvature := _dot(direction, change)) > 1e-12:
            history = [*history[1 - _HISTORY :], (direction, change, curvature)]
            scale = curvature / _dot(change, change)
        gains.append(loss - new_loss)
        point, loss, gradient = moved, new_loss, new_gradient
        if len(gains) > 3 and sum(gains[-3:]) <= 3 * _TOLERANCE * loss:
            break
    return point
