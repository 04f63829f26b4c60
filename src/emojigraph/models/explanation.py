"""What each token of a post added to its prediction, for any kind of model."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from emojigraph.errors import InputError
from emojigraph.models.predictions import Prediction
from emojigraph.models.suggestions import emojis_to_add
from emojigraph.numeric import Floats
from emojigraph.tables.table import READING_ORDER, Table
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.tokenizer import tokenizer_for
from emojigraph.text.tokens import Token

if TYPE_CHECKING:
    from emojigraph.models.model import Model

_BUDGET = 4_000_000  # bytes of text that one explanation may score; a transformer gets far fewer
_ORDERS = 8  # pairs of them, at most


class Part(NamedTuple):
    role: str
    tokens: list[Token]


def explain(model: "Model", post: Table, label: str | None) -> Prediction:
    if len(post) != 1:
        raise InputError(f"explain takes one post, not {len(post):,}.")
    result, lexicon = model.predict(post)[0], model.embeddings.lexicon
    advice: dict[str, Any] = {"emojis_to_add": []} if model.target.task == "popularity" else {}
    if result.label is None:
        return Prediction(
            result, explained=None, score=0.0, base=0.0, contributions=[], without_emojis=result, **advice
        )
    label = result.label if label is None else model.target.spelled(label)
    if label not in model.classes:
        raise InputError(f'The model has no class "{label}". Choose from: {", ".join(model.classes[:50])}.')
    contrast = np.where(np.array(model.classes) == label, 1, -1 / (len(model.classes) - 1))

    def score(posts: Table) -> Floats:
        return model.scored(posts).logits @ contrast

    base, parts = _contributions(post, lexicon, score, _BUDGET // (200 if model.predictor.IS_HEAVY else 1))
    plain = {role: [tokenizer_for(lexicon)(post.parsed[role])[0].render("remove")] for role in post.parts}
    if advice and "warning" not in result:
        advice["emojis_to_add"] = emojis_to_add(model, post)
    result.update(explained=label, score=float(score(post)[0]), base=base, contributions=parts)
    return Prediction(result, without_emojis=model.predict(post.variations(plain))[0], **advice)


def _contributions(
    post: Table, lexicon: Lexicon, score: Callable[[Table], Floats], budget: int
) -> tuple[float, list[dict[str, Any]]]:
    """The score of an empty post, and what each token adds to it. Together they are the post's own score.

    A token's part is its mean effect as the tokens are put back one by one, in several orders and their reverses: an
    estimate of its Shapley value. `budget` is how many bytes may be scored. A long post is put back in stretches.
    """
    tokens = {role: tokenizer_for(lexicon)(post.parsed[role])[0].tokens for role in READING_ORDER if role in post.roles}
    length = max(len(post.texts[0].encode()), 1)
    parts = _parts(tokens, max(budget // length, 2))
    random, count = np.random.default_rng(0), len(parts)
    pairs = int(np.clip(budget // (length * (count + 1)), 1, _ORDERS))
    turns = [np.arange(count), *(random.permutation(count) for _ in range(pairs - 1))]
    turns += [count - 1 - turn for turn in turns]
    texts = {
        role: [text for turn in turns for text in _growing(parts, role, turn.tolist(), row)]
        for role, row in tokens.items()
    }
    scores = score(post.variations(texts)).reshape(len(turns), count + 1)
    added = np.take_along_axis(np.diff(scores), np.array(turns, int), 1).mean(0)
    return float(scores[0, 0]), [
        {
            "text": post.parsed[part.role][0][part.tokens[0].start : part.tokens[-1].end],
            "kind": part.tokens[0].kind if len(part.tokens) == 1 else "stretch",
            "role": part.role,
            "start": part.tokens[0].start,
            "end": part.tokens[-1].end,
            "contribution": float(value),
        }
        for part, value in zip(parts, added, strict=True)
    ]


def _parts(tokens: dict[str, list[Token]], most: int) -> list[Part]:
    shown = {role: [token for token in row if token.kind != "space"] for role, row in tokens.items()}
    size = max(-(-sum(map(len, shown.values())) // most), 1)
    return [Part(role, row[start : start + size]) for role, row in shown.items() for start in range(0, len(row), size)]


def _growing(parts: list[Part], role: str, turn: list[int], tokens: list[Token]) -> list[str]:
    """A role's text with no parts, then with one more each time. `turn` says when each part comes back."""
    whole = "".join(token.text for token in tokens)
    own = [i for i, part in enumerate(parts) if part.role == role]
    starts = [0, *(parts[i].tokens[0].start for i in own[1:]), len(whole)]
    pieces = [(turn[i], whole[start:end]) for i, start, end in zip(own, starts, starts[1:], strict=False)]
    if not pieces:
        return [whole] * (len(parts) + 1)
    return ["".join([piece if when < step else " " for when, piece in pieces]) for step in range(len(parts) + 1)]
