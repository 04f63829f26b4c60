"""What a community's emojis came to mean, for a page."""

from typing import NamedTuple

import numpy as np

from emojigraph.encoders.embeddings import Meanings
from emojigraph.encoders.standard import shipped_encoder
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import in_words
from emojigraph.text.terms import Terms

_ROWS, _LIKENESSES = 40, 3


class Likeness(NamedTuple):
    name: str
    """The emoji's own, in words."""
    like: list[tuple[str, str]]
    """The well-known emojis that it is used like, with their names."""
    is_new: bool
    """Whether no model knew it."""
    is_unusual: bool
    """Whether it is a known one, used unlike elsewhere."""


def likeness_of(emoji: str, mix: dict[str, float], is_learned: bool, lexicon: Lexicon) -> Likeness:
    usual = shipped_encoder().known_as(emoji, lexicon)
    like = [(other, in_words(other, lexicon)) for other in mix if other != usual][:_LIKENESSES]
    return Likeness(in_words(emoji, lexicon), like, not usual, is_learned and bool(usual))


def meanings_shown(meanings: Meanings, terms: Terms) -> list[tuple[str, int, Likeness]]:
    """Each with its number of posts, the most used first."""
    posts = terms.emojis.post_counts()
    used = [(terms.names[i], int(posts[i])) for i in np.argsort(-posts, kind="stable")[: np.count_nonzero(posts)]]
    learned = [(emoji, count) for emoji, count in used if emoji in meanings][:_ROWS]
    return [(emoji, count, likeness_of(emoji, meanings[emoji], True, terms.lexicon)) for emoji, count in learned]
