"""The losses of the six objectives: one contrastive loss for the node types, and a link loss for the edge types."""

import torch
from torch import Tensor
from torch.nn import functional as F


def contrastive_loss(queries: Tensor, keys: Tensor, queue: Tensor, same: Tensor, temperature: float) -> Tensor:
    """InfoNCE (equation 1): tell a second sample around each node from queued samples around other nodes.

    queries, keys: (batch, width) unit vectors; queue: (size, width); same: (batch, size), where the queued sample is of
    the query's own node, and so no negative.
    """
    scaled = queries / temperature
    positive = (scaled * keys).sum(1)
    negative = (scaled.to(queue.dtype) @ queue.T).float().masked_fill_(same, -1e4)
    return F.softplus(negative.logsumexp(1) - positive).mean()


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
    drawn = torch.bincount(answers, minlength=len(targets)).log()
    rivals = linked.scatter(1, answers.unsqueeze(1), False)
    return F.cross_entropy((scores + drawn).masked_fill_(rivals, -1e4), answers)
