"""What a community's emojis came to mean, for a page."""

from typing import Any

import numpy as np

from emojigraph.encoders.embeddings import Meanings
from emojigraph.encoders.standard import shipped_encoder
from emojigraph.text.meanings import in_words
from emojigraph.text.terms import Terms

_ROWS, _LIKENESSES = 40, 3


def meanings_shown(meanings: Meanings, terms: Terms) -> list[dict[str, Any]]:
    """The most used first. Each is `like` some well-known emojis, and `is_new` if no model knew it."""
    posts, lexicon = terms.emojis.post_counts(), terms.lexicon
    used = [(terms.names[i], int(posts[i])) for i in np.argsort(-posts, kind="stable")[: np.count_nonzero(posts)]]
    rows = []
    for emoji, count in [pair for pair in used if pair[0] in meanings][:_ROWS]:
        usual = shipped_encoder().known_as(emoji, lexicon)
        like = [(other, in_words(other, lexicon)) for other in meanings[emoji] if other != usual][:_LIKENESSES]
        rows.append({"emoji": emoji, "posts": count, "is_new": not usual, "like": like})
    return rows
