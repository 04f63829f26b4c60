"""Which posts are copies of one another: retweets, quotes, cut-off texts, and texts with an emoji or a tag added."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy

from emojigraph.numeric import Flags, Floats, Ints
from emojigraph.numeric.ragged import lengths_of, offsets_of, owners
from emojigraph.numeric.sparse_rows import count_matrix
from emojigraph.text.grams import runs
from emojigraph.text.terms import IN_HASHTAG, Terms, hashes_of
from emojigraph.text.tokens import Kind

_REPOST_WORDS = hashes_of(["rt", "via", "repost", "转发", "轉發", "微博", "回复", "回覆"])
_QUOTE_MARKS, _QUOTE_WORDS = hashes_of(["rt", "qt", "via", "/"]), 5
_CONTAINMENTS = (0.6, 0.8, 1.0)
"""The share of a post's shingles that its copy has too. A higher one is asked of posts that follow one template."""
_TEMPLATE_SHARE, _TEMPLATE_TEXTS = 0.1, 20  # of the distinct texts
_ANCHORS = 3
_LONG_OVERLAP, _RARE_POSTS = 8, 4  # shingles; posts
_CHUNK = 50_000  # pairs of posts


def copy_groups(terms: Terms) -> Ints:
    """For each post, a number that its exact and near copies share.

    Posts are compared by their shingles, which are pairs of words. Each is compared only with the shortest post whose
    rarest shingles it has, so the time grows about as the number of words does.
    """
    is_word = np.isin(terms.kinds, (Kind.WORD, Kind.NUMBER)) & ~np.isin(terms.hashes, _REPOST_WORDS)
    kept = is_word[terms.ids] & (terms.marks & IN_HASHTAG == 0)
    words = terms.keep(kept)
    prints = np.where(lengths_of(words.offsets) > 0, words.fingerprints(), terms.fingerprints(with_emojis=False))
    prints = np.where(prints > 0, prints, terms.fingerprints())
    # What a repost quotes is compared as a post of its own, since the comment before it may be the longer part.
    quotes, reposts = _quotes(terms, kept)
    both = replace(
        words,
        ids=np.append(words.ids, quotes.ids),
        offsets=np.append(words.offsets, len(words.ids) + quotes.offsets[1:]),
    )
    both = replace(both, marks=np.append(words.marks, quotes.marks))
    _, firsts, exact = np.unique(np.append(prints, quotes.fingerprints()), return_index=True, return_inverse=True)
    quoting = exact[reposts], exact[len(terms) :], np.full(len(reposts), _CONTAINMENTS[0])
    links: Any = map(np.append, _overlaps(*_shared_shingles(both.take(firsts))), quoting)
    return _clusters(len(firsts), *links)[exact[: len(terms)]]


def _quotes(terms: Terms, kept: Flags) -> tuple[Terms, Ints]:
    """The kept terms after each `RT @name` or `//@name`, if enough to tell a post by, and whose they are."""
    is_mark = np.isin(terms.hashes, _QUOTE_MARKS)[terms.ids[:-1]] & (terms.kinds == Kind.MENTION)[terms.ids[1:]]
    starts = np.flatnonzero(is_mark)
    ends = np.minimum(np.append(starts[1:], len(kept)), terms.offsets[terms.posts[starts] + 1])
    quotes = replace(terms, offsets=np.append(np.column_stack([starts, ends]), len(kept))).keep(kept)
    long = np.flatnonzero(lengths_of(quotes.offsets)[::2] >= _QUOTE_WORDS)
    return quotes.take(2 * long), terms.posts[starts[long]]


def _shared_shingles(words: Terms) -> "tuple[scipy.sparse.csr_array, Ints]":
    """Posts × the shingles that stand in several, rarest first; and how many shingles each post has in all."""
    keys = runs(words.hashes[words.ids], words.offsets, 2)
    found = np.sort((keys.astype(np.uint64) << np.uint64(32) | words.posts.astype(np.uint64))[keys > 0])
    found = found[np.diff(found, prepend=np.uint64(0)) > 0]
    posts, keys = found.astype(np.int32), (found >> np.uint64(32)).astype(np.uint32)
    counts = np.diff(np.flatnonzero(np.diff(keys, prepend=np.uint32(0))), append=len(keys))
    by_shingle = count_matrix(posts[(counts > 1).repeat(counts)], offsets_of(counts[counts > 1]), len(words))
    rarest_first = np.argsort(counts[counts > 1], kind="stable")
    return by_shingle[rarest_first].T.tocsr(), np.bincount(posts, minlength=len(words))


def _overlaps(shared: "scipy.sparse.csr_array", sizes: Ints) -> tuple[Ints, Ints, Floats]:
    """Pairs of posts that may be copies, and the share of the shorter one's shingles that both have."""
    posts, shingles = owners(shared.indptr), shared.indices
    may_be_copy = lengths_of(shared.indptr) >= np.maximum(_CONTAINMENTS[0] * sizes, 2)
    anchors = np.flatnonzero(may_be_copy[posts] & (np.arange(len(posts)) - shared.indptr[posts] < _ANCHORS))
    anchors = anchors[np.argsort(sizes[posts[anchors]], kind="stable")]
    anchored, firsts = np.unique(shingles[anchors], return_index=True)
    shortest = np.full(shared.shape[1], -1)
    shortest[anchored] = posts[anchors[firsts]]
    met = np.flatnonzero((shortest[shingles] >= 0) & (shortest[shingles] != posts))
    pairs, firsts = np.unique(shortest[shingles[met]] << 32 | posts[met], return_index=True)
    one, other = pairs >> 32, pairs & 0xFFFFFFFF

    # A few common words, such as "I love you", make no copy of every post that has them.
    is_rare = np.bincount(shingles)[shingles[met[firsts]]] <= _RARE_POSTS
    smaller = np.minimum(sizes[one], sizes[other])
    possible = is_rare | (smaller >= _LONG_OVERLAP) | (2 * smaller > np.maximum(sizes[one], sizes[other]))
    one, other, is_rare, smaller = one[possible], other[possible], is_rare[possible], smaller[possible]
    parts = np.array_split(np.arange(len(one)), len(one) // _CHUNK + 1)
    both = np.concatenate([shared[one[part]].multiply(shared[other[part]]).sum(1) for part in parts])
    is_telling = (both >= _LONG_OVERLAP // 2 + 1) | (is_rare & (both >= 2))
    return one, other, is_telling * both / np.maximum(smaller, 1)


def _clusters(count: int, one: Ints, other: Ints, containments: Floats) -> Ints:
    from scipy.sparse.csgraph import connected_components  # a tenth of a second that predicting need not wait

    linked: Flags = containments > 0
    in_template = np.ones(count, bool)
    for least in _CONTAINMENTS:
        linked &= ~in_template[one] | (containments >= least)
        links = scipy.sparse.coo_array((np.ones(linked.sum()), (one[linked], other[linked])), (count, count))
        clusters = connected_components(links, directed=False)[1]
        in_template = np.bincount(clusters)[clusters] > max(_TEMPLATE_SHARE * count, _TEMPLATE_TEXTS)
    return clusters
