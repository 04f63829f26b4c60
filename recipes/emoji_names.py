"""Join what a corpus shows of each emoji with what its name and keywords say, so that every emoji has a vector."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.linalg import orthogonal_procrustes
from sklearn.utils.extmath import randomized_svd

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.quantized import Quantized
from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.dense import unit
from emojigraph.text import catalogue
from emojigraph.text.meanings import description, stand_ins
from emojigraph.text.normalising import terms_of
from emojigraph.text.terms import Terms
from emojigraph.text.tokens import Kind

_USE = 0.5  # the weight of a well-used emoji's trained vector, beside one for its description
_TRUSTED_POSTS = 30  # with this many posts, an emoji's use counts half as much as it ever will


def with_names(vectors: Embeddings, posts: Ints) -> Embeddings:
    """Vectors for every Unicode emoji and lexicon code. `posts` counts the posts of each of `vectors.emojis`."""
    lexicon = vectors.lexicon
    unicode = catalogue.all_untoned()
    codes = [entry.text for entry in lexicon.entries.values() if entry.is_emoji]
    emojis = list(dict.fromkeys([*vectors.emojis, *unicode, *codes]))
    trust = np.pad(posts / (posts + _TRUSTED_POSTS), (0, len(emojis) - len(posts)))[:, None]
    used = trust * np.pad(vectors.emoji_table.floats, ((0, len(emojis) - len(posts)), (0, 0)))

    words = terms_of([description(emoji, lexicon) for emoji in emojis], lexicon)
    weights = _keyword_weights(words)
    english = np.array([name.isascii() for name in words.names], np.float32)[:, None]
    said = unit(weights @ (vectors.word_vectors(words.names) * english))
    said = unit(said - said.mean(0)) * said.any(1, keepdims=True)
    # Keywords that the corpus never uses still tie emojis together. Rotating their factors keeps those ties whole.
    left, strengths, _ = randomized_svd(weights[:, (weights > 0).sum(0) > 1], vectors.width, random_state=0)
    shared = unit(left * strengths)
    shared = shared @ orthogonal_procrustes(shared, said + used)[0]
    joined: Floats = unit(_USE * used + unit(said + shared))

    # A platform's code leans on its nearest Unicode emoji, which puts Chinese and English posts in one space.
    rows = {emoji: row for row, emoji in enumerate(emojis)}
    for code in codes:
        joined[rows[code]] = unit(used[rows[code]] + joined[rows[stand_ins(code, lexicon)[-1]]])
    return replace(vectors, emojis=emojis, emoji_table=Quantized.of(joined))


def _keyword_weights(words: Terms) -> sparse.csr_array:
    """Emojis × keywords, as TF-IDF rows of length one."""
    present = words.keep((words.kinds == Kind.WORD)[words.ids]).presence()
    weights = present.multiply(1 + np.log((1 + len(words)) / (1 + present.sum(0))))
    return weights.multiply(1 / np.sqrt(weights.power(2).sum(1) + 1e-9)[:, None]).tocsr()
