"""Posts as their authors saw them: with entities and markup resolved, and mojibake and literal escapes undone."""

import html
import re
from contextlib import suppress
from itertools import pairwise

from emojigraph.text.batches import AnyTexts, mend, rewritten

_INLINE = "a|b|i|u|s|em|del|sub|sup|code|font|span|strong"
_BLOCK = "p|br|li|ol|ul|div|pre|h[1-6]|blockquote"
_ATTRIBUTES = r"(?:\s[^<>=]*=[^<>]*)?\s?/?"
_TAGS = re.compile(rf"(?:</?(?:{_INLINE}|{_BLOCK}){_ATTRIBUTES}>)+")
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCK})\b")
_ENTITY = re.compile(r"&(?:amp;)*([a-zA-Z]{2,8}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
_BYTES = re.compile(r"""b(['"])([ -~]*)\1""")
_CODE_POINT = r"\\U(000[0-9a-fA-F]{5})|\\u([0-9a-fA-F]{4})|<U\+(000[0-9A-F]{5}|[0-9A-F]{4,5})>"
_BYTE_RUN = r"(?:\\x[89a-fA-F][0-9a-fA-F]){2,}|<[c-f][0-9a-f]>(?:<[89a-f][0-9a-f]>|<U\+00[89AB][0-9A-F]>)+"
_ESCAPE = re.compile(f"{_CODE_POINT}|{_BYTE_RUN}")
# The first two bytes of a UTF-8 character, as Windows-1252, Mac Roman and Windows-1251 show them.
_MAC_BYTE = f"[{bytes(range(0x80, 0xC0)).decode('mac_roman')}]"
_MAC_EMOJI = re.compile(f"\uf8ff?(ü[òôëíéèå§•]{_MAC_BYTE})")  # its first byte, an Apple logo, is often lost
_MOJIBAKE = re.compile(
    f"{_MAC_EMOJI.pattern}|[Â-ô][\x80-¿€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]|\uf8ffü|‚[Äúòùô]|√[©°≠≥∫±ºß£®†§∂]|рџ|вЂ"
)
_CAPITAL_AND_MARK = re.compile(r"[A-ZÇ][Â-Þ][”’»…–—](?![a-z])")  # the end of “IRMÃ” only looks like mojibake
_GARBLED_RUN = re.compile(rf"(?:{_ESCAPE.pattern})+|[^\x00-\x7f]+")

GARBLED = re.compile(rf"\\[uUx][0-9a-fA-F]|<U\+|<[89a-f][0-9a-f]><|{_MOJIBAKE.pattern}")
_DAMAGE = re.compile(rf"""{_ENTITY.pattern}|</?[a-z][a-z1-6]*[\s/>]|^b['"]|{GARBLED.pattern}""")
"""Quick to look for, and in every post that `repaired` would change."""


def repaired(text: str) -> str:
    text = _without_mojibake(_unescaped(text))
    text = _TAGS.sub(_in_place_of_tags, text)
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)


def all_repaired(texts: AnyTexts) -> AnyTexts:
    return rewritten(texts, _DAMAGE, repaired)


def pieces_of(text: str) -> list[tuple[str, str]]:
    """The text in pieces, each beside itself with mojibake and escapes undone."""
    cuts = sorted({0, len(text), *(end for run in _GARBLED_RUN.finditer(text) for end in run.span())})
    return [(text[start:end], _without_mojibake(_unescaped(text[start:end]))) for start, end in pairwise(cuts)]


def _in_place_of_tags(tags: re.Match[str]) -> str:
    is_inside = tags.start() > 0 and tags.end() < len(tags.string)
    return "\n" if is_inside and _BLOCK_TAG.search(tags[0]) else ""


def _unescaped(text: str) -> str:
    """What Python, JSON and R print in place of a character."""
    if (literal := _BYTES.fullmatch(text)) and not re.search(r"\\[^xnrt'\"\\]", literal[2]):
        with suppress(UnicodeError):
            return literal[2].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
    if (plain := _ESCAPE.sub(_character, text)) == text:
        return text
    return re.sub(r"\\x([a-f][0-9a-f])", lambda letter: chr(int(letter[1], 16)), mend(plain)).replace("\\n", "\n")


def _character(escape: re.Match[str]) -> str:
    if escape.lastindex:
        return chr(int(escape[escape.lastindex], 16))
    with suppress(UnicodeError):
        return bytes.fromhex(re.sub(r"\\x|[<>]|U\+00", "", escape[0])).decode(errors="surrogatepass")
    return escape[0]


def _without_mojibake(text: str) -> str:
    if not _MOJIBAKE.search(_CAPITAL_AND_MARK.sub("", text)):
        return text
    if re.search("[\x80-\x9f]|[ÂÃ][¡-¿]|[à-ï][\xa0-¿]{2}", text):
        with suppress(UnicodeError):  # as in all of Meta's downloads, of which ftfy leaves some short ones alone
            return text.encode("latin-1").decode()
    import ftfy

    return _MAC_EMOJI.sub(lambda rest: (b"\xf0" + rest[1].encode("mac_roman")).decode(), ftfy.fix_encoding(text))
