"""A BERT that takes each emoji as one token, made from its graph vector."""

import torch
from torch import nn
from torch.nn import functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

TONE = 192


class Layer(nn.Module):
    def __init__(self, width, heads, dropout):
        super().__init__()
        self.heads, self.dropout = heads, nn.Dropout(dropout)
        self.attend, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.attention_norm, self.norm = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, states, mask):
        """states: (packs, tokens, width). mask: (packs, 1, tokens, tokens), added to the attention scores."""
        queries, keys, values = self.attend(states).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = F.scaled_dot_product_attention(queries, keys, values, mask).transpose(1, 2).flatten(2)
        states = self.attention_norm(states + self.dropout(self.mix(attended)))
        return self.norm(states + self.dropout(self.down(F.gelu(self.up(states)))))


class Transformer(nn.Module):
    def __init__(self, weights, layers, heads, dropout=0.0):
        """`layers` are those of the starting model that are kept."""
        super().__init__()
        self.width = weights["table"].shape[1]
        self.table = nn.Parameter(weights["table"].clone(), requires_grad=False)
        self.positions, self.norm = nn.Parameter(weights["positions"].clone()), nn.LayerNorm(self.width)
        self.layers = nn.ModuleList(Layer(self.width, heads, dropout) for _ in layers)
        named = [("norm.", self.norm), *((f"layers.{old}.", new) for old, new in zip(layers, self.layers, strict=True))]
        for prefix, module in named:
            module.load_state_dict({name: weights[prefix + name] for name in module.state_dict()})

    def rows(self, tokens):
        return F.embedding(tokens.clamp(max=len(self.table) - 1), self.table)

    def forward(self, batch, embedded, seen):
        """embedded: (packs, tokens, width). A token attends to the `seen` tokens of its own post."""
        allowed = (batch.posts[:, :, None] == batch.posts[:, None]) & seen[:, None]
        dtype = torch.bfloat16 if embedded.is_cuda else torch.float32
        mask = torch.zeros_like(allowed, dtype=dtype).masked_fill(~allowed, -1e4)[:, None]
        states = self.norm(embedded + F.embedding(batch.positions, self.positions))
        with sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
            for layer in self.layers:
                states = layer(states, mask)
        return states


class Network(nn.Module):
    """A post's `topic` comes from the mean of its states, and its `tone` from that and its first state."""

    def __init__(self, transformer, posts):
        super().__init__()
        self.transformer, width = transformer, transformer.width
        self.emoji = nn.Linear(posts.emoji_vectors.shape[1], width)
        self.topic, self.tone = nn.Linear(width, width), nn.Linear(2 * width, TONE)
        self.heads = nn.ModuleDict({task: nn.Linear(TONE, len(posts.names[task])) for task in posts.TASKS})
        with torch.no_grad():
            nn.init.eye_(self.topic.weight)
            # An emoji's token starts near the pieces of its name.
            names = transformer.table[posts.emoji_names].mean(1)
            vectors = F.pad(posts.emoji_vectors, (0, 1), value=1)
            solved = torch.linalg.solve(vectors.T @ vectors + torch.eye(vectors.shape[1]), vectors.T @ names)
            self.emoji.weight.copy_(2 * solved[:-1].T)
            self.emoji.bias.copy_(solved[-1])

    def forward(self, batch, emoji_vectors, rows=None):
        """emoji_vectors: (packs, tokens, graph width), read where the token is an emoji."""
        rows = self.transformer.rows(batch.tokens) if rows is None else rows
        embedded = torch.where(batch.is_emoji[..., None], self.emoji(emoji_vectors).float(), rows)
        states = self.transformer(batch, embedded, torch.ones_like(batch.is_emoji))
        mean = batch.means(states)
        tone = self.tone(torch.cat([states.flatten(0, 1)[batch.starts], mean], 1))
        return F.normalize(self.topic(mean).float()), tone.float()

    def logits(self, tone):
        return {task: head(tone).float() for task, head in self.heads.items()}
