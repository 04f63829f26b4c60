"""Training posts made from the model-written material in `written/`."""

import random
import tomllib
from pathlib import Path

import polars as pl
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from emojigraph.text import catalogue
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.negation import Negation, Role

WRITTEN = Path(__file__).parent / "written"


def _lists(value, separator):
    return value.split(separator) if isinstance(value, str) else {k: _lists(v, separator) for k, v in value.items()}


NEGATION = _lists(tomllib.loads((WRITTEN / "negation.toml").read_text("utf-8")), "|")
EMOJIS = _lists(tomllib.loads((WRITTEN / "emojis.toml").read_text("utf-8")), " ")
GIFS = pl.read_csv(WRITTEN / "gifs.tsv", separator="\t", quote_char=None).with_columns(
    pl.col("emotions", "emojis").str.split(" "), pl.col("cues").str.split("|")
)


def emoji_polarities():
    """For emojis, faces and codes."""
    listed = {emoji: label for label, emojis in EMOJIS["polarity"].items() for emoji in emojis}
    codes = {e.text: listed.get(catalogue.untoned(e.emoji)) for e in Lexicon().entries.values() if e.is_emoji}
    return {emoji: label for emoji, label in (codes | listed).items() if label not in (None, "unclear")}


def negation():
    roles = {
        word: Role.POSITIVE if value > 0 else Role.NEGATIVE
        for word, value in SentimentIntensityAnalyzer().lexicon.items()
        if abs(value) >= 1.3 and word.isalpha()
    }
    for language in NEGATION.values():
        for label in ("positive", "negative"):
            for word in language[label]:
                roles[word] = Role[label.upper()]
                if not word.isascii():
                    roles |= {negator + word: Role[f"NOT_{label.upper()}"] for negator in language["negators"]}
        roles |= dict.fromkeys(language["fillers"], Role.FILLER) | dict.fromkeys(language["negators"], Role.NEGATOR)
        roles = {
            word: role for word, role in roles.items() if word not in language["unflipped"] or role == Role.NEGATOR
        }
    return Negation.of(roles)


def emojis_alone():
    """Each emoji, face and code as a post with its polarity, since few of them stand in any labelled post."""
    rows = [(emoji * times, label) for emoji, label in emoji_polarities().items() for times in (1, 1, 1, 2, 3)]
    return pl.DataFrame([*rows, *[("", "neutral")] * 100], ["text", "label"], orient="row")


def with_emojis(posts, emojis_of, share=0.15):
    """Reddit has few emojis. Some posts gain one that fits a category, and each emoji also stands alone."""
    chance = random.Random(0)
    rows = [
        (
            f"{text} {chance.choice(fitting)}"
            if (fitting := emojis_of.get(chance.choice(names))) and chance.random() < share
            else text,
            names,
        )
        for text, names in posts.select("text", "categories").iter_rows()
    ]
    rows += [(emoji, [name]) for name, emojis in emojis_of.items() for emoji in emojis] * 20
    return pl.DataFrame(rows, ["text", "categories"], orient="row")
