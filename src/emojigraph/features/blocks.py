"""Every block by name, and the ones that a model uses unless told otherwise."""

from emojigraph.features.backbone_head import BackboneHead
from emojigraph.features.block import Block
from emojigraph.features.columns import Columns
from emojigraph.features.correlation import Correlation
from emojigraph.features.emoji_head import EmojiHead
from emojigraph.features.encoded import Encoded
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
BLOCKS: dict[str, type[Block]] = TEXT_BLOCKS | {"columns": Columns, "backbone_head": BackboneHead, "encoded": Encoded}

DEFAULT_BLOCKS = ("words", "pairs", "characters", "emoji_head", "sentiment", "style", "correlation")
PRESET_BLOCKS = {"fast": DEFAULT_BLOCKS, "accurate": tuple(TEXT_BLOCKS)}
