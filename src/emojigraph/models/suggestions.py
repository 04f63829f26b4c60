"""Emojis that a draft could gain from: those that clearly go with popular posts, and that suit the draft."""

from typing import TYPE_CHECKING, Any

import numpy as np

from emojigraph.tables.table import Table
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import stand_ins

if TYPE_CHECKING:
    from emojigraph.models.model import Model

_SUGGESTIONS = 5
_NEUTRAL = 0.2  # a polarity nearer to zero than this shows no mood


def _suiting(draft: str, emojis: list[str], lexicon: Lexicon) -> list[str]:
    """The emojis whose mood does not jar with the draft's, and that people add to such posts more than to others."""
    from emojigraph.models.loading import ready_model

    own, *others = ready_model("sentiment").predict([draft, *emojis])
    if "warning" in own:  # neither model can read it
        return emojis
    mood, *moods = (one.probabilities["positive"] - one.probabilities["negative"] for one in (own, *others))
    usual = ready_model("emoji")
    lifts: dict[str, float] = dict(
        zip(usual.classes, usual.probabilities([draft])[0] / usual.target.shares, strict=True)
    )
    return [
        emoji
        for emoji, its_mood in zip(emojis, moods, strict=True)
        if (its_mood < -_NEUTRAL) == (mood < -_NEUTRAL)
        and lifts.get(stand_ins(emoji, lexicon)[-1], lifts.get(emoji, 1)) >= 1
    ]


def emojis_to_add(model: "Model", post: Table) -> list[dict[str, Any]]:
    """The emojis whose addition most raises a draft's expected band."""
    text, bands, emojis = post.parsed["text"][0], model.classes, list(model.popular_emojis)
    emojis = emojis and _suiting(post.texts[0], emojis, model.embeddings.lexicon)
    found = model.probabilities(post.variations({"text": [text, *(f"{text} {emoji}" for emoji in emojis)]}))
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
