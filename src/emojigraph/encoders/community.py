"""What a community's emojis mean, learned from its unlabelled posts.

Each post–emoji link is evidence: the encoder reads the post's words, and says which of the well-known emojis people
put beside such words. An emoji's meaning is the posterior over those, and its vector is their weighted sum.
"""

import re

import numpy as np

from emojigraph.encoders.embeddings import Meanings
from emojigraph.encoders.network import TONE
from emojigraph.encoders.standard import StandardEncoder, shipped_encoder
from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.dense import softmax, unit
from emojigraph.text import catalogue
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.scripts import HAN
from emojigraph.text.terms import Terms
from emojigraph.text.tokens import Kind

_LEAST_POSTS, _MOST_EMOJIS = 3, 500
_POSTS_EACH, _POSTS_IN_ALL, _BACKGROUND = 150, 8000, 600
_REACH = 20  # terms on each side of the emoji
_TELLING_POSTS = 10.0  # a community's posts are far from independent, so any number of them counts as this many at most
_CENTRING = 0.75  # how much of what all the posts share is put down to the community, and not to its emojis
_OWN_SHARE = 0.5  # the least that a known emoji keeps of its usual meaning
_LEAST_FOR_SHIFT, _ALIKE = 20, 0.2  # posts; cosine
_SHOWN, _LEAST_WEIGHT = 8, 0.01
_NEEDLESS_SPACE = re.compile(rf"(?<=[{HAN}]) | (?=[{HAN}.,!?])")


def meanings_in(terms: Terms) -> Meanings:
    return meanings_of(usages_in(terms), terms.lexicon)


def usages_in(terms: Terms, budget: int = _POSTS_IN_ALL) -> Meanings:
    """For each emoji with enough posts, the well-known ones that people put beside such words. `budget` is in posts."""
    encoder, random = shipped_encoder(), np.random.default_rng(0)
    worded = terms.counts @ (terms.kinds == Kind.WORD).astype(np.float32) > 0
    firsts = np.unique(terms.fingerprints(), return_index=True)[1]
    terms = terms.take(firsts[worded[firsts]])
    uses = {
        emoji: places
        for emoji, places in _uses(terms, budget, random).items()
        if len(places) >= _LEAST_FOR_SHIFT or not encoder.known_as(emoji, terms.lexicon)
    }
    if not uses:
        return {}
    background = terms.offsets[random.permutation(len(terms))[:_BACKGROUND]]
    lifts = np.split(
        _lifts(encoder, _around(terms, np.concatenate([background, *uses.values()]))),
        np.cumsum([len(background), *map(len, uses.values())])[:-1],
    )
    usual = _CENTRING * np.log(np.exp(lifts[0]).mean(0))
    evidence = np.array([(own.mean(0) - usual) / (1 / len(own) + 1 / _TELLING_POSTS) for own in lifts[1:]])
    chances = softmax(evidence + _prior(encoder))
    return {emoji: _mix(encoder, row) for emoji, row in zip(uses, chances, strict=True)}


def meanings_of(usages: Meanings, lexicon: Lexicon) -> Meanings:
    """Of the emojis that the encoder does not know, and of those that are used unlike elsewhere."""
    encoder, found = shipped_encoder(), {}
    for emoji, mix in usages.items():
        if not (known := encoder.known_as(emoji, lexicon)):
            found[emoji] = mix
        elif _is_unlike(encoder, mix, known, lexicon):
            shared = {name: round((1 - _OWN_SHARE) * weight, 3) for name, weight in mix.items()}
            found[emoji] = {known: _OWN_SHARE} | {name: weight for name, weight in shared.items() if name != known}
    return found


def _uses(terms: Terms, budget: int, random: np.random.Generator) -> dict[str, Ints]:
    """For each of the commonest emojis, its place in each of a sample of its posts."""
    places = np.flatnonzero(terms.is_emoji[terms.ids])
    places = places[
        np.unique(terms.ids[places].astype(np.int64) * len(terms) + terms.posts[places], return_index=True)[1]
    ]
    ids, starts = np.unique(terms.ids[places], return_index=True)
    by_emoji = sorted(zip(ids.tolist(), np.split(places, starts[1:]), strict=False), key=lambda pair: -len(pair[1]))
    by_emoji = [pair for pair in by_emoji[:_MOST_EMOJIS] if len(pair[1]) >= _LEAST_POSTS]
    counts = np.array([len(own) for _, own in by_emoji])
    most = max(n for n in range(1, _POSTS_EACH + 1) if counts.clip(0, n).sum() <= budget)
    return {terms.names[i]: random.permutation(own)[:most] for i, own in by_emoji}


def _around(terms: Terms, places: Ints) -> list[str]:
    """The words near each place, within its post."""
    posts, is_said = terms.posts[places], ~terms.is_emoji & (terms.kinds != Kind.HASHTAG)
    starts = np.maximum(terms.offsets[posts], np.minimum(places - _REACH, terms.offsets[posts + 1] - 2 * _REACH))
    ends = np.minimum(terms.offsets[posts + 1], starts + 2 * _REACH)
    near = (terms.ids[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True))
    return [_NEEDLESS_SPACE.sub("", " ".join(terms.names[i] for i in ids[is_said[ids]].tolist())) for ids in near]


def _prior(encoder: StandardEncoder) -> Floats:
    """Zipf's law over the well-known Unicode emojis, as logs."""
    names = encoder.emojis[: encoder.links.shape[1]]
    shares = np.array([(catalogue.is_known(name) + 1e-9) / (rank + 20) for rank, name in enumerate(names)])
    return np.log(shares / shares.sum())


def _lifts(encoder: StandardEncoder, texts: list[str]) -> Floats:
    """(texts, well-known emojis): the log of how much likelier than usual each emoji is beside each text."""
    scores, prior = encoder.of_words(texts) @ encoder.links[:-1] + encoder.links[-1], _prior(encoder)
    return np.log(softmax(scores + prior) + 1e-30) - prior


def _mix(encoder: StandardEncoder, chances: Floats) -> dict[str, float]:
    best = np.argsort(-chances, kind="stable")[:_SHOWN]
    weights = chances[best] / chances[best].sum()
    return {encoder.emojis[i]: round(float(w), 3) for i, w in zip(best, weights, strict=True) if w >= _LEAST_WEIGHT}


def _is_unlike(encoder: StandardEncoder, mix: dict[str, float], known: str, lexicon: Lexicon) -> bool:
    """Whether the two have next to nothing of their tone in common, when each stands alone."""
    usual, *others = encoder.emoji_vectors([known, *mix], lexicon)
    tones = encoder.of_emojis(np.array([usual, unit(np.array([*mix.values()]) @ others)]))[:, TONE]
    return bool(unit(tones[0]) @ unit(tones[1]) < _ALIKE)
