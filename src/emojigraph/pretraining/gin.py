"""A two-layer graph isomorphism network (GIN) over fixed fan-out samples."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from emojigraph.pretraining.sampler import Subgraphs
from emojigraph.pretraining.shapes import chosen, pads


class GIN(nn.Module):
    """h'(v) = MLP(h(v) + Σ h(u)), over the sampled neighbours u of v, twice; the root's result is the sample's vector.

    Only the rows that reach the root are computed: the first layer for the root and its neighbours, the second for
    the root alone.
    """

    def __init__(self, inputs: int, width: int | None) -> None:
        """With no `width`, the output is added to the root's features and starts at zero, which keeps a good start."""
        super().__init__()
        self.residual = width is None
        width = width or inputs
        self.first = nn.Sequential(
            nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.LayerNorm(width), nn.ReLU()
        )
        self.second = nn.Sequential(nn.Linear(width, width), nn.ReLU(), last := nn.Linear(width, width))
        if self.residual:
            nn.init.zeros_(last.weight)
            nn.init.zeros_(last.bias)

    def forward(self, roots: Tensor, sample: Subgraphs, features: Tensor) -> Tensor:
        """roots: (batch, inputs), the roots' features; features: (nodes + 1, inputs), the last row zeros."""
        # A neighbour's input is its own features plus those of its neighbours: one bag of rows each.
        filled = (sample.near < len(features) - 1).flatten()
        slots = chosen(filled)
        bags = torch.cat([sample.near.unsqueeze(-1), sample.far], -1).flatten(0, 1).index_select(0, slots)
        around_roots, around_near = (F.embedding_bag(b, features, mode="sum").float() for b in (sample.near, bags))
        # The CPU's kernels are compiled for each shape that they meet, so the rows are padded to one of a few sizes.
        spare = -(len(roots) + len(bags)) % 32
        summed = torch.cat([roots + around_roots, around_near, roots.new_zeros(spare, roots.shape[1])])
        own, near, _ = self.first(summed).split([len(roots), len(bags), spare])
        if pads(roots.device):  # on a GPU, `index_add` sums in no fixed order
            summed = own + (near * filled.unsqueeze(1)).unflatten(0, sample.near.shape).sum(1).to(own.dtype)
        else:
            summed = own.index_add(0, slots // sample.near.shape[1], near)
        output: Tensor = self.second(summed)
        return roots + output / output.shape[1] ** 0.5 if self.residual else output.float()
