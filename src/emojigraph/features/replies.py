"""Blocks that read only the reply, so that a word can mean one thing in a post and another in its answer."""

from typing import Any

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.features.block import Factors
from emojigraph.features.emoji_head import EmojiHead
from emojigraph.features.ngrams import Words
from emojigraph.numeric import Floats


class _OnReplies:
    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Any, Factors]:
        return super().fit(inputs.replies, targets, vectors)  # type: ignore[misc]

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        return super().transform(inputs.replies, vectors)  # type: ignore[misc]


class ReplyWords(_OnReplies, Words):
    pass


class ReplyHead(_OnReplies, EmojiHead):
    pass
