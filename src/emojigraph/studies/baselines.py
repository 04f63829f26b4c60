"""The emoji vectors that the graph's are compared with."""

import gzip
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from sklearn.utils.extmath import randomized_svd
from torch.nn import functional as F

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.quantized import Quantized
from emojigraph.errors import InputError
from emojigraph.numeric import Floats
from emojigraph.numeric.dense import unit
from emojigraph.numeric.ragged import number
from emojigraph.text.meanings import counted_as, description, in_words
from emojigraph.text.scripts import is_chinese
from emojigraph.text.terms import Terms

_WIDTH = 160
_EMOJI2VEC_STEPS, _EMOJI2VEC_RATE = 200, 0.03


@dataclass(frozen=True)
class Corpus:
    """What a baseline may learn from. A name is no label, so `emojis` has those of the held-out posts too."""

    terms: Terms
    emojis: list[str]
    encode: Callable[[list[str]], Floats]
    """The backbone."""
    seed: int
    file: str | None

    def read(self, texts: list[str]) -> Floats:
        vectors = self.encode(texts)
        known = vectors.any(1, keepdims=True)
        return unit(vectors - vectors.sum(0) / max(int(known.sum()), 1)) * known


def _random(draw: int) -> Callable[[Corpus], Floats]:
    return lambda corpus: np.random.default_rng([corpus.seed, draw]).normal(size=(len(corpus.emojis), _WIDTH))


def _translated(corpus: Corpus) -> Floats:
    language = "zh" if is_chinese(" ".join(corpus.terms.names[i] for i in corpus.terms.ids[:20_000])) else "en"
    return corpus.read([in_words(emoji, corpus.terms.lexicon, language) for emoji in corpus.emojis])


def _emoji2vec(corpus: Corpus) -> Floats:
    """Eisner et al.: an emoji's vector learns to tell its own names and keywords from others, one for one."""
    described = [description(emoji, corpus.terms.lexicon).split(", ") for emoji in corpus.emojis]
    phrases, own = number(phrase for row in described for phrase in row)
    vectors = torch.from_numpy(corpus.read(phrases))
    owners = torch.arange(len(described)).repeat_interleave(torch.tensor(list(map(len, described))))
    table = torch.zeros(len(described), vectors.shape[1], requires_grad=True)
    optimizer, random = torch.optim.Adam([table], _EMOJI2VEC_RATE), np.random.default_rng(corpus.seed)
    for _ in range(_EMOJI2VEC_STEPS):
        scores = table @ vectors.T
        loss = F.softplus(-scores[owners, own]) + F.softplus(scores[owners, random.permutation(own)])
        optimizer.zero_grad()
        loss.mean().backward()
        optimizer.step()
    return table.detach().numpy()


def _co_occurrence(corpus: Corpus) -> Floats:
    """Factors of the positive mutual information between emojis that share a post."""
    columns = {name: i for i, name in enumerate(corpus.terms.names) if corpus.terms.is_emoji[i]}
    present = corpus.terms.presence()[:, [columns[emoji] for emoji in corpus.emojis]]
    counts = (present.T @ present).toarray()
    np.fill_diagonal(counts, 0)
    expected = np.outer(counts.sum(1), counts.sum(0)) / max(counts.sum(), 1)
    information = np.log(np.maximum(counts / np.maximum(expected, 1e-9), 1))
    left, strengths, _ = randomized_svd(information, min(_WIDTH, len(counts)), random_state=corpus.seed)
    return left * np.sqrt(strengths) * information.any(1, keepdims=True)


def _from_file(corpus: Corpus) -> Floats:
    """As in the paper, an emoji that the file lacks gets zeros."""
    assert corpus.file
    found = read_vectors(corpus.file)
    found = {counted_as(name, corpus.terms.lexicon): vector for name, vector in reversed(found.items())}
    if found.keys().isdisjoint(corpus.emojis):
        raise InputError(f"{corpus.file} has none of the posts' emojis. Give --vectors a file of emoji vectors.")
    zeros = 0 * next(iter(found.values()))
    return np.stack([found.get(emoji, zeros) for emoji in corpus.emojis])


def read_vectors(file: str) -> dict[str, Floats]:
    """word2vec's format: a line of the count and the width, and then each word, a space and its numbers."""
    path = Path(file).expanduser()
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    try:
        header, body = data.split(b"\n", 1)
        count, width = map(int, header.split())
        if ".bin" in path.suffixes:
            records = re.findall(rb"(?s)\n?([^ ]+) (.{%d})" % (4 * width), body)
            rows = [(word, np.frombuffer(numbers, "<f4")) for word, numbers in records]
        else:
            rows = [
                (cells[0], np.array(cells[1:], np.float32)) for line in body.splitlines() if (cells := line.split())
            ]
        if len(rows) != count or any(len(vector) != width for _, vector in rows):
            raise ValueError
        return {word.decode(): vector for word, vector in rows}
    except ValueError as error:
        raise InputError(f"{file} is not in word2vec's format: as text, or as binary if named .bin.") from error


_TABLES: dict[str, Callable[[Corpus], Floats]] = {
    "zeros": lambda corpus: np.zeros((len(corpus.emojis), 1)),
    "random 1": _random(1),
    "random 2": _random(2),
    "translated": _translated,
    "emoji2vec": _emoji2vec,
    "co-occurrence": _co_occurrence,
    "file": _from_file,
}


def with_baseline(vectors: Embeddings, name: str, corpus: Corpus) -> Embeddings:
    """The same text vectors beside a baseline's emoji vectors, each of length one or zero."""
    table = unit(_TABLES[name](corpus).astype(np.float32)) if corpus.emojis else np.zeros((0, 1), np.float32)
    bridge = np.zeros((vectors.text.width, table.shape[1]), np.float32)
    changed = replace(vectors, emojis=corpus.emojis, emoji_table=Quantized.of(table), bridge=bridge)
    text, sums = np.hsplit(changed.of_terms(corpus.terms), [vectors.text.width])
    bridge = np.linalg.solve(text.T @ text + np.eye(len(bridge), dtype=np.float32), text.T @ sums)
    return replace(changed, bridge=bridge, words=[], word_table=Quantized.of(table[:0]))
