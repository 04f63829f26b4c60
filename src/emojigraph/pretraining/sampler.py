"""Sample subgraphs, start nodes and links for a whole batch at once, as dense tensors."""

from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from emojigraph.numeric import Floats, Ints
from emojigraph.pretraining.graph import Edges, Graph
from emojigraph.pretraining.shapes import spans


class Subgraphs(NamedTuple):
    """Two-step random walks that branch from each root. An empty slot holds the graph's size, which is no node.

    roots: (batch,); near: (batch, first fan-out); far: (batch, first fan-out, second fan-out).
    """

    roots: Tensor
    near: Tensor
    far: Tensor


def _adjacency(graph: Graph, held_out: dict[str, Ints]) -> sparse.csr_array:
    """Each node's neighbours, with a last row for the empty slot."""
    shape = (graph.size + 1, graph.size + 1)
    forward = sparse.csr_array(shape, dtype=bool)
    for kind, edges in graph.edges.items():
        kept = np.ones(len(edges.targets), bool)
        kept[held_out.get(kind, [])] = False
        offsets = _offsets(edges, graph.size + 1).astype(np.int32 if len(kept) < 2**31 else np.int64)
        forward += sparse.csr_array((kept, edges.targets, offsets), shape)
    return forward + forward.T.tocsr()


def _offsets(edges: Edges, nodes: int) -> Ints:
    return edges.sources.searchsorted(np.arange(nodes + 1, dtype=np.int32))


def _chances(edges: Edges, held_out: Ints | list[int], damping: float) -> Floats:
    """The running sum of the edges' weights."""
    weights, degrees = edges.counts.astype(np.float64), np.zeros(edges.targets.max(initial=0) + 1)
    weights[held_out] = 0
    np.add.at(degrees, edges.targets, weights)
    weights *= (degrees.clip(1) ** -damping).astype(np.float32)[edges.targets]
    return weights.cumsum(out=weights)


class Sampler:
    """Draws from a graph's edges, less those of each type whose numbers are in `held_out`."""

    def __init__(
        self, graph: Graph, held_out: dict[str, Ints], device: torch.device, seed: int, damping: float
    ) -> None:
        """An edge is drawn in proportion to its count, divided by its target's degree to the power `damping`."""
        self.nodes, self.empty, self.device = graph.nodes, graph.size, device
        self.generator = torch.Generator(device).manual_seed(seed)
        adjacency = _adjacency(graph, held_out)
        degrees = np.diff(adjacency.indptr)
        self._offsets = self._tensor(adjacency.indptr.astype(np.int64))
        self._neighbours = self._tensor(adjacency.indices if adjacency.nnz else np.zeros(1, np.int32))
        self._starts = {k: self._tensor((degrees[n.start : n.stop] ** 0.75).cumsum()) for k, n in self.nodes.items()}
        self._edges = {kind: (self._tensor(e.sources), self._tensor(e.targets)) for kind, e in graph.edges.items()}
        self._chances = {k: self._tensor(_chances(e, held_out.get(k, []), damping)) for k, e in graph.edges.items()}
        # Negatives are checked against the whole graph, held-out links included.
        offsets = {kind: _offsets(edges, self.empty) for kind, edges in graph.edges.items()}
        self._real = {kind: (self._tensor(starts), int(np.diff(starts).max())) for kind, starts in offsets.items()}
        self._column = torch.zeros(self.empty + 1, dtype=torch.int32, device=device)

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
        """(sources, targets) flags. `targets` must be distinct, empty slots aside."""
        (offsets, longest), width = self._real[kind], len(targets) + 1
        positions, owner, real = spans(offsets, sources, longest)
        self._column[targets] = torch.arange(1, width, dtype=torch.int32, device=self.device)
        linked = torch.zeros(len(sources) * width, dtype=torch.bool, device=self.device)
        linked.index_fill_(0, owner * width + self._column[self._edges[kind][1][positions]] * real, True)
        self._column.index_fill_(0, targets, 0)
        return linked.view(-1, width)[:, 1:]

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
        exists = places < degrees
        found = torch.where(exists, self._neighbours.take((starts + places) * exists), self.empty).long()
        if closed is not None:
            keys = self._key(nodes.unsqueeze(-1), found)
            found.masked_fill_(closed[torch.searchsorted(closed, keys).clamp_(max=len(closed) - 1)] == keys, self.empty)
        return found
