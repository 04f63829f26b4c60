"""Train the encoder that ships: the teacher's labels, the graph's links, and the starting model's geometry at once."""

from dataclasses import dataclass

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import nn
from torch.nn import functional as F

from encoder.fitting import dev_scores, fit, outputs
from encoder.network import TONE, Network, Transformer
from encoder.packing import Posts
from encoder.switching import Switcher
from encoder.teacher import LOGIT_STEP

HEADS = 12
_TEMPERATURE = 1.5
_LINKED_POSTS, _MOST_LINKS = 10, 6  # an emoji's posts to be a link's end; the emojis of a post that are
_LINK_SCALE = 4.0
_TASK_WEIGHTS = {"sentiment": 3.0, "reactions": 1.0, "humour": 1.5, "irony": 0.5, "emotion": 0.3}


@dataclass(frozen=True)
class Settings:
    layers: tuple[int, ...] = (0, 1, 3, 4, 6, 8, 9, 11)
    """Those of the starting model that the student starts from."""
    steps: int = 5500
    packs: int = 384
    rate: float = 5e-4
    table_rate: float = 2e-4
    switched: float = 0.1
    """The share of posts that are code-switched."""
    geometry: float = 6.0
    emoji_links: float = 0.3
    word_links: float = 0.3


def in_four_bits(rows):
    """Each row as whole numbers from -8 to 7, and its step. Number n stands for (n + 0.5) steps."""
    steps = 0.34 * rows.square().mean(-1, keepdim=True).sqrt() + 1e-8  # the best even grid for a normal distribution
    return (rows / steps).floor().clamp(-8, 7), steps


def rounded(rows):
    """As they will ship. Gradients pass straight through."""
    numbers, steps = in_four_bits(rows)
    return rows + ((numbers + 0.5) * steps - rows).detach()


class Student(Network):
    def __init__(self, transformer, posts):
        super().__init__(transformer, posts)
        width = posts.emoji_vectors.shape[1]
        self.to_emojis, self.to_words = (nn.Linear(transformer.width + TONE, width) for _ in range(2))
        self.emoji_offsets = nn.Parameter(torch.zeros_like(posts.emoji_vectors))
        """What an emoji's links show beyond its graph vector."""


class Lessons:
    """All that the student is held to."""

    def __init__(self, work, device):
        self.posts = posts = Posts(work, device)
        self.weights = load_file(work / "student_start.safetensors", device=str(device))
        self.labels = load_file(work / "labels.safetensors", device=str(device))
        self.start = Transformer(self.weights, range(12), HEADS).to(device).requires_grad_(False).eval()
        self.switcher = Switcher(self.start, posts)
        self.words = F.normalize(posts.word_vectors.float())
        self.word_priors = (torch.bincount(posts.word[posts.word >= 0], minlength=len(self.words)) + 0.5).log()
        self._link_emojis()
        origins = posts.on_host["origins"]
        is_labelled = (posts.on_host["repeats"] > 0)[origins] & (torch.arange(len(origins)) < posts.hidden.start)
        self.rows = torch.repeat_interleave(~posts.on_host["dev"][origins] * (1 + 2 * is_labelled)).numpy()

    def _link_emojis(self):
        """Each row's hidden emojis, as places in `linked`; and each source's own frequencies, which are not learned."""
        posts, count = self.posts, len(self.posts.emoji_vectors)
        pairs = (posts.emoji_posts * count + posts.emojis).unique()
        owners, emojis = pairs // count, pairs % count
        uses = torch.bincount(emojis, minlength=count)
        self.linked = (uses >= _LINKED_POSTS).nonzero()[:, 0]
        owners, emojis = (side[uses[emojis] >= _LINKED_POSTS] for side in (owners, emojis))
        places = torch.searchsorted(self.linked, emojis)
        ranks = torch.arange(len(owners), device=owners.device) - torch.searchsorted(owners, owners)
        links = places.new_full((len(posts.source), _MOST_LINKS + 1), -1)
        links[owners, ranks.clamp(max=_MOST_LINKS)] = places
        self.links = places.new_full((len(posts), _MOST_LINKS), -1)
        hidden = slice(posts.hidden.start, posts.hidden.stop)
        self.links[hidden] = links[posts.origins[hidden], :-1]
        shape = len(posts.names["source"]), len(self.linked)
        counts = torch.bincount(posts.source[owners] * shape[1] + places, minlength=shape[0] * shape[1])
        self.emoji_priors = (counts.view(shape) + 0.05).log()

    def read(self, model, batch, emoji_vectors):
        topic, tone = model(batch, emoji_vectors, rounded(model.transformer.rows(batch.tokens)))
        with torch.no_grad():
            words = ~batch.is_emoji
            geometry = F.normalize(batch.means(self.start(batch, self.start.rows(batch.tokens), words), words))
        both, posts = torch.cat([topic * _LINK_SCALE, tone], 1), self.posts
        ends = _LINK_SCALE * (posts.emoji_vectors + model.emoji_offsets)[self.linked]
        return model.logits(tone) | {
            "cosine": (topic * geometry).sum(1),
            "emojis": (model.to_emojis(both) @ ends.T).float()
            + self.emoji_priors[posts.source[posts.origins[batch.rows]]],
            "words": model.to_words(both),
        }

    def blurred_emojis(self, batch):
        """A vector learned on a user's posts shows only an emoji's use, and roughly. Some tokens here are like that."""
        rows, posts = self.posts.emojis_in(batch), self.posts
        chances = torch.rand(3, *rows.shape, 1, device=rows.device)
        is_blurred = chances[0] < 0.35
        vectors = posts.emoji_vectors[rows].lerp(posts.emoji_uses[rows], (1.5 * chances[1]).clamp(max=1) * is_blurred)
        noise = torch.randn_like(vectors) * vectors.shape[-1] ** -0.5 * 0.6 * chances[2] * is_blurred
        return F.normalize(vectors + noise, dim=-1)

    def losses(self, model, settings, batch):
        self.switcher.switch(batch, settings.switched)
        said = self.read(model, batch, self.blurred_emojis(batch))
        losses = {
            task: weight * _divergence(task, said[task], self.labels[task][batch.rows] * LOGIT_STEP)
            for task, weight in _TASK_WEIGHTS.items()
        }
        links, word = self.links[batch.rows], self.posts.word[self.posts.origins[batch.rows]]
        to_emojis = -said["emojis"].log_softmax(1).gather(1, links.clamp(min=0)) * (links >= 0)
        to_words = _LINK_SCALE * (said["words"] @ self.words.T).float() + self.word_priors
        return losses | {
            "geometry": settings.geometry * (1 - said["cosine"]).mean(),
            "emojis": settings.emoji_links * (to_emojis.sum(1) / (links >= 0).sum(1).clamp(min=1)).mean(),
            "words": settings.word_links * F.cross_entropy(to_words, word, ignore_index=-1, reduction="none").mean(),
        }

    def scores(self, model):
        posts = self.posts
        rows = posts.dev[posts.origins].nonzero()[:, 0]
        said = outputs(
            lambda b: self.read(model, b, posts.emoji_vectors[posts.emojis_in(b)]), posts, rows.cpu().numpy()
        )
        whole, links, sources = rows < posts.hidden.start, self.links[rows], posts.source[posts.origins[rows]]
        scores = dev_scores(posts, rows[whole].cpu().numpy(), {task: said[task][whole] for task in posts.TASKS})
        recalls = (said["emojis"].topk(6).indices[:, None] == links[..., None]).sum((1, 2)) / (links >= 0).sum(1)
        for name in ("tweets", "weibo usual", "thai", "italian", "topics"):
            scores[f"cosine/{name}"] = said["cosine"][whole & (sources == posts.names["source"].index(name))].mean()
        for name in ("tweets 2020", "emoji tweets", "corpus weibo"):
            scores[f"emojis/{name}"] = recalls[sources == posts.names["source"].index(name)].nanmean()
        return {name: round(float(score), 3) for name, score in scores.items()}


def _divergence(task, student, teacher):
    """The teacher's softened distribution from the student's: one softmax, or a sigmoid for each emotion."""
    if task == "reactions":
        student, teacher = (torch.stack([logits, torch.zeros_like(logits)], -1) for logits in (student, teacher))
        temperature = 1.0
    else:
        temperature = _TEMPERATURE
    student, teacher = ((logits / temperature).log_softmax(-1) for logits in (student, teacher))
    return temperature**2 * F.kl_div(student, teacher, reduction="batchmean", log_target=True)


def trained(lessons, settings, checkpoint):
    torch.manual_seed(0)
    posts, device = lessons.posts, lessons.posts.tokens.device
    with torch.device(device):
        model = Student(Transformer(lessons.weights, settings.layers, HEADS), posts)
    nn.init.constant_(model.heads["reactions"].bias, -4.5)
    for link in (model.to_emojis, model.to_words):
        nn.init.normal_(link.weight, std=0.002)
    table = model.transformer.table.requires_grad_(settings.table_rate > 0)
    groups = [
        {"params": [weight for weight in model.parameters() if weight is not table], "lr": settings.rate},
        {"params": [table], "lr": settings.table_rate, "weight_decay": 0.0},
    ]

    def loss_of(batch):
        return lessons.losses(model, settings, batch)

    fit(model, groups, loss_of, posts, lessons.rows, settings.packs, settings.steps, checkpoint)
    print(lessons.scores(model), flush=True)
    return model


def save(model, path):
    weights = {name: weight.half() for name, weight in model.state_dict().items()}
    numbers, steps = in_four_bits(model.transformer.table.detach())
    numbers = (numbers + 8).to(torch.uint8)
    weights["transformer.table"], weights["table_steps"] = numbers[:, ::2] << 4 | numbers[:, 1::2], steps[:, 0].half()
    # A link's score is a plain product with an emoji's vector, once the scales are in the weights.
    scales = torch.from_numpy(np.repeat([_LINK_SCALE, 1], [model.transformer.width, TONE])).to(numbers.device)
    weights["to_emojis.weight"] = (_LINK_SCALE * scales * model.to_emojis.weight).half()
    weights["to_emojis.bias"] = (_LINK_SCALE * model.to_emojis.bias).half()
    save_file(weights, path)


def save_verdicts(model, lessons, path):
    """The sentiment of each prepared post, with and without its emojis, for `sentiment-fast` to learn."""
    posts = lessons.posts

    def sentiment(batch):
        tone = model(batch, posts.emoji_vectors[posts.emojis_in(batch)], rounded(model.transformer.rows(batch.tokens)))[
            1
        ]
        return {"shares": (255 * model.logits(tone)["sentiment"].softmax(1)).round().to(torch.uint8)}

    whole, hidden = outputs(sentiment, posts, np.arange(posts.hidden.stop))["shares"].tensor_split([posts.hidden.start])
    plain = whole.index_copy(0, posts.origins[posts.hidden.start : posts.hidden.stop], hidden)
    save_file({"whole": whole.clone(), "plain": plain}, path)


def study(work, device):
    lessons = Lessons(work, device)
    model = trained(lessons, Settings(), work / "student.checkpoint")
    save(model, work / "student.safetensors")
    save_verdicts(model, lessons, work / "verdicts.safetensors")
