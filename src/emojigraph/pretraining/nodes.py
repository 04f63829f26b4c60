"""The nodes' input features, fixed or learned."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from emojigraph.numeric import Floats
from emojigraph.numeric.ragged import lengths_of
from emojigraph.pretraining.graph import Graph
from emojigraph.pretraining.shapes import distinct, spans
from emojigraph.pretraining.start import Start

_MOST_PADDED = 4096  # rows of the table that a GPU reads for one post


class FixedNodes(nn.Module):
    """Features that stay as they started."""

    features: Tensor

    def __init__(self, features: Floats) -> None:
        """features: a row for each node, and a last one of zeros for an empty slot."""
        super().__init__()
        self.register_buffer("features", torch.from_numpy(features), persistent=False)

    def forward(self, nodes: Tensor, hidden: Tensor) -> Tensor:
        return self.features[nodes].float()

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
    words: Tensor

    def __init__(self, start: Start, graph: Graph) -> None:
        super().__init__(start.nodes)
        self.register_buffer("features", self.features)
        self._posts = len(graph.nodes["post"])
        self.register_buffer("table", torch.from_numpy(np.vstack([start.table, start.nodes[self._posts :]])))
        self.register_buffer("squares", torch.zeros(len(self.table)))
        texts = start.texts
        self._longest, end = min(int(lengths_of(texts.offsets).max()), _MOST_PADDED), texts.offsets[-1]
        for name, array in {"rows": texts.rows[:end], "offsets": texts.offsets, "words": texts.words[:end]}.items():
            self.register_buffer(name, torch.from_numpy(array), persistent=False)

    def forward(self, nodes: Tensor, hidden: Tensor) -> Tensor:
        """The nodes' features, each without the word node in `hidden`: a post's text must not give away its link."""
        positions, owner, real = spans(self.offsets, nodes, self._longest)
        word, (first, second) = (hidden - self._posts).index_select(0, owner), self.words.index_select(0, positions).T
        shown = real & ((word < 0) | ((first != word) & (second != word)))
        # What is not shown has no weight. It is spread over the table, since one long bag would hold up a GPU.
        spread = torch.arange(len(owner), dtype=torch.int32, device=nodes.device) % (len(self.table) - 1)
        rows, weights = torch.where(shown, self.rows.index_select(0, positions), spread), shown.float()
        starts = torch.searchsorted(owner, torch.arange(len(nodes), device=nodes.device), out_int32=True)
        sums = F.embedding_bag(rows, self.table, starts, mode="sum", per_sample_weights=weights)
        self._last = nodes, rows, owner, weights, sums.requires_grad_(torch.is_grad_enabled())
        return F.normalize(sums, eps=0.1)

    @torch.no_grad()
    def learn(self, rate: float) -> None:
        """One Adagrad step, with one accumulator a row, on the rows that the last call read."""
        nodes, rows, owner, weights, sums = self._last
        assert sums.grad is not None
        ordered, order = rows.sort(stable=True)
        used, starts = distinct(ordered.long(), len(self.table) - 1)
        gradient = F.embedding_bag(owner[order], sums.grad, starts, mode="sum", per_sample_weights=weights[order])
        squares = self.squares[used] + torch.linalg.vector_norm(gradient, dim=1) ** 2
        self.squares[used] = squares
        self.table.index_add_(0, used, gradient.mul_((-rate / (squares + 1e-6).sqrt()).unsqueeze(1)))
        # A node can be a root several times in a batch, and writes to one row have no fixed order. Take its last.
        ordered, order = nodes.sort(stable=True)
        roots = distinct(ordered, len(self.features) - 1)[0]
        fresh = F.normalize(sums[order[torch.searchsorted(ordered, roots, right=True) - 1]], eps=0.1)
        self.features[roots] = fresh.to(self.features.dtype)
        self.features[-1].zero_()
        self.table[-1].zero_()
