"""The grammar of a post: an ordered list of patterns that together match any text.

Polars scans posts with the joined patterns, and `re` scans a few and names each match's rule, so
patterns keep to the syntax that both accept. Polars has no look-around. Where context decides, a rule takes the
context in as well, and `MatchReader` cuts the match into tokens afterwards.

Every open-ended repeat stops at the character that would start the same rule again, or is bounded. That keeps the
scan linear in the length of a post. Counted repeats and fine character classes are kept out of the rules: they
multiply the states of the scanner's automaton, and once those outgrow its cache it runs twenty times slower.
"""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from emojigraph.text import catalogue
from emojigraph.text.scripts import HAN

# Word boundaries count ASCII letters only: `吃饭#tag` holds a hashtag, and `C#` does not.
EDGE, NO_EDGE = r"(?-u:\b)", r"(?-u:\B)"

_WHITE_SPACE = r"\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"  # so `\s` stands only in a class
INVISIBLE = r"\u00ad\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
LETTER_EMOJI = "ℹ"  # the one emoji that Python takes for a letter
TOPIC_SUFFIX = r"\[(?:话题|品牌|地点|商品|投票|地区|时刻|超话)\]"

# Whole blocks less their punctuation: `\p{L}` has hundreds of ranges, and each costs the scanner states.
_BEYOND_ASCII = (
    r"\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02bf\u0300-\u05ff\u0620-\u0669\u066e-\u06d3\u06d5-\u0963\u0966-\u1fff"
    r"\u3005\u3041-\u30fa\u30fc-\u31bf\ua000-\ud7ff\ufb00-\ufdff\uff21-\uff3a\uff41-\uff5a\uff66-\uff9f"
    r"\U00010000-\U0001cfff\U0001d400-\U0001efff"
)
_SCRIPTS = f"A-Za-z{_BEYOND_ASCII}"
_LETTER = f"[{_SCRIPTS}]"
_TAG_LETTER = f"[{_SCRIPTS}{HAN}]"
_WORD_PART = rf"(?:[0-9{_SCRIPTS}]|['’\u200c\u200d]{_LETTER}|_+[0-9{_SCRIPTS}])"
_OPEN_TAG = rf"[#＃][0-9_]*{_TAG_LETTER}[0-9_·\u200c\u200d{_SCRIPTS}{HAN}]*"
_URL_REST = r"(?:[!#-'*-;=?-Z_a-z~À-ɏЀ-ӿ]|\([0-9A-Z_a-z%]+\))"
_URL_END = r"(?:[0-9A-Za-z/=_&%+~À-ɏЀ-ӿ-]|\([0-9A-Z_a-z%]{4,}\))"
_NAME = r"[A-Za-z0-9_+À-ÿ’&!-]+"
_EYE = r"[\^＾TＴ;；><＞＜≧≦・･•●◕◔◉⊙°ºﾟ゜´`｀'╥ㅠㅜಥಠ@＠*＊=￣¯ˉ─\-oO0๑˘ᵔ◠＠✪☆★♥ˊˋ˃˂╯╰→←¬눈⌒∩]"
_MOUTH = r"[_＿ω▽∀Дд△□ロ皿︿﹏‿◡ᴗ∇ε³ㅂ▿﹃益︶⌓ㅁ꒳ᆺヮ∆ー﹂︵╭]"
_CHEEK = rf"[^()（）\[\]\n1-9A-NP-Za-np-z{HAN}\U0001f000-\U0001faff]"
_ARM = r"[ヽヾ٩۶╮╭╰╯┐┌ノﾉو]"


@lru_cache(64)
def compiled(pattern: str) -> re.Pattern[str]:
    """For Python, whose own white space has four more control characters."""
    return re.compile(pattern.replace("(?-u:", "(?a:").replace(r"\s", _WHITE_SPACE))


def joined(all_rules: dict[str, str], tail: str = "") -> str:
    return f"(?:{'|'.join(all_rules.values())}){KEYCAP_TAIL}{tail}"


def named(all_rules: dict[str, str]) -> re.Pattern[str]:
    """A pattern whose `lastgroup` names the rule that matched."""
    return compiled(joined({name: f"(?P<{name}>{rule})" for name, rule in all_rules.items()}))


def escape(text: str) -> str:
    """A pattern for exactly this text, in both engines."""
    return "".join(c if c.isalnum() else f"\\U{ord(c):08x}" for c in text)


def _literals(texts: Iterable[str]) -> str:
    """Any of these texts, longest first, unless it is only part of a longer word or number."""

    def bounded(text: str) -> str:
        before, after = (EDGE if c.isascii() and c.isalnum() else "" for c in (text[0], text[-1]))
        return before + escape(text) + after

    return "|".join(map(bounded, sorted(texts, key=lambda text: (-len(text), text))))


def _pictograph() -> str:
    legal_marks, flag_letters = "©®™", range(0x1F1E6, 0x1F200)
    older = sorted(
        c
        for c in catalogue.first_characters()
        if not c.isascii() and c not in legal_marks and ord(c) < 0x1F300 and ord(c) not in flag_letters
    )
    # Whole blocks, so that an emoji newer than the catalogue is matched too.
    blocks = (
        r"\U0001f300-\U0001f64f\U0001f680-\U0001f6ff\U0001f7e0-\U0001f7ff\U0001f90c-\U0001f9ff\U0001fa70-\U0001faff"
    )
    return f"[{''.join(older)}{blocks}]"


def _emoji() -> str:
    part = rf"{_pictograph()}[\ufe0e\ufe0f]*(?:[\U0001f3fb-\U0001f3ff]\ufe0f?|[\U000e0020-\U000e007e]+\U000e007f)?"
    return rf"{part}(?:\u200d{part})*|[\U0001f1e6-\U0001f1ff]{{2}}|[0-9#*]\ufe0f?\u20e3|[©®™]\ufe0f"


def _emoticon() -> str:
    western = (
        rf">?[:;]['’]?-?(?:\)+|\(+{NO_EDGE})|=\)+|[：；]-?）|:-[\]\[/\\|*@$]|(?:[:;]-?[Pp]|[:;]-?D+|:-?[Oo]|(?:<|&lt;)/?3+){EDGE}"
        rf"|{NO_EDGE}(?::3|=[DP]){EDGE}|{NO_EDGE}(?::[/|*]|=\(|\(:){NO_EDGE}"
    )
    eastern = rf"\^[_.oω-]*\^|-_+-|>[_.]+<|&gt;[_.]+&lt;|;_+;|{EDGE}(?:T[_.^]+T|[oO]_+[oO0]|[xX]_[xX]){EDGE}"
    return f"{western}|{eastern}"


EMOTICON = _emoticon()
KAOMOJI = (
    rf"{_ARM}?[(（]{_CHEEK}{{0,4}}"
    rf"(?:{_EYE}{_CHEEK}{{0,2}}{_MOUTH}{_CHEEK}{{0,3}}{_EYE}|[\^＾≧>＞T￣⊙][oO0vV.。^︶-]?[\^＾≦<＜T￣⊙])"
    rf"{_CHEEK}{{0,5}}[)）]{_ARM}?"
)
"""A face in round brackets. The scan only finds brackets that might be one."""
WORD = rf"[0-9]*{_LETTER}{_WORD_PART}*"
_BRACKETED = f"[0-9A-Za-z_{HAN}]+"
BRACKET = rf"\[{_BRACKETED}\]"
SHORTCODE = rf":(?:[A-Za-z0-9_]{{2}}{_NAME}|[+-]1|[abmvx]|ok|id|up|tv|ox|cn|de|es|fr|gb|it|jp|kr|ru|uk|us):"
KEYCAP_TAIL = r"(?:\ufe0f?\u20e3)?"
"""Ends every rule, since a word, number or hashtag may have taken the digit that starts a keycap."""
CHAIN = f"(?:{_OPEN_TAG}){{3,}}{KEYCAP_TAIL}"
"""Hashtags with nothing between them. They may also be closed topics with text between them."""
_SIGNS = r"\x00-/:-@\[＃，。"
CHAIN_HINT = (
    rf"(?:[#＃][^{_SIGNS}{HAN}]*[{HAN}][^{_SIGNS}]*[#＃][^{_SIGNS}]|#[0-9A-Za-z_]+#[{_BEYOND_ASCII}{HAN}])"
    rf"[^{_SIGNS}]*[#＃][^{_SIGNS}]"
)
"""Finds the few posts in which a topic may start a chain. As a rule of the scan, it would slow all the others."""


def rules(faces: Collection[str], terms: Collection[str]) -> dict[str, str]:
    """Each rule's pattern, in order of priority. `faces` and `terms` are lexicon entries that no other rule fits."""
    codes = {face for face in faces if face[0] + face[-1] == "[]"}  # such as `[Let Down]`
    name = f"(?:{'|'.join([_BRACKETED, *(escape(code[1:-1]) for code in sorted(codes))])})"
    patterns = {
        "url": rf"{EDGE}(?:[Hh][Tt][Tt][Pp][Ss]?://|ftp://|www\.){_URL_REST}*{_URL_END}"
        rf"|{EDGE}[a-z0-9]+\.(?:com|org|net|cn|co|io|ly|me|be|tv|gl)/{_URL_REST}*{_URL_END}"
        r"|[A-Za-z0-9]+(?:[._+-][A-Za-z0-9]+){0,2}@[A-Za-z0-9-]+(?:\.[A-Za-z]{2,})+",
        "face": _literals(set(faces) - codes),
        "image": r"<(?:img|IMG)[\s][^<>]*>",
        "discord": r"<a?:[A-Za-z0-9_~]+:[0-9]+>",
        "markup": r"</?(?:a|b|i|p|br|em|div|span|strong)(?:[\s][^<>=]*=[^<>]*)?[\s]?/?>",
        "emoji": _emoji(),
        "link": rf"\[{name}\]\((?:https?://{_URL_REST}+|[a-z./#][!#-'*-~]{{2,}})\)",
        "bracket": rf"\[{name}\]|［{name}］",
        "mastodon": r"#<span>[^\s!-/:-@]+</span>",
        "topic": rf"#[^#\[\n]+{TOPIC_SUFFIX}\ufeff?#"
        rf"|[#＃][^#＃\s{HAN}]*[{HAN}][^#＃\s]*[#＃]"
        rf"|#[0-9A-Za-z]*[{HAN}][0-9A-Za-z{HAN}]*(?: [0-9A-Za-z{HAN}]+)+#"
        rf"|#[0-9]*[A-Za-z][0-9A-Za-z]*(?: [0-9A-Za-z]+)* ?[{HAN}][0-9A-Za-z{HAN}]*#"
        rf"|{NO_EDGE}#[0-9_]*[A-Za-z][0-9A-Za-z_]*#{NO_EDGE}",
        "hashtags": rf"{NO_EDGE}(?:{_OPEN_TAG})+",
        "mention": rf"{NO_EDGE}[@＠](?:[0-9A-Za-z_]+(?:\.[0-9A-Za-z_]+)+|[0-9A-Za-z_{HAN}][0-9A-Za-z_{HAN}-]*)"
        r"|<@[!&]?[0-9]+>",
        # Program text and comparisons that would otherwise hold a code, a shortcode or an emoticon.
        "plain": r"[A-Za-z][0-9A-Za-z_]*(?:(?:::[A-Za-z_][0-9A-Za-z_]*)+|(?::[0-9A-Za-z_]+){2,}|(?:\[[0-9]+\])+)"
        rf"|(?:{EDGE}[A-Za-z]|[0-9]+)<3+|\[:3|<3[.,][0-9]+|[:;]\([{HAN}]+\)",
        "glued": rf"[A-Za-z][0-9A-Za-z]*{SHORTCODE}[()]*",
        "shortcode": SHORTCODE,
        "emoticon": EMOTICON,
        "round": rf"{_ARM}?[(（][^()（）\n1-9A-SU-Za-np-uw-z\u4e00-\u7684\u7700-\u9fff]+[)）]{_ARM}?",
        "entity": r"&(?:[a-zA-Z]{2,8}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});",
        "term": rf"[{HAN}]*?(?i:{_literals(terms)})" if terms else "",
        "han": rf"[{HAN}]+",
        "word": rf"{EDGE}[CFcf]#|{WORD}",
        "number": r"[0-9]+(?:[.,:][0-9]+)*|[０-９]+",
        "space": rf"[\s{INVISIBLE}]+",
        "symbol": r"\.{2,}|!+|\?+|！+|？+|。+|…+|(?s:.)",
    }
    return {rule: pattern for rule, pattern in patterns.items() if pattern}


def around_emojis(all_rules: dict[str, str], entries: Collection[str]) -> dict[str, str]:
    """The rules less those for plain English words, Chinese, spaces and symbols, which a scan for emojis can step over.

    No other rule starts inside one of these, so the matches that remain are the same. `entries` are the lexicon's
    emojis that are made of letters alone.
    """
    kept = {name: pattern for name, pattern in all_rules.items() if name not in ("han", "space", "symbol")}
    if not all(map(str.isascii, entries)):
        return all_rules
    marks = [f"[{_BEYOND_ASCII}]", *(f"(?i:{entry})" for entry in entries)]
    joins = rf"[0-9]|['’\u200c\u200d]{_LETTER}|_+[0-9{_SCRIPTS}]"
    unusual = f"[A-Za-z]*(?:{'|'.join(marks)})|[0-9]+{_LETTER}|[A-Za-z]+(?:{joins})"
    return kept | {"word": f"{EDGE}[CFcf]#|(?:{unusual}){_WORD_PART}*"}
