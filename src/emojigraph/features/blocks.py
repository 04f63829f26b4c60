"""Every block by name, and the ones that a model uses unless told otherwise."""

from emojigraph.features.backbone_head import BackboneHead, Encoded
from emojigraph.features.block import Block
from emojigraph.features.columns import ExtraColumns
from emojigraph.features.correlation import Correlation, StrongestCue
from emojigraph.features.emoji_head import EmojiHead
from emojigraph.features.encoded import Tone, Topic
from emojigraph.features.lexicons import Lexicons
from emojigraph.features.ngrams import Characters, Keywords, Pairs, Triples, Words
from emojigraph.features.parts_of_speech import PartsOfSpeech
from emojigraph.features.remembered import Remembered
from emojigraph.features.replies import ReplyHead, ReplyWords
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
    "keywords": Keywords,
    "strongest_cue": StrongestCue,
}
REPLY_BLOCKS: dict[str, type[Block]] = {"reply_words": ReplyWords, "reply_head": ReplyHead}
ENCODER_BLOCKS: dict[str, type[Block]] = {"topic": Topic, "tone": Tone}
BLOCKS: dict[str, type[Block]] = (
    TEXT_BLOCKS
    | REPLY_BLOCKS
    | ENCODER_BLOCKS
    | {"columns": ExtraColumns, "backbone_head": BackboneHead, "encoded": Encoded, "remembered": Remembered}
)

DEFAULT_BLOCKS = ("words", "pairs", "characters", "emoji_head", "sentiment", "style", "correlation")
PRESET_BLOCKS = {
    "fast": DEFAULT_BLOCKS,
    "standard": DEFAULT_BLOCKS,
    "accurate": (*DEFAULT_BLOCKS, "triples", "lexicons", "parts_of_speech"),
}


def preset_blocks(preset: str, task: str) -> tuple[str, ...]:
    blocks = PRESET_BLOCKS[preset]
    return ("keywords", *blocks[1:], "strongest_cue") if task == "ranking" else blocks
