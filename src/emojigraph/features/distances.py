"""How far a post lies from each category's mean, in five spaces, at word and at sentence level."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.encoder import Encoder
from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.word_vectors import WordVectors
from emojigraph.features.ngrams import Words
from emojigraph.numeric import Floats
from emojigraph.numeric.dense import unit
from emojigraph.numeric.sparse_rows import row_maxima
from emojigraph.storage.state import Saved


class View(NamedTuple):
    """Some posts in one space."""

    present: "scipy.sparse.csr_array"
    """Posts × terms."""
    words: "Floats | scipy.sparse.csr_array"
    """A row for each term."""
    posts: "Floats | scipy.sparse.csr_array"


def distances(vectors: "Floats | scipy.sparse.csr_array", means: Floats) -> Floats:
    """(rows, classes, 3): the Euclidean, Manhattan and cosine distance from each row to each of `means`."""
    products, lengths = vectors @ means.T, np.sqrt((vectors * vectors).sum(1))[:, None]
    mean_lengths = np.linalg.norm(means, axis=1)
    if isinstance(vectors, np.ndarray):
        from scipy.spatial.distance import cdist

        manhattan = cdist(vectors, means, "cityblock")
    else:
        # Where a row is zero, it is as far from a mean as the origin is.
        met = means.T[vectors.indices]
        owners = scipy.sparse.csr_array(
            (np.ones(len(met), np.float32), np.arange(len(met)), vectors.indptr), (len(products), len(met))
        )
        manhattan = np.abs(means).sum(1) + owners @ (np.abs(vectors.data[:, None] - met) - np.abs(met))
    euclidean = np.sqrt(np.maximum(lengths**2 - 2 * products + mean_lengths**2, 0))
    return np.stack(
        [euclidean, manhattan, 1 - products / np.maximum(lengths * mean_lengths, 1e-9)], 2, dtype=np.float32
    )


def _nearest_word(view: View, means: Floats) -> Floats:
    """For each post, the least distance of any of its words that the space knows. NaN if there is none."""
    by_word = distances(view.words, means)
    by_word[abs(view.words).sum(1) == 0] = np.nan
    return -row_maxima(view.present, -by_word)


@dataclass(frozen=True, eq=False)
class Distances(Saved):
    """TF-IDF, word2vec and fastText read a post without its emojis. The transformer and the graph read it whole."""

    tfidf: Words
    word2vec: WordVectors
    fasttext: WordVectors
    means: dict[str, Floats]
    """For each space and level: (classes, width)."""

    @classmethod
    def unlabelled(cls, inputs: Inputs, vectors: Embeddings, seed: int) -> "Distances":
        """The parts that need no labels."""
        plain = inputs.without_emojis()
        tfidf = Words.fit(plain, np.ones((len(plain), 1), np.float32), vectors)[0]
        return cls(tfidf, WordVectors.train(plain.terms, seed), WordVectors.train(plain.terms, seed, subwords=True), {})

    def with_means(self, inputs: Inputs, targets: Floats, vectors: Embeddings, encoder: Encoder) -> "Distances":
        """With each category's means over its posts, which must not be the posts that are measured."""
        members = (targets > 0).astype(np.float32)
        members /= np.maximum(members.sum(0), 1)
        means = {}
        for name, view in self._views(inputs, vectors, encoder):
            shares = members / np.maximum(np.diff(view.present.indptr), 1)[:, None]
            means[f"{name}_words"] = (view.words.T @ (view.present.T @ shares)).T.astype(np.float32)
            means[f"{name}_posts"] = (view.posts.T @ members).T.astype(np.float32)
        return replace(self, means=means)

    def _views(self, inputs: Inputs, vectors: Embeddings, encoder: Encoder) -> Iterator[tuple[str, View]]:
        assert inputs.encoded is not None
        plain, terms = inputs.without_emojis(), inputs.terms
        scaled, words = (part.tocsr() for part in self.tfidf.transform(plain, vectors))
        yield "tfidf", View(plain.terms.presence(), words * np.float32(0.1), scaled @ words)
        for name, table in (("word2vec", self.word2vec), ("fasttext", self.fasttext)):
            words = table.of(terms)
            yield name, View(plain.terms.presence(), words, unit(plain.terms.counts @ words))
        yield (
            "transformer",
            View(terms.presence(), unit(encoder.word_vectors(terms.names)), unit(inputs.encoded)),
        )
        words, emojis = vectors.word_vectors(terms.names), np.flatnonzero(terms.is_emoji)
        words[emojis] = vectors.emoji_vectors([terms.names[i] for i in emojis])
        yield "graph", View(terms.presence(), words, vectors.of_terms(terms))

    def measure(self, inputs: Inputs, vectors: Embeddings, encoder: Encoder) -> Floats:
        """(posts, classes, 30)."""
        parts = []
        for name, view in self._views(inputs, vectors, encoder):
            parts += [
                _nearest_word(view, self.means[f"{name}_words"]),
                distances(view.posts, self.means[f"{name}_posts"]),
            ]
        return np.concatenate(parts, 2)
