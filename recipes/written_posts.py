"""Training posts made from the model-written material in `written/`."""

import random
import tomllib
from pathlib import Path

import polars as pl

from emojigraph.text import catalogue
from emojigraph.text.lexicon import Lexicon

WRITTEN = Path(__file__).parent / "written"


def _lists(value, separator):
    return value.split(separator) if isinstance(value, str) else {k: _lists(v, separator) for k, v in value.items()}


EMOJIS = _lists(tomllib.loads((WRITTEN / "emojis.toml").read_text("utf-8")), " ")
GIFS = pl.read_csv(WRITTEN / "gifs.tsv", separator="\t", quote_char=None).with_columns(
    pl.col("emotions", "emojis").str.split(" "), pl.col("cues").str.split("|")
)


def emoji_polarities():
    """For emojis, faces and codes."""
    listed = {emoji: label for label, emojis in EMOJIS["polarity"].items() for emoji in emojis}
    codes = {e.text: listed.get(catalogue.untoned(e.emoji)) for e in Lexicon().entries.values() if e.is_emoji}
    return {emoji: label for emoji, label in (codes | listed).items() if label not in (None, "unclear")}


def emojis_alone():
    """Each emoji, face and code as a post with its polarity, since few of them stand in any labelled post."""
    rows = [(emoji * times, label) for emoji, label in emoji_polarities().items() for times in (1, 2)]
    return pl.DataFrame([*rows, *[("", "neutral")] * 30], ["text", "label"], orient="row")


def with_emojis(posts, emojis_of, share=0.15):
    """Reddit has few emojis. Some posts gain one that fits a category, and each emoji also stands alone."""
    chance = random.Random(0)
    texts = [
        f"{text} {chance.choice(fitting)}"
        if (fitting := emojis_of.get(chance.choice(names))) and chance.random() < share
        else text
        for text, names in posts.select("text", "categories").iter_rows()
    ]
    alone = [(emoji, [name]) for name, emojis in emojis_of.items() for emoji in emojis] * 8
    alone = pl.DataFrame(alone, ["text", "categories"], orient="row")
    return pl.concat([posts.with_columns(text=pl.Series(texts)), alone], how="diagonal")
