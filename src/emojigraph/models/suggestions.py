"""Emojis that a draft could gain from: those that clearly go with popular posts, and that suit the draft."""

from collections.abc import Callable
from typing import Any

import numpy as np

from emojigraph.arrays import Floats
from emojigraph.models.explanation import Scoring, variations
from emojigraph.models.predictions import Prediction
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.tables.table import Table

_SUGGESTIONS = 5
_NEUTRAL = 0.2  # a polarity nearer to zero than this shows no mood
_RIVALS, _NEAREST_SHARE = 300, 0.25


def suiting(
    draft: str, emojis: list[str], vectors: Embeddings, sentiment: Callable[[list[str]], list[Prediction]]
) -> list[str]:
    """The emojis whose mood does not jar with the draft's. If it has no mood, those that are near it in meaning."""
    own, *others = sentiment([draft, *emojis])
    if "warning" in own:  # its mood is unknown
        return emojis
    mood, *moods = (one.probabilities["positive"] - one.probabilities["negative"] for one in (own, *others))
    suits = np.array(moods) < -_NEUTRAL if mood < -_NEUTRAL else np.array(moods) >= -_NEUTRAL
    if abs(mood) <= _NEUTRAL:
        text = vectors.embed([draft])[0, : vectors.text.width] @ vectors.bridge
        rivals = vectors.emoji_vectors(vectors.emojis[:_RIVALS]) @ text
        suits &= vectors.emoji_vectors(emojis) @ text >= np.quantile(rivals, 1 - _NEAREST_SHARE)
    return [emoji for emoji, suited in zip(emojis, suits, strict=True) if suited]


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
