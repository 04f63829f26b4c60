"""The prepared posts as tensors, and batches in which several posts share a row of 128 tokens."""

import json
from dataclasses import dataclass

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor

START, END, WINDOW = 1, 2, 128


def spans(starts, lengths, total=None):
    """Every position of some spans, with its span and its place in that span."""
    owners = torch.repeat_interleave(lengths, output_size=total)
    places = torch.arange(len(owners), device=starts.device) - (lengths.cumsum(0) - lengths)[owners]
    return starts[owners] + places, owners, places


@dataclass
class Batch:
    rows: Tensor
    tokens: Tensor
    """(packs, WINDOW), like the next three."""
    is_emoji: Tensor
    positions: Tensor
    posts: Tensor
    """Each token's place in `rows`. Padding has one more than the last."""
    starts: Tensor
    """Where each post starts in the flattened tokens."""

    def means(self, states, counted=None):
        posts = (self.posts if counted is None else self.posts.masked_fill(~counted, len(self.rows))).flatten()
        states = states.flatten(0, 1).float()
        sums = states.new_zeros(len(self.rows) + 1, states.shape[1]).index_add(0, posts, states)
        counts = states.new_zeros(len(sums)).index_add(0, posts, states.new_ones(len(posts)))
        return (sums / counts.clamp(min=1)[:, None])[:-1]


class Posts:
    """The prepared rows, then their copies without emojis, then variants. `origins` has each one's prepared row."""

    TASKS = ("sentiment", "reactions", "humour", "irony", "emotion")

    def __init__(self, work, device):
        with safe_open(work / "posts.safetensors", "pt") as file:
            self.names = json.loads(file.metadata()["names"])
        for name, tensor in load_file(work / "posts.safetensors").items():
            setattr(self, name, tensor.float() if tensor.is_floating_point() else tensor.long())
        self.first_emoji, self.dev = len(self.scripts), self.dev.bool()
        self.starts, self.origins = self.lengths.cumsum(0) - self.lengths, torch.arange(len(self.lengths))
        owners, is_emoji = torch.repeat_interleave(self.lengths), self.tokens >= self.first_emoji
        self.emojis, self.emoji_posts = self.tokens[is_emoji] - self.first_emoji, owners[is_emoji]
        self.emoji_counts = torch.bincount(self.emoji_posts, minlength=len(self.lengths))
        hidden = (self.emoji_counts > 0) & (self.emoji_counts < self.lengths)
        self.hidden = range(len(hidden), len(hidden) + int(hidden.sum()))
        words = self.tokens[hidden[owners] & ~is_emoji]
        self._add(hidden.nonzero()[:, 0], words, (self.lengths - self.emoji_counts)[hidden])
        self._add_variants()
        self.sizes = self.lengths.numpy() + 2
        self.on_host = {name: value for name, value in vars(self).items() if isinstance(value, Tensor)}
        vars(self).update({name: value.to(device) for name, value in self.on_host.items()})

    def __len__(self):
        return len(self.sizes)

    def _add(self, origins, tokens, lengths):
        self.origins, self.tokens = torch.cat([self.origins, origins]), torch.cat([self.tokens, tokens])
        self.lengths = torch.cat([self.lengths, lengths])
        self.starts = self.lengths.cumsum(0) - self.lengths

    def _add_variants(self):
        """Small sets teach little as they are. A variant is one post's start, and then another's end or none."""
        random = np.random.default_rng(0)
        firsts = torch.repeat_interleave(self.variants * ~self.dev)
        seconds = firsts.clone()
        for source in self.source[firsts].unique():
            own = self.source[firsts] == source
            seconds[own] = torch.from_numpy(random.permutation(firsts[own].numpy()))
        shares = torch.from_numpy(random.random((3, len(firsts))))
        heads = ((0.3 + 0.7 * shares[0]) * self.lengths[firsts]).ceil().long()
        tails = (shares[1] * self.lengths[seconds] * (shares[2] < 0.7)).ceil().long().minimum(WINDOW - 2 - heads)
        starts = torch.stack([self.starts[firsts], self.starts[seconds] + self.lengths[seconds] - tails], 1)
        positions = spans(starts.flatten(), torch.stack([heads, tails], 1).flatten())[0]
        self._add(firsts, self.tokens[positions], heads + tails)

    def batches(self, rows, packs):
        """The rows in their order, each put in the last pack if it has room."""
        rows, starts, at = np.asarray(rows), [], 0
        sizes = self.sizes[rows]
        for size in sizes.tolist():
            if at % WINDOW + size > WINDOW:
                at += -at % WINDOW
            starts.append(at)
            at += size
        numbers, starts = np.divmod(starts, packs * WINDOW)
        bounds = np.searchsorted(numbers, np.arange(numbers[-1] + 2))
        totals = np.add.reduceat(sizes, bounds[:-1]).tolist()
        rows, starts = (
            torch.from_numpy(a).to(self.tokens.device).split(np.diff(bounds).tolist()) for a in (rows, starts)
        )
        for batch in zip(rows, starts, totals, strict=True):
            yield self._batch(*batch, packs)

    def _batch(self, rows, starts, total, packs):
        sizes = self.lengths[rows] + 2
        slots, owners, places = spans(starts, sizes, total)
        tokens = self.tokens[(self.starts[rows][owners] + places - 1).clamp(0, len(self.tokens) - 1)]
        tokens = tokens.masked_fill(places == 0, START).masked_fill(places == sizes[owners] - 1, END)

        def packed(values, padding):
            return values.new_full((packs * WINDOW,), padding).scatter(0, slots, values).view(packs, WINDOW)

        tokens = packed(tokens, END)
        return Batch(rows, tokens, tokens >= self.first_emoji, packed(places, 0), packed(owners, len(rows)), starts)

    def emojis_in(self, batch):
        """Each token's row in the emoji tables; the first row where it is no emoji."""
        return (batch.tokens - self.first_emoji).clamp(min=0)
