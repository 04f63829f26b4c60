"""Sample subgraphs, start nodes and links for a whole batch at once, as dense tensors."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from emojigraph.arrays import offsets_of
from emojigraph.graph.build import Edges, Graph


class Subgraphs(NamedTuple):
    """Two-step random walks that branch from each root. An empty slot holds the graph's size, which is no node.

    roots: (batch,); near: (batch, first fan-out); far: (batch, first fan-out, second fan-out).
    """

    roots: Tensor
    near: Tensor
    far: Tensor


def spans(offsets: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
    """The flat positions of the values of some ragged rows, and for each the index in `rows` that it belongs to."""
    starts = offsets[rows]
    lengths = offsets[rows + 1] - starts
    owner = torch.repeat_interleave(lengths)
    return (starts - lengths.cumsum(0) + lengths)[owner] + torch.arange(len(owner), device=rows.device), owner


class Sampler:
    """Draws from a graph's edges, which may be fewer than the graph has: held-out links are left out."""

    def __init__(self, graph: Graph, edges: dict[str, Edges], device: torch.device, seed: int, damping: float) -> None:
        """An edge is drawn in proportion to its count, divided by its target's degree to the power `damping`."""
        self.nodes, self.empty, self.device = graph.nodes, graph.size, device
        self.generator = torch.Generator(device).manual_seed(seed)
        ends = [np.concatenate([e[side] for e in edges.values()]) for side in (0, 1)]
        sources, targets = np.concatenate(ends), np.concatenate(ends[::-1])
        degrees = np.bincount(sources, minlength=self.empty + 1)
        self._offsets = self._tensor(offsets_of(degrees))
        self._neighbours = self._tensor(np.append(targets[np.argsort(sources, kind="stable")], np.int32(self.empty)))
        self._starts = {
            kind: self._tensor((degrees[n.start : n.stop] ** 0.75).cumsum()) for kind, n in self.nodes.items()
        }
        self._edges = {kind: (self._tensor(e.sources), self._tensor(e.targets)) for kind, e in edges.items()}
        self._chances = {
            kind: self._tensor((e.counts / np.bincount(e.targets, e.counts)[e.targets] ** damping).cumsum())
            for kind, e in edges.items()
        }
        # Negatives are checked against the whole graph, held-out links included.
        self._real = {
            kind: (self._tensor(offsets_of(np.bincount(e.sources, minlength=self.empty))), self._tensor(e.targets))
            for kind, e in graph.edges.items()
        }
        self._column = torch.full((self.empty,), -1, device=device)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def uniform(self, *shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
        return torch.rand(shape, generator=self.generator, device=self.device, dtype=dtype)

    def _draw(self, cumulative: Tensor, count: int) -> Tensor:
        return torch.searchsorted(cumulative, self.uniform(count, dtype=torch.float64) * cumulative[-1], right=True)

    def can_draw(self, kind: str) -> bool:
        """Whether the graph has an edge of this type, or a linked node of it."""
        cumulative = (self._starts | self._chances)[kind]
        return bool(len(cumulative) and cumulative[-1] > 0)

    def start_nodes(self, kind: str, count: int) -> Tensor:
        """Nodes of one type, drawn by degree to the power 0.75."""
        return self._draw(self._starts[kind], count) + self.nodes[kind].start

    def any_nodes(self, kind: str, count: int) -> Tensor:
        nodes = self.nodes[kind]
        return torch.randint(nodes.start, nodes.stop, (count,), generator=self.generator, device=self.device)

    def links(self, kind: str, count: int) -> tuple[Tensor, Tensor]:
        drawn = self._draw(self._chances[kind], count)
        sources, targets = self._edges[kind]
        return sources[drawn].long(), targets[drawn].long()

    def are_linked(self, kind: str, sources: Tensor, targets: Tensor) -> Tensor:
        """(sources, targets) flags. `targets` must be distinct."""
        offsets, ends = self._real[kind]
        positions, owner = spans(offsets, sources)
        self._column[targets] = torch.arange(len(targets), device=self.device)
        linked = torch.zeros(len(sources), len(targets) + 1, dtype=torch.bool, device=self.device)
        linked[owner, self._column[ends[positions]]] = True
        self._column[targets] = -1
        return linked[:, :-1]

    def subgraphs(
        self, roots: Tensor, fanouts: tuple[int, int], hidden: tuple[Tensor, Tensor] | None = None
    ) -> Subgraphs:
        """Sample around each root. No walk crosses a link in `hidden`, in either direction."""
        closed = None if hidden is None else self._key(*hidden).sort().values
        near = self._step(roots, fanouts[0], closed)
        return Subgraphs(roots, near, self._step(near, fanouts[1], closed))

    def _key(self, one: Tensor, other: Tensor) -> Tensor:
        return torch.minimum(one, other) * (self.empty + 1) + torch.maximum(one, other)

    def _step(self, nodes: Tensor, fanout: int, closed: Tensor | None) -> Tensor:
        """Up to `fanout` different neighbours of each node: one from each equal stretch of its list."""
        starts = self._offsets[nodes].unsqueeze(-1)
        degrees = self._offsets[nodes + 1].unsqueeze(-1) - starts
        slots = torch.arange(fanout, device=self.device)
        span = degrees.clamp(min=fanout)
        low = slots * span // fanout
        places = low + (self.uniform(*nodes.shape, fanout) * ((slots + 1) * span // fanout - low)).long()
        found = self._neighbours[torch.where(places < degrees, starts + places, -1)].long()
        if closed is not None:
            keys = self._key(nodes.unsqueeze(-1), found)
            found.masked_fill_(closed[torch.searchsorted(closed, keys).clamp_(max=len(closed) - 1)] == keys, self.empty)
        return found
