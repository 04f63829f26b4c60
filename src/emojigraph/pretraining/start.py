"""Where training starts: vectors in closed form from the corpus's counts, or earlier vectors extended to the corpus."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.ngram_table import Bags, bags_of
from emojigraph.execution.parallel import on_threads
from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.dense import unit
from emojigraph.numeric.ragged import lengths_of, selected
from emojigraph.numeric.sparse_rows import SparseRows, count_matrix
from emojigraph.pretraining.graph import Graph
from emojigraph.pretraining.recipes import Recipe
from emojigraph.storage.scratch import stored
from emojigraph.text.grams import Grams, Index, word_parts
from emojigraph.text.terms import Terms

_CONTEXT_WORDS = 4000
_SAMPLE_TERMS = 12_000_000  # the table starts from this much of the corpus, whose posts are in no order


class NodeRows:
    """Each node as rows of the table, filled in a batch at a time. Room that is never filled takes no memory."""

    def __init__(self, room: int, graph: Graph) -> None:
        self.rows = np.empty(room, np.int32)
        self.words = np.empty((room, 2), np.min_scalar_type(graph.nodes["word"].start - graph.size - 1))
        """The one or two word nodes that each row stands for, counted from the first word; or -1."""
        self.offsets = np.zeros(graph.size + 2, np.int64)
        self._nodes = 0

    def add(self, rows: Ints, words: Ints | int, offsets: Ints) -> None:
        first = self.offsets[self._nodes]
        self.rows[first : first + len(rows)], self.words[first : first + len(rows)] = rows, words
        self.offsets[self._nodes : self._nodes + len(offsets)] = first + offsets
        self._nodes += len(offsets) - 1


class Start(NamedTuple):
    grams: Index
    table: Floats
    """A row for each key of the index."""
    nodes: Floats
    """A unit row for each node of the graph, and one of zeros."""
    texts: NodeRows


def starting_vectors(terms: Terms, graph: Graph, recipe: Recipe, earlier: Embeddings | None) -> Start:
    by_term = word_parts(terms)
    sample = terms.part(slice(0, max(int(terms.offsets.searchsorted(_SAMPLE_TERMS)), 1)))
    index, table = _table(sample, by_term, graph, recipe, earlier)
    keys, own = lengths_of(by_term.offsets) + 1, graph.size - len(terms)
    texts = NodeRows(sum(int(keys.take(part.ids).sum()) for _, part in terms.batches()) + own + 1, graph)
    batches = on_threads(partial(_read, by_term, index, table, graph), terms.batches())
    nodes = stored(_node_vectors(terms, graph, earlier, batches, texts))
    # A word or an emoji has a row of its own after the keys', and so has the empty slot.
    texts.add(len(index) + np.arange(own + 1), -1, np.arange(own + 2))
    return Start(index, table, nodes, texts)


class _Batch(NamedTuple):
    texts: tuple[Ints, Ints, Ints]
    vectors: Floats
    sums: Floats
    """For each word and emoji node: the sum of the vectors that it is linked to."""


def _table(
    terms: Terms, by_term: Grams, graph: Graph, recipe: Recipe, earlier: Embeddings | None
) -> tuple[Index, Floats]:
    bags = bags_of(terms.without_emojis, by_term)
    index = _index(bags, recipe, earlier)
    posts = count_matrix(index.find(bags.keys), bags.offsets, len(index))
    del bags
    return index, _extended(posts, index, earlier) if earlier else _from_counts(posts, terms, graph, recipe)


def _read(by_term: Grams, index: Index, table: Floats, graph: Graph, batch: tuple[int, Terms]) -> _Batch:
    first, terms = batch
    posts, bags = len(graph.nodes["post"]), bags_of(terms.without_emojis, by_term)
    rows = index.find(bags.keys)
    places, offsets = selected(rows < len(index), bags.offsets)
    word_of = (graph.node_of - posts).clip(-1)
    words = np.stack([word_of[bags.first[places]], word_of[bags.second[places]]], 1)
    vectors = unit(SparseRows.counting(rows[places], offsets, len(index)) @ table)
    sums = np.zeros((graph.size - posts, table.shape[1]), np.float32)
    for edges in (graph.edges["post-word"], graph.edges["post-emoji"]):
        starts = edges.sources.searchsorted(np.arange(first, first + len(terms) + 1, dtype=np.int32))
        sums += count_matrix(edges.targets[starts[0] : starts[-1]] - posts, starts - starts[0], len(sums)).T @ vectors
    return _Batch((rows[places], words, offsets), vectors, sums)


def _node_vectors(
    terms: Terms, graph: Graph, earlier: Embeddings | None, batches: Iterable[_Batch], texts: NodeRows
) -> Iterator[Floats]:
    """Those of the posts, a batch at a time; then a word's or an emoji's, from its posts or from earlier vectors."""
    total: Any = 0
    sums: Any = 0
    for text, vectors, linked in batches:
        texts.add(*text)
        total, sums = total + vectors.sum(0, dtype=np.float64), sums + linked
        yield vectors
    degrees = np.zeros(graph.size, np.int64)
    for kind in ("post-word", "post-emoji"):
        np.add.at(degrees, graph.edges[kind].targets, 1)
    means = unit(sums - degrees[len(terms) :, None] * total / len(terms))
    # A little noise, so that no node starts at zero, where it has no direction to learn from.
    means = unit(means + np.random.default_rng(0).normal(0, 0.01, means.shape))
    if earlier and earlier.width == earlier.text.width:
        words, emojis = ([terms.names[i] for i in ids] for ids in (graph.words, graph.emojis))
        known = np.vstack([earlier.word_vectors(words), earlier.emoji_vectors(emojis, terms.lexicon)])
        means = np.where(known.any(1, keepdims=True), known, means)
    yield means


def _index(bags: Bags, recipe: Recipe, earlier: Embeddings | None) -> Index:
    """The earlier keys, and the corpus's most frequent others."""
    keys, counts = np.unique(bags.keys, return_counts=True)
    new = (keys != 0) & (counts >= 3) & ~(earlier.text.knows(keys) if earlier else np.False_)
    # A pair must be twice as frequent as a word to earn a row: its words already say most of what it does.
    pairs = np.sort(bags.keys[bags.first != bags.second])
    worth = counts[new] / (1 + (pairs.searchsorted(keys[new], "right") > pairs.searchsorted(keys[new])))
    best = np.argsort(-worth, kind="stable")[: recipe.max_grams]
    return earlier.text.extended_to(keys[new][best]) if earlier else Index(np.sort(keys[new][best]))


def _sif_weights(posts: sparse.csr_array) -> Floats:
    """Smooth inverse frequency: near 1 for rare keys, and little for the commonest."""
    share = np.bincount(posts.indices, minlength=posts.shape[1]) / max(posts.shape[0], 1)
    return (0.05 / (0.05 + share)).astype(np.float32)


def _from_counts(posts: sparse.csr_array, terms: Terms, graph: Graph, recipe: Recipe) -> Floats:
    """Factorise the positive mutual information between keys and the frequent words and emojis of their posts."""
    from sklearn.utils.extmath import randomized_svd  # takes a second, which most runs need not wait

    context = np.concatenate([graph.words[:_CONTEXT_WORDS], graph.emojis])
    counts = (posts.T @ terms.presence()[:, context]).tocoo()
    rows, columns = counts.sum(1), counts.sum(0) ** 0.75
    # Taking a half from each count keeps a single chance meeting from looking like a strong tie.
    counts.data = np.log((counts.data - 0.5) * columns.sum() / (rows[counts.row] * columns[counts.col])).clip(0)
    counts.eliminate_zeros()
    table = np.random.default_rng(recipe.seed).normal(0, 0.01, (posts.shape[1], recipe.text_width)).astype(np.float32)
    if rank := min(recipe.text_width, *counts.shape) * bool(counts.nnz):
        left, strengths, _ = randomized_svd(counts.tocsr(), rank, n_iter=2, random_state=recipe.seed)
        factors = unit(left * np.sqrt(strengths))
        table[:, :rank] += factors - factors.mean(0)
    return unit(table) * _sif_weights(posts)[:, None]


def _extended(posts: sparse.csr_array, index: Index, earlier: Embeddings) -> Floats:
    """The earlier table, in which each new key starts near the posts that hold it."""
    table, new = earlier.text.vectors_of(index.keys), ~earlier.text.knows(index.keys)
    vectors = unit(posts @ table)
    vectors -= vectors.mean(0)
    weights = _sif_weights(posts) / (np.bincount(posts.indices, minlength=len(index)) + 10).astype(np.float32)
    table[new] = posts[:, new].T @ vectors * weights[new, None]
    return table
