"""The usual blocks' scores in one compiled call. For one post, a call for each would take longer than their work."""

from typing import Any

import numpy as np

from emojigraph.encoders.embeddings import Embeddings, summed_emojis
from emojigraph.encoders.ngram_table import text_vectors
from emojigraph.features import correlation, ngrams, sentiment, style
from emojigraph.features.block import Block
from emojigraph.features.emoji_head import EmojiHead
from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.compiled import compiled, inlined
from emojigraph.numeric.dense import dot
from emojigraph.numeric.sparse_rows import distinct, product
from emojigraph.text import grams
from emojigraph.text.terms import WORD, Terms

_ORDER = ("words", "pairs", "characters", "emoji_head", "sentiment", "style", "correlation")
_STRETCH = 64  # posts, whose vectors stay in the processor's cache


class Fused:
    """Those of a model's blocks that it knows, with all that does not depend on the posts folded into their weights."""

    def __init__(self, blocks: dict[str, Block], weights: dict[str, Floats], bias: Floats) -> None:
        self.names = [name for name in _ORDER if name in blocks]
        folded = {name: _folded(blocks[name], weights[name].astype(np.float32)) for name in self.names}
        self._bias = (bias + sum(shift for _, shift in folded.values())).astype(np.float32)
        self._parts = [folded[name][0] if name in folded else None for name in _ORDER]

    def scores(self, terms: Terms, vectors: Embeddings) -> Floats:
        """With the bias."""
        text, arrays = vectors.text, (terms.ids, terms.offsets, terms.marks, terms.kinds, terms.hashes, *terms.spelled)
        tables = (text.index.lookup, text.table.values, text.table.scales, vectors.of_emojis_in(terms))
        return _scores(*arrays, *tables, self._bias, *self._parts)


def _folded(block: Any, weights: Floats) -> tuple[Any, Any]:
    """What `_scores` needs of a block, and what the block adds to the bias."""
    if isinstance(block, ngrams.NGrams):
        table = np.column_stack([weights * (block.idf * block.boost)[:, None], block.idf**2])
        table = np.pad(table, ((0, 1), (0, 0)))  # for any key that the index lacks
        return (block.index.lookup, table, block.LENGTH, float(block.LEAST_SQUARES)), 0
    if isinstance(block, EmojiHead):
        return np.ascontiguousarray(weights.T), -block.mean @ weights
    if isinstance(block, sentiment.Sentiment):
        return (block.index.lookup, block.valences, weights), 0
    if isinstance(block, style.Style):
        return weights * block.scale[:, None], -(block.mean * block.scale) @ weights
    return (block.index.lookup, block.degrees @ weights), 0


@compiled(cost=200)
def _scores(
    ids: Ints, offsets: Ints, marks: Ints, kinds: Ints, hashes: Ints, points: Ints, spans: Ints,
    lookup: Ints, table: Ints, scales: Floats, emojis: Floats, bias: Floats,
    words: Any, pairs: Any, characters: Any, head: Any, valences: Any, measures: Any, degrees: Any,
) -> Floats:  # fmt: skip
    scores = np.empty((len(offsets) - 1, len(bias)), np.float32)
    for post in range(len(scores)):
        for k in range(len(bias)):
            scores[post, k] = bias[k]
    ones, present, starts = distinct(ids, offsets, len(kinds))
    if words is not None:
        _add_ngrams(scores, product(present, starts, ones, _sums(hashes, np.arange(len(hashes) + 1), words)), words)
    if pairs is not None:
        _add_ngrams(scores, _sums(grams.runs(hashes[ids], offsets, 2), offsets, pairs), pairs)
    if characters is not None:
        keys, ends = grams.letter_runs(points, spans)
        _add_ngrams(scores, product(present, starts, ones, _sums(keys, ends, characters)), characters)
    if head is not None:
        keys, ends = grams.parts_of_words(points, spans, hashes, kinds)
        parts, rows = grams.places(keys, lookup), np.cumsum(kinds < WORD) - 1
        for first in range(0, len(scores), _STRETCH):
            own, some = scores[first : first + _STRETCH], offsets[first : first + _STRETCH + 1]
            _add_wide(own, text_vectors(ids, some, kinds, hashes, parts, ends, lookup, table, scales), head, 0)
            _add_wide(own, summed_emojis(ids, some, kinds, rows, emojis), head, table.shape[1])
    if valences is not None:
        _add(scores, sentiment.moods(ids, offsets, points, spans, kinds, hashes, valences[0], valences[1]), valences[2])
    if measures is not None:
        _add(scores, style.measures(ids, offsets, marks, kinds, hashes, spans), measures)
    if degrees is not None:
        pooled = correlation.pooled(present, starts, ones, grams.rows_of(hashes, degrees[0], degrees[1]))
        for post in range(len(scores)):
            for k in range(len(bias)):
                scores[post, k] += pooled[post, k]
    return scores


@inlined
def _sums(keys: Ints, offsets: Ints, block: Any) -> Floats:
    """For each row of keys: their weighted scores, and then their squared IDFs."""
    places, table = grams.places(keys, block[0]), block[1]
    sums = np.zeros((len(offsets) - 1, table.shape[1]), np.float32)
    for row in range(len(sums)):
        for k in range(table.shape[1]):
            total = np.float32(0)
            for i in range(offsets[row], offsets[row + 1]):
                total += table[np.uint32(places[np.uint64(i)]), k]
            sums[row, k] = total
    return sums


@inlined
def _add_ngrams(scores: Floats, sums: Floats, block: Any) -> None:
    for post in range(len(scores)):
        scale = ngrams.scale(sums[post, -1], block[2], block[3])
        for k in range(scores.shape[1]):
            scores[post, k] += scale * sums[post, k]


@inlined
def _add(scores: Floats, features: Floats, weights: Floats) -> None:
    for post in range(len(scores)):
        for j in range(len(weights)):
            for k in range(scores.shape[1]):
                scores[post, k] += features[post, j] * weights[j, k]


@inlined
def _add_wide(scores: Floats, features: Floats, by_class: Floats, first: int) -> None:
    for post in range(len(scores)):
        for k in range(len(by_class)):
            scores[post, k] += dot(features[post], by_class[k, first : first + features.shape[1]])
