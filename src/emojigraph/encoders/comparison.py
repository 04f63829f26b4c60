"""How two corpora differ on an emoji or a word. Their spaces need not line up: only neighbourhoods are compared."""

from typing import Any

import numpy as np

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.errors import InputError
from emojigraph.numeric import Floats
from emojigraph.numeric.dense import unit

LEAST_POSTS = 20
_ANCHORS, _LEAST_ANCHORS = 2000, 10


def compare(here: Embeddings, there: Embeddings, token: str | None, top: int) -> dict[str, Any]:
    """A token's change is one less the correlation of its cosines, in the two, with the words and emojis they share."""
    posts = [vectors.emoji_posts for vectors in (here, there)]
    emojis = [emoji for emoji, count in posts[0].items() if min(count, posts[1].get(emoji, 0)) >= LEAST_POSTS]
    known = set(there.words)
    words = [word for word in here.words if word in known][:_ANCHORS]
    if len(words) + len(emojis) < _LEAST_ANCHORS:
        raise InputError("These two sets of vectors share too few words and emojis to be compared.")

    def profiles(vectors: Embeddings, rows: Floats) -> Floats:
        cosines = rows @ np.vstack([vectors.word_vectors(words), vectors.emoji_vectors(emojis)]).T
        return unit(cosines - cosines.mean(1, keepdims=True))

    def changes(one: Floats, other: Floats) -> list[float]:
        return (1 - (profiles(here, one) * profiles(there, other)).sum(1, dtype=float)).clip(0).round(4).tolist()

    ranked = sorted(zip(changes(here.emoji_vectors(emojis), there.emoji_vectors(emojis)), emojis, strict=True))[::-1]
    result: dict[str, Any] = {}
    if token is not None:
        name, is_emoji = here.spelled(token)
        counts = [count.get(name, 0) for count in posts] if is_emoji else None
        result = {
            "token": name,
            "change": changes(here.vector(token)[None], there.vector(token)[None])[0],
            "posts": counts,
        }
        result["rare"] = bool(counts and min(counts) < LEAST_POSTS)
        for side, vectors in (("here", here), ("there", there)):
            result[side] = [neighbour._asdict() for neighbour in vectors.similar(token, top)]
    most = [{"token": e, "change": change, "posts": [count[e] for count in posts]} for change, e in ranked[:top]]
    return result | {"most_changed": most}
