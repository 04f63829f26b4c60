"""Build the graph of posts, words and emojis (section 3.1 of the graph pre-training paper)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import iadd
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from emojigraph.execution.parallel import mapped
from emojigraph.numeric import Flags, Ints
from emojigraph.numeric.ragged import offsets_of
from emojigraph.text.terms import IN_HASHTAG, Terms
from emojigraph.text.tokens import Kind

NODE_TYPES = ("post", "word", "emoji")
EDGE_TYPES = ("post-emoji", "post-word", "word-emoji")

_KEYWORD_SHARE = 0.02  # of a word's uses that are in hashtags; below this it is a "the" in #ThrowbackToThe90s


class Edges(NamedTuple):
    """Distinct edges of one type, sorted, with how often each was seen."""

    sources: Ints
    targets: Ints
    counts: Ints


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes are numbered posts first, then words, then emojis."""

    nodes: dict[str, range]
    edges: dict[str, Edges]
    words: Ints
    """The term behind each word node, most frequent first."""
    emojis: Ints
    """The term behind each emoji node, most frequent first."""
    node_of: Ints
    """Each term's node, or -1."""
    post_counts: Ints
    """In how many posts each term stands."""

    @property
    def size(self) -> int:
        return self.nodes["emoji"].stop


def build(terms: Terms, *, max_emojis: int, max_words: int, min_word_posts: int, window: int, keywords: int) -> Graph:
    """The graph of some posts.

    `window` is how many words on each side of an emoji are linked to it. A post is linked to its words that the corpus
    uses in hashtags; if those are fewer than `keywords`, its rarest other words make up the number.
    """
    counts, uses, tag_uses = reduce(iadd, mapped(_uses, (part for _, part in terms.batches())))
    # Ties go by hash, so that the graph does not depend on the order in which terms were first seen.
    ranked = np.lexsort((terms.hashes, -counts))
    words = ranked[((terms.kinds == Kind.WORD) & (counts >= min_word_posts))[ranked]][:max_words]
    emojis = ranked[(terms.is_emoji & (counts > 0))[ranked]][:max_emojis]
    bounds = np.cumsum([0, len(terms), len(words), len(emojis)]).tolist()
    nodes = {kind: range(bounds[i], bounds[i + 1]) for i, kind in enumerate(NODE_TYPES)}
    node_of = np.full(len(terms.names), -1, np.int32)
    node_of[np.concatenate([words, emojis])] = np.arange(len(terms), bounds[-1])

    count = partial(_edges, node_of, tag_uses > _KEYWORD_SHARE * uses, window, keywords)
    to_emojis, to_words, between = zip(*mapped(count, terms.batches()), strict=True)
    edges = {"post-emoji": _once(to_emojis), "post-word": _once(to_words), "word-emoji": _summed(between)}
    return Graph(nodes, edges, words, emojis, node_of, counts)


def _uses(terms: Terms) -> Any:
    """(3, terms): each one's posts, its uses, and its uses in hashtags."""
    found = terms.presence().indices, terms.ids, terms.ids[terms.marks & IN_HASHTAG > 0]
    return np.stack([np.bincount(ids, minlength=len(terms.kinds)) for ids in found])


def _edges(node_of: Ints, is_keyword: Flags, window: int, keywords: int, batch: tuple[int, Terms]) -> tuple[Edges, ...]:
    """The edges of each type that a batch of posts gives."""
    first, terms = batch
    present = terms.presence()
    once = replace(terms, ids=present.indices, marks=np.zeros(present.nnz, np.uint8), offsets=present.indptr)
    own = (
        _distinct(once.emojis.posts, node_of[once.emojis.ids]),
        _keyword_edges(terms, once, node_of, is_keyword, keywords),
    )
    return *(edges._replace(sources=edges.sources + first) for edges in own), _window_edges(terms, node_of, window)


def _once(parts: Sequence[Edges]) -> Edges:
    """The edges of successive batches of posts. Each counts once, which takes no memory to say."""
    sources, targets = (np.concatenate([part[side] for part in parts]) for side in (0, 1))
    return Edges(sources, targets, np.broadcast_to(np.int32(1), len(sources)))


def _summed(parts: Sequence[Edges]) -> Edges:
    sources, targets, counts = map(np.concatenate, zip(*parts, strict=True))
    size = int(targets.max(initial=0)) + 1
    summed = sparse.csr_array((counts, (sources, targets)), (size, size)).tocoo()
    return Edges(summed.row.astype(np.int32), summed.col.astype(np.int32), summed.data)


def _distinct(sources: Ints, targets: Ints) -> Edges:
    both = (sources >= 0) & (targets >= 0)
    pairs, counts = np.unique(sources[both].astype(np.int64) << 32 | targets[both], return_counts=True)
    return Edges((pairs >> 32).astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32), counts.astype(np.int32))


def _keyword_edges(terms: Terms, once: Terms, node_of: Ints, is_keyword: Flags, keywords: int) -> Edges:
    tagged = terms.keep(terms.marks & IN_HASHTAG > 0)
    words = once.keep(((terms.kinds == Kind.WORD) & (node_of >= 0))[once.ids])
    nodes, keyword = node_of[words.ids], is_keyword[words.ids]
    # Within each post: hashtag keywords first, then rare words before common ones.
    order = np.argsort(words.posts.astype(np.int64) << 33 | (~keyword).astype(np.int64) << 32 | 2**31 - 1 - nodes)
    kept = order[keyword[order] | (np.arange(len(order)) - words.offsets[words.posts] < keywords)]
    return _distinct(np.append(words.posts[kept], tagged.posts), np.append(nodes[kept], node_of[tagged.ids]))


def _window_edges(terms: Terms, node_of: Ints, window: int) -> Edges:
    is_word, is_emoji = (terms.kinds == Kind.WORD)[terms.ids], terms.is_emoji[terms.ids]
    words_before = offsets_of(is_word)
    word_nodes = np.append(node_of[terms.ids[is_word]], -1)
    # A run of one emoji counts once.
    at = np.flatnonzero(is_emoji & ((np.diff(terms.ids, prepend=-1) != 0) | (np.diff(terms.posts, prepend=-1) != 0)))
    posts = terms.posts[at]
    near = words_before[at, None] + np.arange(-window, window)
    inside = (near >= words_before[terms.offsets[posts], None]) & (near < words_before[terms.offsets[posts + 1], None])
    return _distinct(word_nodes[np.where(inside, near, -1)].ravel(), node_of[terms.ids[at]].repeat(2 * window))
