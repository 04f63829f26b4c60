"""What turns a post's vector into a score for each class, and the losses that train it."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from emojigraph.numeric import Floats
from emojigraph.numeric.dense import as_saved
from emojigraph.training.fitting import calibrated

_CATEGORY_WIDTH = 128
_NEGATIVES = 4
_MARGIN = 1.0
_BATCH, _RATE, _DECAY, _LEAST_STEPS, _LEAST_EPOCHS = 128, 3e-3, 0.1, 600, 10


class Head(nn.Module):
    """Under the softmax loss, a linear layer. Under the GIF paper's two, `score = (h P) · c` for category `c`."""

    def __init__(self, width: int, classes: int, loss: str, seed: int) -> None:
        super().__init__()
        self._loss, random = loss, torch.Generator().manual_seed(seed)
        factors = [torch.zeros(width, classes)]
        if loss != "softmax":
            factors = [
                torch.randn(width, _CATEGORY_WIDTH, generator=random) / width**0.5,
                torch.randn(_CATEGORY_WIDTH, classes, generator=random) * 0.02,
            ]
        odds = -np.log(_NEGATIVES) * (loss == "pointwise")
        self.factors, self.bias = nn.ParameterList(factors), nn.Parameter(torch.full((classes,), float(odds)))

    def _weight(self) -> Tensor:
        return self.factors[0] if len(self.factors) == 1 else self.factors[0] @ self.factors[1]

    def linear(self) -> tuple[Floats, Floats]:
        """(width, classes) weights, rounded as they will be saved, and the bias."""
        return as_saved(self._weight().detach().cpu().numpy()), self.bias.detach().cpu().numpy().copy()

    def forward(self, vectors: Tensor, targets: Floats, random: np.random.Generator) -> Tensor:
        """The loss, summed over rows. targets: (rows, classes); a row sums to its weight."""
        scores = vectors @ self._weight() + self.bias
        if self._loss == "softmax":
            return -(scores.log_softmax(1) * torch.from_numpy(targets).to(scores)).sum()
        # Each true category meets four false ones. A row that has every category has nothing to rank.
        rows, true = np.nonzero((targets > 0) & (targets == 0).any(1, keepdims=True))
        draws = random.random((len(rows), _NEGATIVES, targets.shape[1])) + (targets[rows] == 0)[:, None]
        positive, negative = scores[rows, true].unsqueeze(1), scores[rows[:, None], draws.argmax(2)]
        if self._loss == "pointwise":
            return (F.softplus(-positive).sum() + F.softplus(negative).sum()) / (1 + _NEGATIVES)
        return F.relu(_MARGIN - positive + negative).sum() / _NEGATIVES


def fit_head(train: tuple[Floats, Floats], dev: tuple[Floats, Floats], loss: str, seed: int) -> tuple[Floats, Floats]:
    """A head over vectors that stay as they are, as it stood after its best epoch. Each part is (vectors, targets)."""
    (vectors, targets), random = train, np.random.default_rng(seed)
    head = Head(vectors.shape[1], targets.shape[1], loss, seed)
    optimizer, best, least = torch.optim.AdamW(head.parameters(), _RATE, weight_decay=_DECAY), head.linear(), np.inf
    batches = len(vectors) // _BATCH + 1
    for _ in range(max(_LEAST_EPOCHS, _LEAST_STEPS // batches)):
        for rows in np.array_split(random.permutation(len(vectors)), batches):
            optimizer.zero_grad()
            (head(torch.from_numpy(vectors[rows]), targets[rows], random) / _BATCH).backward()
            optimizer.step()
        weight, bias = head.linear()
        if (loss_now := calibrated(dev[0] @ weight + bias, dev[1])[0]) < least:
            best, least = (weight, bias), loss_now
    return best
