"""The nodes' input features, fixed or learned."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from emojigraph.arrays import Floats, offsets_of
from emojigraph.graph.build import Graph
from emojigraph.graph.sampler import spans
from emojigraph.pretraining.start import Start
from emojigraph.pretraining.text_vectors import Bags


class FixedNodes(nn.Module):
    """Features that stay as they started."""

    features: Tensor

    def __init__(self, features: Floats) -> None:
        super().__init__()
        self.register_buffer("features", F.pad(torch.from_numpy(features), (0, 0, 0, 1)), persistent=False)

    def forward(self, nodes: Tensor, hidden: Tensor) -> Tensor:
        return self.features[nodes]

    def learn(self, rate: float) -> None:
        """Nothing here learns."""


class LearnedNodes(FixedNodes):
    """A post is the sum of its rows in the text table, and a word or an emoji has a row of its own.

    Only roots are computed from the table. Their neighbours use the features that they had when they last were roots,
    which spares a dozen sums for each one.
    """

    table: Tensor
    squares: Tensor
    rows: Tensor
    offsets: Tensor
    first: Tensor
    second: Tensor

    def __init__(self, start: Start, bags: Bags, graph: Graph) -> None:
        super().__init__(start.nodes)
        self.register_buffer("features", self.features)
        posts, keys = len(graph.nodes["post"]), len(start.grams)
        self.register_buffer("table", torch.from_numpy(np.vstack([start.table, start.nodes[posts:]])))
        self.register_buffer("squares", torch.zeros(len(self.table)))
        rows = start.grams.find(bags.keys)
        known, own = rows < keys, np.arange(graph.size - posts, dtype=np.int32)
        offsets = offsets_of(known)[bags.offsets]
        layout = {
            "rows": np.append(rows[known], keys + own),
            "offsets": np.append(offsets, offsets[-1] + 1 + own),
            "first": np.append(graph.node_of[bags.first[known]], np.full_like(own, -1)),
            "second": np.append(graph.node_of[bags.second[known]], np.full_like(own, -1)),
        }
        for name, array in layout.items():
            self.register_buffer(name, torch.from_numpy(array), persistent=False)

    def forward(self, nodes: Tensor, hidden: Tensor) -> Tensor:
        """The nodes' features, each without the word node in `hidden`: a post's text must not give away its link."""
        positions, owner = spans(self.offsets, nodes)
        word = hidden[owner]
        shown = ((self.first[positions] != word) & (self.second[positions] != word)).nonzero()[:, 0]
        rows, owner = self.rows[positions[shown]].long(), owner[shown]
        starts = torch.searchsorted(owner, torch.arange(len(nodes), device=nodes.device))
        sums = F.embedding_bag(rows, self.table, starts, mode="sum").requires_grad_(torch.is_grad_enabled())
        self._last = nodes, rows, owner, sums
        return F.normalize(sums, eps=0.1)

    @torch.no_grad()
    def learn(self, rate: float) -> None:
        """One Adagrad step, with one accumulator a row, on the rows that the last call read."""
        nodes, rows, owner, sums = self._last
        assert sums.grad is not None
        ordered, order = rows.sort(stable=True)
        used, counts = ordered.unique_consecutive(return_counts=True)
        gradient = F.embedding_bag(owner[order], sums.grad, counts.cumsum(0) - counts, mode="sum")
        squares = self.squares[used] + torch.linalg.vector_norm(gradient, dim=1) ** 2
        self.squares[used] = squares
        self.table.index_add_(0, used, gradient.mul_((-rate / (squares + 1e-6).sqrt()).unsqueeze(1)))
        # A node can be a root several times in a batch, and writes to one row have no fixed order. Take its last.
        ordered, order = nodes.sort(stable=True)
        distinct, counts = ordered.unique_consecutive(return_counts=True)
        self.features[distinct] = F.normalize(sums[order[counts.cumsum(0) - 1]], eps=0.1)
