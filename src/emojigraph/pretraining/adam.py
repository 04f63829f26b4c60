"""Adam, by torch's own kernel. `torch.optim.Adam` imports torch's compiler, which would outlast a small run."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim.adam import adam


class Adam(nn.Module):
    """Its moments are buffers, so they are saved and moved with the module that holds it."""

    def __init__(self, weights: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__()
        self._weights, self._weight_decay = list(weights), weight_decay
        for i, weight in enumerate(self._weights):
            self.register_buffer(f"mean_{i}", torch.zeros_like(weight))
            self.register_buffer(f"square_{i}", torch.zeros_like(weight))
            self.register_buffer(f"steps_{i}", torch.zeros(()))

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Follow the gradients, and clear them."""
        found = {i: weight.grad for i, weight in enumerate(self._weights) if weight.grad is not None}
        means, squares, steps = (
            [self.get_buffer(f"{part}_{i}") for i in found] for part in ("mean", "square", "steps")
        )
        adam(
            [self._weights[i] for i in found], list(found.values()), means, squares, [], steps,
            fused=True, lr=rate, beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=self._weight_decay,
            amsgrad=False, maximize=False,
        )  # fmt: skip
        for weight in self._weights:
            weight.grad = None
