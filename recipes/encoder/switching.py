"""Code-switching: words swapped for their like in other languages, for the many that our posts are not in."""

import torch
from torch.nn import functional as F

from encoder.fitting import autocast
from encoder.packing import END, START, Batch

_CHOICES, _LEAST_COSINE, _NEAR_BEST = 12, 0.8, 0.04
_SCRIPT_SHARES = (6, 2, 0.5, 1, 0.5, 1, 1, 1, 1.5, 0.5)  # as `vocabulary.SCRIPTS`
_SWITCHED_WORDS = 0.8


class Switcher:
    """The dictionary is the starting model's own: the pieces whose vectors, each as a sentence, lie nearest."""

    def __init__(self, start, posts):
        self.is_word, self.continues = (F.pad(flags, (0, 1)) for flags in (posts.scripts >= 0, posts.continues.bool()))
        self.shares = torch.tensor(_SCRIPT_SHARES, device=posts.tokens.device)
        vectors, pieces = _piece_vectors(start), torch.arange(posts.first_emoji, device=posts.tokens.device)
        choices = []
        for script in range(len(_SCRIPT_SHARES)):
            words = pieces[posts.scripts == script]
            nearest = [(part @ vectors[words].T).topk(_CHOICES) for part in vectors.split(8192)]
            cosines, places = (torch.cat(side) for side in zip(*nearest, strict=True))
            # In its own script a word is its own nearest, so the second sets the bar.
            good = (cosines > _LEAST_COSINE) & (cosines > cosines[:, 1:2] - _NEAR_BEST)
            counts = good.sum(1, keepdim=True)
            cycled = words[places].gather(1, torch.arange(_CHOICES, device=words.device) % counts.clamp(min=1))
            choices.append(torch.where(counts > 0, cycled, pieces[:, None]))
        self.choices = torch.stack(choices)

    def switch(self, batch, share):
        """In a share of the posts, most whole words go into one script."""
        device, pieces = batch.tokens.device, batch.tokens.clamp(max=self.choices.shape[1])
        chosen = torch.rand(len(batch.rows) + 1, device=device) < share
        scripts = torch.multinomial(self.shares, len(chosen), replacement=True)[batch.posts]
        wanted = self.is_word[pieces] & ~self.continues[pieces.roll(-1, 1)] & chosen[batch.posts]
        wanted &= torch.rand(pieces.shape, device=device) < _SWITCHED_WORDS
        others = self.choices[scripts, pieces * wanted, torch.randint_like(pieces, _CHOICES)]
        batch.tokens = torch.where(wanted, others, batch.tokens)


@torch.no_grad()
def _piece_vectors(start):
    device, vectors = start.table.device, []
    for pieces in torch.arange(len(start.table), device=device).split(8192):
        tokens = torch.stack([torch.full_like(pieces, START), pieces, torch.full_like(pieces, END)], 1)
        tokens = F.pad(tokens, (0, 5), value=END)  # attention's kernels want a multiple of eight
        positions = torch.arange(8, device=device).expand_as(tokens)
        batch = Batch(pieces, tokens, tokens < 0, positions, torch.zeros_like(tokens), pieces)
        with autocast(device):
            vectors.append(F.normalize(start(batch, start.rows(tokens), positions < 3)[:, :3].mean(1)))
    return torch.cat(vectors)
