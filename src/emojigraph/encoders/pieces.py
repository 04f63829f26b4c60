"""Posts as the shipped encoder reads them: word pieces, and one token for each emoji."""

import re
from collections.abc import Callable
from itertools import chain, groupby, islice
from typing import NamedTuple

from sentencepiece import SentencePieceProcessor

from emojigraph.encoders.inputs import Inputs
from emojigraph.text.meanings import counted_as, in_words

START, END = 1, 2
WINDOW = 128
"""The tokens that are read at once, `START` and `END` included."""
_LONGEST_RUN = 3  # of one emoji
_HEAD, _TAIL = 6 * (WINDOW - 2), 2 * (WINDOW - 2)
_CAMEL = re.compile("(?<=[a-z])(?=[A-Z])")
_FENCE = "\ud800"  # no post holds a lone surrogate


class Pieces(NamedTuple):
    posts: list[list[int]]
    """An emoji's id is the vocabulary's size plus its place in `emojis`."""
    emojis: list[str]


def pieces_of(
    inputs: Inputs, vocabulary: SentencePieceProcessor, has_vector: Callable[[str], bool] = lambda _: True
) -> Pieces:
    """A code with no vector is read as the words of its name."""
    places: dict[str, int] = {}

    def fenced(form: str) -> str:
        if not has_vector(emoji := counted_as(form, inputs.terms.lexicon)):
            return f" {_CAMEL.sub(' ', in_words(emoji, inputs.terms.lexicon))} "
        place = places.setdefault(emoji, len(places))
        return f"{_FENCE}{len(vocabulary) + place}{_FENCE}"

    parts = [text.split(_FENCE) for text in inputs.shown(fenced)]
    stretches = iter(vocabulary.encode([stretch for post in parts for stretch in post[::2]]))
    posts = []
    for post in parts:
        tokens = [[int(part)] if place % 2 else next(stretches) for place, part in enumerate(post)]
        posts.append(_with_short_runs(list(chain.from_iterable(tokens))) if len(post) > 1 else tokens[0])
    return Pieces(posts, list(places))


def _with_short_runs(tokens: list[int]) -> list[int]:
    return [token for _, run in groupby(tokens) for token in islice(run, _LONGEST_RUN)]


def windows_of(tokens: list[int], first_emoji: int) -> list[list[int]]:
    """A post in even parts. A very long one keeps its start, its end, and one of each emoji between them."""
    if len(tokens) > _HEAD + _TAIL:
        between = dict.fromkeys(token for token in tokens[_HEAD:-_TAIL] if token >= first_emoji)
        tokens = [*tokens[:_HEAD], *between, *tokens[-_TAIL:]]
    count = max(-(-len(tokens) // (WINDOW - 2)), 1)
    return [[START, *tokens[i * len(tokens) // count : (i + 1) * len(tokens) // count], END] for i in range(count)]
