"""Emojis that a draft could gain from: those that clearly go with popular posts, and that suit the draft."""

from collections.abc import Callable
from typing import Any

import numpy as np

from emojigraph.arrays import Floats
from emojigraph.models.explanation import Scoring, variations
from emojigraph.tables.table import Table
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import stand_ins

_SUGGESTIONS = 5
_NEUTRAL = 0.2  # a polarity nearer to zero than this shows no mood


def suiting(draft: str, emojis: list[str], lexicon: Lexicon, ready: Callable[[str], Any]) -> list[str]:
    """The emojis whose mood does not jar with the draft's, and that people add to such posts more than to others.

    `ready` loads a ready model by its name.
    """
    own, *others = ready("sentiment").predict([draft, *emojis])
    if "warning" in own:  # neither model can read it
        return emojis
    mood, *moods = (one.probabilities["positive"] - one.probabilities["negative"] for one in (own, *others))
    usual = ready("emoji")
    lifts: dict[str, float] = dict(
        zip(usual.classes, usual.probabilities([draft])[0] / usual.target.shares, strict=True)
    )
    return [
        emoji
        for emoji, its_mood in zip(emojis, moods, strict=True)
        if (its_mood < -_NEUTRAL) == (mood < -_NEUTRAL)
        and lifts.get(stand_ins(emoji, lexicon)[-1], lifts.get(emoji, 1)) >= 1
    ]


def emojis_to_add(
    post: Table, emojis: list[str], probabilities: Scoring, bands: tuple[str, ...]
) -> list[dict[str, Any]]:
    """The emojis whose addition most raises a draft's expected band."""
    text = post.parsed["text"][0]
    found: Floats = probabilities(variations(post, {"text": [text, *(f"{text} {emoji}" for emoji in emojis)]}))
    gains = (found[1:] - found[0]) @ np.arange(len(bands))
    return [
        {
            "emoji": emojis[i],
            "gain": float(gains[i]),
            "clear": True,
            "probabilities": dict(zip(bands, found[i + 1].tolist(), strict=True)),
            "note": f"The model links {emojis[i]} with a higher band ({gains[i]:+.2f} bands): the chance of "
            f'"{bands[-1]}" goes from {found[0, -1]:.1%} to {found[i + 1, -1]:.1%}. '
            "This is an association, not a cause.",
        }
        for i in np.argsort(-gains, kind="stable")[:_SUGGESTIONS]
        if gains[i] > 0
    ]
