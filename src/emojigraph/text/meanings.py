"""Emojis in words, for Unicode's and the platforms' alike."""

import re

import polars as pl

from emojigraph.text import catalogue
from emojigraph.text.lexicon import Lexicon, data_lines, narrowed
from emojigraph.text.scripts import HAN

_REPEATS = re.compile(r"(.)\1+")
_CODE_NAME = re.compile(rf"<a?:(.+):\d+>|\[(.*[{HAN}])[RH]\]|\[(.+)\]|:(.{{2,}}):")


def in_words(form: str, lexicon: Lexicon, language: str = "en") -> str:
    """An emoji's meaning in English ("en") or Chinese ("zh"); failing that, the name inside its code."""
    if entry := lexicon.get(form):
        meanings = (entry.meaning, entry.english) if language == "zh" else (entry.english, entry.meaning)
        if meaning := meanings[0] or meanings[1] or catalogue.name(entry.emoji, language):
            return meaning
    if code := _CODE_NAME.fullmatch(narrowed(form)):
        return re.sub("[_-]+", " ", next(filter(None, code.groups()))).strip()
    return catalogue.name(catalogue.untoned(form), language)


def unknown_codes(texts: pl.Series, lexicon: Lexicon, most: int = 20) -> dict[str, int]:
    """The commonest words in square brackets that the lexicon lacks, with how often each stands."""
    found = texts.str.extract_all(r"\[[^\[\]\s]{1,16}\]").explode(empty_as_null=False).value_counts(name="uses")
    labels = set(data_lines("labels.txt"))
    codes = [
        (code, uses) for code, uses in found.iter_rows() if uses > 1 and re.search(r"[^\W\d]{2}|[^\x00-\x7f]", code)
    ]
    codes = [(code, uses) for code, uses in codes if not lexicon.get(code) and code[1:-1] not in labels]
    return dict(sorted(codes, key=lambda item: (-item[1], item[0]))[:most])


def counted_as(form: str, lexicon: Lexicon) -> str:
    """The one spelling under which an emoji is counted: no skin tone, the lexicon's letter case, `:)` for `:)))`."""
    if entry := lexicon.get(form) or lexicon.get(_REPEATS.sub(r"\1", form)):
        return entry.text
    return catalogue.untoned(narrowed(form))


def stand_ins(emoji: str, lexicon: Lexicon) -> list[str]:
    """What to look an emoji up as, best first: itself, its base form, the lexicon's nearest Unicode emoji."""
    entry = lexicon.get(emoji)
    return [emoji, catalogue.base_form(emoji), *([catalogue.untoned(entry.emoji)] if entry and entry.emoji else [])]


def description(emoji: str, lexicon: Lexicon) -> str:
    """All the words that we have for an emoji, in English and Chinese."""
    _, english, chinese = catalogue.keywords().get(
        stand_ins(emoji, lexicon)[-1 if lexicon.get(emoji) else 0], ("", "", "")
    )
    names = dict.fromkeys(in_words(emoji, lexicon, language) for language in ("en", "zh"))
    return ", ".join(filter(None, [*names, english, chinese]))
