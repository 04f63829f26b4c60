"""Training posts made from the model-written material in `written/`."""

import random
import re
import tomllib
from pathlib import Path

import polars as pl
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from emojigraph.text import catalogue
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.negation import Negation, Role

WRITTEN = Path(__file__).parent / "written"
OPPOSITE = {"positive": "negative", "negative": "positive"}


def _lists(value, separator):
    return value.split(separator) if isinstance(value, str) else {k: _lists(v, separator) for k, v in value.items()}


PHRASES = _lists(tomllib.loads((WRITTEN / "phrases.toml").read_text("utf-8")), "|")
EMOJIS = _lists(tomllib.loads((WRITTEN / "emojis.toml").read_text("utf-8")), " ")
GIFS = pl.read_csv(WRITTEN / "gifs.tsv", separator="\t", quote_char=None).with_columns(
    pl.col("emotions", "emojis").str.split(" "), pl.col("cues").str.split("|")
)
NEUTRAL_WEIBO = list(map(int, (WRITTEN / "neutral_weibo.txt").read_text("ascii").split()))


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
    for language in PHRASES.values():
        for label in OPPOSITE:
            for word in (w for slot in ("adjective", "feeling", "verb", "word") for w in language[label][slot]):
                roles[word.removeprefix("a ").removeprefix("the ").split()[0]] = Role[label.upper()]
                if not word.isascii():
                    roles |= {negator + word: Role[f"NOT_{label.upper()}"] for negator in language["negators"]}
        roles |= dict.fromkeys(language["fillers"], Role.FILLER) | dict.fromkeys(language["negators"], Role.NEGATOR)
        roles = {
            word: role for word, role in roles.items() if word not in language["unflipped"] or role == Role.NEGATOR
        }
    return Negation.of(roles)


def _filled(frame, slots, chance):
    return re.sub(r"{(\w+)}", lambda slot: _filled(chance.choice(slots[slot[1]]), slots, chance), frame)


def sentiment_posts(each=1500):
    """Plain statements, negations, notices, and posts in which only the emojis speak."""
    chance, rows, polarities = random.Random(0), [], emoji_polarities()
    by_label = {label: [e for e, own in polarities.items() if own == label] for label in (*OPPOSITE, "neutral")}
    for language in PHRASES.values():
        frames, slots = language["frames"], language["slots"]
        for _ in range(each):
            for label in OPPOSITE:
                rows.append((_filled(chance.choice(frames["same"]), slots | language[label], chance), label))
                if chance.random() < 0.5:
                    rows.append(
                        (_filled(chance.choice(frames["opposite"]), slots | language[label], chance), OPPOSITE[label])
                    )
                emoji = chance.choice(EMOJIS["polarity"][label] if chance.random() < 0.6 else by_label[label])
                rows.append((f"{chance.choice(slots['thing'])} {emoji * chance.choice([1, 1, 2])}", label))
            for _ in range(3):
                emoji = chance.choice(by_label["neutral"]) if chance.random() < 0.3 else ""
                rows.append((f"{_filled(chance.choice(frames['neutral']), slots, chance)} {emoji}", "neutral"))
    rows += [(emoji * times, label) for emoji, label in polarities.items() for times in (1, 1, 1, 2, 3)]
    rows += [(thing, "neutral") for language in PHRASES.values() for thing in language["slots"]["thing"] * 5]
    return pl.DataFrame([*rows, *[("", "neutral")] * 100], ["text", "label"], orient="row")


def remarks(count=500):
    """Plain things that people say of their day."""
    chance, english = random.Random(0), PHRASES["english"]
    return pl.DataFrame(
        {"text": [_filled(chance.choice(english["frames"]["remark"]), english["slots"], chance) for _ in range(count)]}
    )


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
    things = ["", *PHRASES["english"]["slots"]["thing"]]
    rows += [
        (f"{chance.choice(things) if i % 2 else ''} {emoji}", [name])
        for name, emojis in emojis_of.items()
        for emoji in emojis
        for i in range(20)
    ]
    return pl.DataFrame(rows, ["text", "categories"], orient="row")
