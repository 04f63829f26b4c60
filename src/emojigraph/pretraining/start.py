"""Where training starts: vectors in closed form from the corpus's counts, or earlier vectors extended to the corpus."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from emojigraph.arrays import Floats, Ints, count_matrix, offsets_of, unit
from emojigraph.graph.build import Edges, Graph
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.pretraining.recipes import Recipe
from emojigraph.pretraining.text_vectors import Bags
from emojigraph.text.grams import Index
from emojigraph.text.terms import Terms

_CONTEXT_WORDS = 4000
_CONTEXT_POSTS = 800_000


class Start(NamedTuple):
    grams: Index
    table: Floats
    """A row for each key of the index."""
    nodes: Floats
    """A unit row for each node of the graph."""


def starting_vectors(terms: Terms, bags: Bags, graph: Graph, recipe: Recipe, earlier: Embeddings | None) -> Start:
    index = _index(bags, recipe, earlier)
    posts = count_matrix(index.find(bags.keys), bags.offsets, len(index))
    table = _extended(posts, index, earlier) if earlier else _from_counts(posts[:_CONTEXT_POSTS], terms, graph, recipe)
    post_vectors = unit(posts @ table)
    centred = post_vectors - post_vectors.mean(0)
    words = _mean_of_posts(centred, graph.edges["post-word"], graph.nodes["word"])
    emojis = _mean_of_posts(centred, graph.edges["post-emoji"], graph.nodes["emoji"])
    if earlier and earlier.width == earlier.text.width:
        known = earlier.word_vectors([terms.names[i] for i in graph.words])
        words = np.where(known.any(1, keepdims=True), known, words)
        known = earlier.emoji_vectors([terms.names[i] for i in graph.emojis], terms.lexicon)
        emojis = np.where(known.any(1, keepdims=True), known, emojis)
    return Start(index, table, np.vstack([post_vectors, words, emojis]))


def _index(bags: Bags, recipe: Recipe, earlier: Embeddings | None) -> Index:
    """The earlier keys, and the corpus's most frequent others."""
    kept = earlier.text.index.keys if earlier else np.zeros(0, np.uint32)
    keys, counts = np.unique(bags.keys, return_counts=True)
    new = (keys != 0) & (counts >= 3) & ~np.isin(keys, kept)
    # A pair must be twice as frequent as a word to earn a row: its words already say most of what it does.
    worth = counts / (1 + np.isin(keys, bags.keys[bags.first != bags.second]))
    best = np.argsort(-worth[new], kind="stable")[: recipe.max_grams]
    return Index(np.union1d(kept, keys[new][best]))


def _rarity(posts: sparse.csr_array) -> Floats:
    """How much each key weighs in a post's sum: near 1 for rare keys, and little for the commonest."""
    share = np.bincount(posts.indices, minlength=posts.shape[1]) / max(posts.shape[0], 1)
    return (0.05 / (0.05 + share)).astype(np.float32)


def _from_counts(posts: sparse.csr_array, terms: Terms, graph: Graph, recipe: Recipe) -> Floats:
    """Factorise the positive mutual information between keys and the frequent words and emojis of their posts."""
    context = np.concatenate([graph.words[:_CONTEXT_WORDS], graph.emojis])
    counts = (posts.T @ terms.presence()[: posts.shape[0]][:, context]).tocoo()
    rows, columns = counts.sum(1), counts.sum(0) ** 0.75
    # Taking a half from each count keeps a single chance meeting from looking like a strong tie.
    counts.data = np.log((counts.data - 0.5) * columns.sum() / (rows[counts.row] * columns[counts.col])).clip(0)
    counts.eliminate_zeros()
    table = np.random.default_rng(recipe.seed).normal(0, 0.01, (posts.shape[1], recipe.text_width)).astype(np.float32)
    if rank := min(recipe.text_width, *counts.shape) * bool(counts.nnz):
        left, strengths, _ = randomized_svd(counts.tocsr(), rank, n_iter=2, random_state=recipe.seed)
        factors = unit(left * np.sqrt(strengths))
        table[:, :rank] += factors - factors.mean(0)
    return unit(table) * _rarity(posts)[:, None]


def _extended(posts: sparse.csr_array, index: Index, earlier: Embeddings) -> Floats:
    """The earlier table, in which each new key starts near the posts that hold it."""
    rows = earlier.text.index.find(index.keys)
    new = rows == len(earlier.text.index)
    table = np.zeros((len(index), earlier.text.width), np.float32)
    table[~new] = earlier.text.table.floats[rows[~new]]
    vectors = unit(posts @ table)
    weights = _rarity(posts) / (np.bincount(posts.indices, minlength=len(index)) + 10).astype(np.float32)
    table[new] = posts[:, new].T @ (vectors - vectors.mean(0)) * weights[new, None]
    return table


def _mean_of_posts(posts: Floats, edges: Edges, nodes: range) -> Floats:
    offsets: Ints = offsets_of(np.bincount(edges.sources, minlength=len(posts)))
    means = count_matrix(edges.targets - nodes.start, offsets, len(nodes)).T @ posts
    # A little noise, so that no node starts at zero, where it has no direction to learn from.
    return unit(unit(means) + np.random.default_rng(0).normal(0, 0.01, means.shape).astype(np.float32))
