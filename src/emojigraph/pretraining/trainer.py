"""The one training loop. A step trains one batch of each objective, through one call of the encoder."""

import copy
from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from emojigraph.encoders.transformer import devices
from emojigraph.numeric import Floats, Ints
from emojigraph.pretraining.adam import Adam
from emojigraph.pretraining.gin import GIN
from emojigraph.pretraining.graph import EDGE_TYPES, NODE_TYPES, Edges, Graph
from emojigraph.pretraining.nodes import FixedNodes
from emojigraph.pretraining.objectives import Queue, binary_link_loss, contrastive_loss, softmax_link_loss
from emojigraph.pretraining.recipes import Recipe
from emojigraph.pretraining.sampler import Sampler, Subgraphs
from emojigraph.pretraining.shapes import distinct

_HELD_OUT_SHARE, _HELD_OUT_MOST = 0.03, 2000
_TELLING_LINKS = 5
_NO_WORD = -2


class LinkBatch(NamedTuple):
    sources: Tensor
    targets: Tensor
    ends: Tensor
    """The distinct nodes to encode at the far end: the targets, and any drawn as negatives."""
    answers: Tensor
    """Each target's place in `ends`."""
    others: Tensor
    """The place in `ends` of a random node for each link."""
    linked: Tensor
    """(links, ends): the real edges."""

    def negatives(self) -> tuple[Tensor, Tensor]:
        """For each link, the first of the random nodes, from its own on, that its source has no edge to."""
        count = len(self.sources)
        places = torch.arange(count, device=self.others.device)
        turn = (places.unsqueeze(1) + places[:32]) % count
        free = ~self.linked.gather(1, self.others[turn])
        return self.others[turn.gather(1, free.byte().argmax(1, keepdim=True))[:, 0]], free.any(1)


def hold_out(graph: Graph, seed: int) -> dict[str, Ints]:
    """The numbers of a few edges of each type, which are kept back to measure link prediction."""
    random = np.random.default_rng(seed)
    counts = {kind: len(edges.sources) for kind, edges in graph.edges.items()}
    return {
        kind: np.sort(random.choice(count, min(int(_HELD_OUT_SHARE * count), _HELD_OUT_MOST), replace=False))
        for kind, count in counts.items()
    }


class Trainer(nn.Module):
    def __init__(self, graph: Graph, nodes: FixedNodes, recipe: Recipe, device: torch.device) -> None:
        super().__init__()
        self.recipe, self.device, self.done = recipe, device, 0
        self.steps = recipe.steps_for(len(graph.nodes["post"]), int(graph.post_counts.sum()))
        held = hold_out(graph, recipe.seed)
        self.held_out = {kind: Edges(*(column[held[kind]] for column in e)) for kind, e in graph.edges.items()}
        self.sampler = Sampler(graph, held, device, recipe.seed, recipe.damping)
        self.objectives = [name for name in recipe.objectives if self.sampler.can_draw(name)]
        self.nodes = nodes
        inputs = nodes.features.shape[1]
        with torch.random.fork_rng([]):
            torch.manual_seed(recipe.seed)
            self.encoder = GIN(inputs, recipe.width)
            width, dtype = recipe.width or inputs, devices.fast_dtype(device)
            self.queues = nn.ModuleDict({kind: Queue(recipe.queue, width, dtype) for kind in NODE_TYPES})
        self.key_encoder = copy.deepcopy(self.encoder).requires_grad_(False)
        self.optimizer = Adam(self.encoder.parameters(), recipe.weight_decay)
        self.to(device)

    def step(self) -> dict[str, Tensor]:
        """Train one batch of each objective, and return their losses."""
        recipe, sampler = self.recipe, self.sampler
        starts = {kind: sampler.start_nodes(kind, recipe.node_batch) for kind in NODE_TYPES if kind in self.objectives}
        links = {
            kind: self._link_batch(kind, *sampler.links(kind, recipe.link_batch), recipe.link_loss == "binary")
            for kind in EDGE_TYPES
            if kind in self.objectives
        }
        vectors = self._encode(list(starts.values()), list(links.values()), recipe.alone)
        queries = {kind: F.normalize(next(vectors)) for kind in starts}
        keys = self._keys(starts)
        losses = {
            kind: contrastive_loss(starts[kind], queries[kind], keys[kind], self._queue(kind), recipe.temperature)
            for kind in starts
        }
        losses |= {kind: self._link_loss(batch, next(vectors), next(vectors)) for kind, batch in links.items()}
        weighted = [loss * (recipe.node_weight if kind in starts else 1) for kind, loss in losses.items()]
        torch.stack(weighted).sum().backward()
        self._update(starts, keys)
        return {kind: loss.detach() for kind, loss in losses.items()}

    def _queue(self, kind: str) -> Queue:
        return cast(Queue, self.queues[kind])

    def _link_batch(self, kind: str, sources: Tensor, targets: Tensor, with_random: bool) -> LinkBatch:
        random = self.sampler.any_nodes(kind.split("-")[1], len(sources) * with_random)
        both = torch.cat([targets, random])
        ends = distinct(both.sort().values, self.sampler.empty)[0]
        answers, others = torch.searchsorted(ends, both).split([len(targets), len(random)])
        return LinkBatch(sources, targets, ends, answers, others, self.sampler.are_linked(kind, sources, ends))

    def _encode(self, starts: list[Tensor], links: list[LinkBatch], alone: float) -> Iterator[Tensor]:
        """Vectors for each batch of start nodes, then for the sources and the ends of each batch of links."""
        groups = starts + [group for batch in links for group in (batch.sources, batch.ends)]
        roots = torch.cat(groups)
        words = [torch.full_like(group, _NO_WORD) for group in groups]
        words[len(starts) :: 2] = [batch.targets for batch in links]
        hidden = (torch.cat([b.sources for b in links]), torch.cat([b.targets for b in links])) if links else None
        lonely = (roots < self.sampler.nodes["post"].stop) & (self.sampler.uniform(len(roots)) < alone)
        sample = self.sampler.subgraphs(roots.masked_fill(lonely, self.sampler.empty), self.recipe.fanouts, hidden)
        vectors = self._run(self.encoder, self.nodes(roots, torch.cat(words)), sample)
        return iter(vectors.split([len(group) for group in groups]))

    def _run(self, encoder: GIN, roots: Tensor, sample: Subgraphs) -> Tensor:
        with devices.autocast(self.device):
            return encoder(roots, sample, self.nodes.features)

    def _around(self, encoder: GIN, roots: Tensor) -> Tensor:
        subgraphs = self.sampler.subgraphs(roots, self.recipe.fanouts)
        return self._run(encoder, self.nodes.features[roots].float(), subgraphs)

    @torch.no_grad()
    def _keys(self, starts: dict[str, Tensor]) -> dict[str, Tensor]:
        if not starts:
            return {}
        keys = F.normalize(self._around(self.key_encoder, torch.cat(list(starts.values()))))
        return dict(zip(starts, keys.split(self.recipe.node_batch), strict=True))

    def _link_loss(self, batch: LinkBatch, sources: Tensor, ends: Tensor) -> Tensor:
        if self.recipe.link_loss == "softmax":
            return softmax_link_loss(sources, ends, batch.answers, batch.linked, self.recipe.link_temperature)
        others, usable = batch.negatives()
        return binary_link_loss(sources, ends.index_select(0, batch.answers), ends.index_select(0, others), usable)

    @torch.no_grad()
    def _update(self, starts: dict[str, Tensor], keys: dict[str, Tensor]) -> None:
        recipe = self.recipe
        warm_up = max(min(recipe.warm_up, self.steps // 2), 1)
        schedule = min((self.done + 1) / warm_up, (self.steps - self.done) / max(self.steps - warm_up, 1))
        nn.utils.clip_grad_norm_(self.encoder.parameters(), 1.0)
        self.optimizer.step(recipe.rate * schedule)
        self.nodes.learn(recipe.node_rate * schedule)
        torch._foreach_lerp_(list(self.key_encoder.parameters()), list(self.encoder.parameters()), 1 - recipe.momentum)
        for kind, nodes in starts.items():
            self._queue(kind).push(self.done, nodes, keys[kind])
        self.done += 1

    @torch.no_grad()
    def link_auc(self) -> dict[str, float]:
        """For each edge type, the chance that a held-out link outscores a random non-link from the same source."""
        scores = {}
        for kind, edges in self.held_out.items():
            if len(edges.sources) < _TELLING_LINKS:
                continue
            sources, targets = (torch.from_numpy(end).to(self.device).long() for end in edges[:2])
            batch = self._link_batch(kind, sources, targets, with_random=True)
            near, far = self._encode([], [batch], alone=0.0)
            products = near @ (F.normalize(far) if self.recipe.link_loss == "softmax" else far).T
            margins = products.gather(1, batch.answers.unsqueeze(1)) - products[:, batch.others]
            if (free := ~batch.linked[:, batch.others]).any():
                scores[kind] = round(float((margins.sign()[free].mean() + 1) / 2), 4)
        return scores

    @torch.no_grad()
    def vectors(self, nodes: range, samples: int) -> Floats:
        """Each node's vector: the mean over some sampled subgraphs, at length one."""
        batches = torch.arange(nodes.start, nodes.stop, device=self.device).split(2048)
        means = [
            torch.stack([F.normalize(self._around(self.encoder, b)) for _ in range(samples)]).mean(0) for b in batches
        ]
        return F.normalize(torch.cat(means)).cpu().numpy()

    def snapshot(self) -> dict[str, Tensor]:
        """All that a resumed run needs to end as an unbroken one would."""
        progress = {"done": torch.tensor(self.done), "random": self.sampler.generator.get_state()}
        return self.state_dict() | progress

    def resume(self, snapshot: dict[str, Tensor]) -> None:
        self.done = int(snapshot["done"])
        self.sampler.generator.set_state(snapshot["random"])
        self.load_state_dict({name: snapshot[name] for name in self.state_dict()})
