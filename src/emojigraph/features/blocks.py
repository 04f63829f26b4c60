"""Every block by name, and the ones that a model uses unless told otherwise."""

from emojigraph.features.block import Block
from emojigraph.features.emoji_head import EmojiHead
from emojigraph.features.ngrams import Characters, Pairs, Words

BLOCKS: dict[str, type[Block]] = {
    "words": Words,
    "pairs": Pairs,
    "characters": Characters,
    "emoji_head": EmojiHead,
}

DEFAULT_BLOCKS = ("words", "pairs", "characters", "emoji_head")
