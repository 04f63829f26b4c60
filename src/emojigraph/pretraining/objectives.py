"""The losses of the six objectives: one contrastive loss for the node types, and a link loss for the edge types."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class Queue(nn.Module):
    """MoCo's dictionary: the latest keys of one node type, and the nodes that they are of.

    Its two products are bound by memory, and each is twice as fast with its own layout, so it keeps both.
    """

    rows: Tensor
    columns: Tensor
    nodes: Tensor

    def __init__(self, size: int, width: int, dtype: torch.dtype) -> None:
        super().__init__()
        self.register_buffer("rows", F.normalize(torch.randn(size, width)).to(dtype))
        self.register_buffer("columns", self.rows.T.contiguous())
        self.register_buffer("nodes", torch.full((size,), -1, dtype=torch.int32))

    def push(self, step: int, nodes: Tensor, keys: Tensor) -> None:
        places = (step * len(nodes) + torch.arange(len(nodes), device=nodes.device)) % len(self.nodes)
        self.rows[places] = keys = keys.to(self.rows.dtype)
        self.columns[:, places] = keys.T
        self.nodes[places] = nodes.int()


def contrastive_loss(nodes: Tensor, queries: Tensor, keys: Tensor, queue: Queue, temperature: float) -> Tensor:
    """InfoNCE (equation 1): tell a second sample around each node from queued samples around other nodes.

    nodes: (batch,); queries, keys: (batch, width) unit vectors.
    """
    scaled = queries / temperature
    with torch.no_grad():
        # Scores lie within ±1 / temperature, so taking that off keeps the exponentials in range.
        powers = (queue.rows @ scaled.to(queue.rows.dtype).T).float().sub_(1 / temperature).exp_()
        powers.masked_fill_(queue.nodes.unsqueeze(1) == nodes.int(), 0)
        total = powers.sum(0).clamp_(min=1e-30)
        slope = (queue.columns @ powers.div_(total).to(queue.rows.dtype)).T.float()
    # The negatives' log-sum-exp, with its gradient `slope` supplied here rather than traced through the queue.
    negatives = total.log() + 1 / temperature + ((scaled - scaled.detach()) * slope).sum(1)
    return F.softplus(negatives - (scaled * keys).sum(1)).mean()


def binary_link_loss(sources: Tensor, targets: Tensor, others: Tensor, usable: Tensor) -> Tensor:
    """Cross-entropy of inner products (equations 2 to 4), with one negative for each link.

    sources, targets, others: (links, width); usable: (links,), false where no node was left that is not linked.
    """
    negative = F.softplus((sources * others).sum(1)) * usable
    return F.softplus(-(sources * targets).sum(1)).mean() + negative.sum() / usable.sum().clamp(min=1)


def softmax_link_loss(sources: Tensor, targets: Tensor, answers: Tensor, linked: Tensor, temperature: float) -> Tensor:
    """Rank each link's true end above the batch's other ends, each weighted by how often it was drawn.

    sources: (links, width); targets: (distinct ends, width); answers: (links,); linked: (links, distinct ends), the
    real edges, which are no negatives.
    """
    scores = (F.normalize(sources) / temperature) @ F.normalize(targets).T
    drawn = scores.new_zeros(len(targets)).index_add_(0, answers, scores.new_ones(len(answers))).log()
    rivals = linked.scatter(1, answers.unsqueeze(1), False)
    return F.cross_entropy((scores + drawn).masked_fill_(rivals, -1e4), answers)
