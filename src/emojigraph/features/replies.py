"""Blocks that read only the reply, so that a word can mean one thing in a post and another in its answer."""

from dataclasses import dataclass
from typing import ClassVar, Self

from emojigraph.arrays import Floats
from emojigraph.features.block import Block, Factors, Inputs
from emojigraph.features.emoji_head import EmojiHead
from emojigraph.features.ngrams import Words
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.storage.folder import State


@dataclass(frozen=True, eq=False)
class _OnReplies:
    inner: Block

    INNER: ClassVar[type[Block]]

    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        assert inputs.replies is not None
        inner, factors = cls.INNER.fit(inputs.replies, targets, vectors)
        return cls(inner), factors

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        assert inputs.replies is not None
        return self.inner.transform(inputs.replies, vectors)

    def state(self) -> State:
        return self.inner.state()

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(cls.INNER.restore(state))


class ReplyWords(_OnReplies):
    INNER = Words


class ReplyHead(_OnReplies):
    INNER = EmojiHead
