"""What Unicode says about each emoji: its standard spelling, its base form, its names."""

import re
from functools import cache

import emoji

from emojigraph.text.lexicon import data_lines

_SELECTORS = str.maketrans("", "", "\ufe0e\ufe0f")
_TONES = str.maketrans("", "", "🏻🏼🏽🏾🏿")
_TONE_IN_NAME = re.compile(r"_(?:medium-)?(?:light|medium|dark)_skin_tone")
_FULLY_QUALIFIED = emoji.STATUS["fully_qualified"]


@cache
def _spellings() -> dict[str, str]:
    return {
        text.translate(_SELECTORS): text
        for text, facts in emoji.EMOJI_DATA.items()
        if facts["status"] <= _FULLY_QUALIFIED
    }


@cache
def _shortcodes() -> dict[str, str]:
    standard = [(text, emoji.EMOJI_DATA[text]) for text in _spellings().values()]
    names = {facts["en"].lower(): text for text, facts in standard}
    # As on GitHub and Slack, an alias wins over another emoji's formal name.
    return names | {alias.lower(): text for text, facts in standard for alias in facts.get("alias", ())}


def first_characters() -> set[str]:
    """The characters that start an emoji."""
    return {text[0] for text in emoji.EMOJI_DATA}


def is_known(text: str) -> bool:
    """Whether the text is one emoji of the catalogue, in any qualification."""
    return text.translate(_SELECTORS) in _spellings()


def qualified(text: str) -> str:
    """The fully-qualified spelling. An emoji newer than the catalogue stays as it is."""
    return _spellings().get(text.translate(_SELECTORS), text)


def from_shortcode(code: str) -> str | None:
    """The emoji that a `:shortcode:` names."""
    return _shortcodes().get(code.lower())


def untoned(text: str) -> str:
    """The one spelling under which all skin tones and qualifications of an emoji are counted."""
    bare = text.translate(_SELECTORS).translate(_TONES)
    if bare in _spellings():
        return _spellings()[bare]
    # Two-tone sequences, such as a handshake, are spelled unlike their plain form but share its name.
    if facts := emoji.EMOJI_DATA.get(qualified(text)):
        plain = _TONE_IN_NAME.sub("", facts["en"]).removesuffix(":").removesuffix("_person_person") + ":"
        return from_shortcode(plain) or text
    return bare or text


def base_form(text: str) -> str:
    """The first part of a joined sequence: 🏃 for 🏃‍♀️."""
    return untoned(text.partition("\u200d")[0])


def all_spellings() -> list[str]:
    return list(emoji.EMOJI_DATA)


def all_untoned() -> list[str]:
    """Every emoji of the catalogue, once."""
    return list(dict.fromkeys(map(untoned, _spellings().values())))


def name(text: str, language: str = "en") -> str:
    """The emoji's name in plain words; empty if the catalogue has none."""
    emoji.config.load_language(language)
    facts = emoji.EMOJI_DATA.get(text) or emoji.EMOJI_DATA.get(base_form(text), {})
    return str(facts.get(language) or facts.get("en", "")).strip(":").replace("_", " ")


@cache
def keywords() -> dict[str, tuple[str, str, str]]:
    """Each emoji's subgroup, English keywords and Chinese keywords, from Unicode's CLDR."""
    rows = (line.split("\t") for line in data_lines("keywords.tsv"))
    return {text: (subgroup, english, chinese) for text, subgroup, english, chinese in rows}
