"""Every block by name, and the ones that a model uses unless told otherwise."""

from emojigraph.features.block import Block
from emojigraph.features.columns import Columns
from emojigraph.features.correlation import Correlation
from emojigraph.features.emoji_head import EmojiHead
from emojigraph.features.lexicons import Lexicons
from emojigraph.features.ngrams import Characters, Pairs, Triples, Words
from emojigraph.features.parts_of_speech import PartsOfSpeech
from emojigraph.features.sentiment import Sentiment
from emojigraph.features.style import Style

TEXT_BLOCKS: dict[str, type[Block]] = {
    "words": Words,
    "pairs": Pairs,
    "triples": Triples,
    "characters": Characters,
    "emoji_head": EmojiHead,
    "sentiment": Sentiment,
    "style": Style,
    "lexicons": Lexicons,
    "correlation": Correlation,
    "parts_of_speech": PartsOfSpeech,
}
BLOCKS = TEXT_BLOCKS | {"columns": Columns}

DEFAULT_BLOCKS = ("words", "pairs", "characters", "emoji_head", "sentiment", "style", "correlation")
