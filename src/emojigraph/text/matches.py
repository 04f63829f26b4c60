"""Read one match of the grammar: cut it into tokens, and say what each token is."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

from emojigraph.text import catalogue, grammar
from emojigraph.text.lexicon import Lexicon, data_lines, narrowed
from emojigraph.text.phrases import is_phrase
from emojigraph.text.scripts import HAN, HAN_RUN
from emojigraph.text.segmenter import Segmenter
from emojigraph.text.tokens import Kind

_ALT = re.compile(r"""\s(?:alt|ALT)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+?)(?=\s|/?>))""")
_LOOSE_JOINER = r"(?<![\u0d4d\u200d])\u200d+$"  # after Malayalam's virama, a joiner is part of the last letter
_TAG_TRIM = re.compile(f"^[#＃]|{grammar.TOPIC_SUFFIX}|[#＃]$|[\u200b\ufeff]|(?<=#)<span>|</span>$|{_LOOSE_JOINER}")
_TAG = re.compile("[#＃][^#＃]+")
# Text between two topics, rather than a tag: a lone conjunction, a pronoun, a sentence's last particle, or a long run.
_PROSE = re.compile("^.[和与跟及或象像的是在]$|[我你他她](?!们?的)|[了吧啊呀呢啦]$|[^ -~]{11}")
_KEYCAP = re.compile("[0-9#*]\ufe0f?\u20e3$|\ufe0f?\u20e3$")
_RED_CODE = re.compile(rf"\[(?:.*[{HAN}][RH]|[a-z]{{2,}}R)\]")
# The shapes of `[xkl转圈]`, `[哆啦A梦笑]` and Bilibili's `[pack_name]`. Inside a bracket, only Chinese is beyond ASCII.
_HAN_CODE = re.compile(
    r"\[(?:[A-Za-z]{0,5}[^ -~]{1,6}|[^ -~]{1,4}[A-Za-z][^ -~]{1,4}|[0-9A-Za-z]*[^ -~][^_]*_[^0-9_][^_]*|tv_.+)\]"
)
_CUSTOM_SHORTCODE = re.compile(":[_0-9]?[A-Za-z][A-Za-z0-9_-]{2,}:")
_KAOMOJI = re.compile(grammar.KAOMOJI)
_NAME_PART = regex.compile(rf"[{HAN}]+|\p{{Lu}}{{2,}}(?!\p{{Ll}})|\p{{Lu}}?[^\W\d_\p{{Lu}}{HAN}]+")
_ASCII_NAME_PART = re.compile("[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+")  # the same, in a third of the time
_RUN_ON_MENTION = re.compile(f"(@[0-9A-Za-z_]+)([{HAN}]{{7}}.*)")  # too much Chinese to be part of a name
_LONGEST_TOPIC = 64
_WORD = int(Kind.WORD)
_KINDS = {
    "url": Kind.URL,
    "discord": Kind.CODE,
    "bracket": Kind.CODE,
    "markup": Kind.MARKUP,
    "mention": Kind.MENTION,
    "round": Kind.EMOTICON,
    "term": Kind.WORD,
    "han": Kind.WORD,
    "word": Kind.WORD,
    "number": Kind.NUMBER,
    "space": Kind.SPACE,
}


def may_hold_chain(text: str) -> bool:
    return text.count("#") + text.count("＃") > 2 and bool(grammar.compiled(grammar.CHAIN_HINT).search(text))


class MatchReader:
    """The grammar's rules for one lexicon, and the decisions that they leave to Python."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.segmenter = Segmenter(filter(HAN_RUN.fullmatch, lexicon.entries))
        self._labels = frozenset(data_lines("labels.txt"))
        fits = grammar.compiled(
            f"{grammar.BRACKET}|{grammar.SHORTCODE}|{grammar.EMOTICON}|{grammar.KAOMOJI}|{grammar.WORD}|[0-9]+"
        ).fullmatch
        odd = [
            e
            for e in lexicon.entries.values()
            if not (fits(e.text) or HAN_RUN.fullmatch(e.text) or catalogue.is_known(e.text))
        ]
        terms = frozenset(e.text.lower() for e in odd if not e.is_emoji)
        terms |= {term.replace(*marks) for term in terms for marks in ("'’", "’'")}
        self.phrases = frozenset(filter(is_phrase, terms))
        self._terms = terms - self.phrases
        self.rules = grammar.rules([e.text for e in odd if e.is_emoji], self._terms)
        self.lexicon_emojis = frozenset(text for text, entry in lexicon.entries.items() if entry.is_emoji)
        self._spelled = self.lexicon_emojis | {grammar.LETTER_EMOJI}
        self.unplain = self.lexicon_emojis | terms
        """Entries that may look like a plain word, mention or link, and are none."""
        self._named = grammar.named(self.rules)
        self._rule = lru_cache(1 << 16)(self._find_rule)

    def _find_rule(self, piece: str) -> str:
        if piece.lower() in self.phrases:
            return "word"
        if piece.isdigit() and piece.isascii() and piece not in self._spelled:
            return "number"
        match = self._named.fullmatch(piece)
        return (match and match.lastgroup) or ("word" if piece[0].isalpha() else "symbol")

    def cut(self, piece: str) -> list[str]:
        """The tokens in one match of the grammar, or in a whole post that may hold a chain of hashtags."""
        if may_hold_chain(piece):
            return [token for match in self._matches_in(piece) for token in self._cut(match)]
        return self._cut(piece)

    def _matches_in(self, post: str) -> Iterator[str]:
        """The rules' matches, but a chain's tags where they would pair its signs into topics."""
        start = judged = 0
        while match := self._named.match(post, start):
            if (
                match.lastgroup == "topic"
                and start >= judged
                and (chain := grammar.compiled(grammar.CHAIN).match(post, start))
            ):
                tags, judged = _TAG.findall(chain[0]), chain.end()
                if self._are_open(tags, post, judged):
                    yield from tags
                    start = judged
                    continue
            yield match[0]
            start = match.end()

    def _are_open(self, tags: list[str], post: str, end: int) -> bool:
        """Whether the chain before `end` is Douyin's `#tag#tag#tag#tag`, and not Weibo's `#topic#text#topic#text`."""
        following = self._named.match(post, end)
        kind = self._describe(self._cut(following[0])[0])[0] if following else Kind.SPACE
        if len(tags) % 2:  # one sign is left over, unless it opens a topic that closes further on
            last = self._named.match(post, end - len(tags[-1]))
            return kind < Kind.WORD or not last or last.lastgroup != "topic"
        return (kind < Kind.WORD or kind == Kind.SPACE) and not any(map(_PROSE.search, tags[1::2]))

    def _cut(self, piece: str) -> list[str]:
        if HAN_RUN.fullmatch(piece):
            return self.segmenter.cut(piece)

        def again(*texts: str) -> list[str]:
            matches = (match[0] for text in texts for match in self._named.finditer(text))
            return [token for match in matches for token in self._cut(match)]

        if piece[-1] == "\u20e3" and (keycap := _KEYCAP.search(piece)) and keycap.start():
            return [*again(piece[: keycap.start()]), keycap[0]]
        match self._rule(piece):
            case "bracket" if not self._is_code(piece):
                return again(piece[0], piece[1:-1], piece[-1])
            case "shortcode" if not self._is_shortcode(piece):
                return again(":", piece[1:])
            case "glued":
                word, name, rest = piece.split(":")
                code = f":{name}:"
                # YouTube starts a channel's own emojis with an underscore.
                known = name[0] == "_" or self._is_listed(code)
                return again(word, code, rest) if known else again(word, ":", name, f":{rest}")
            case "link":
                name, _, target = piece[1:-1].partition("](")
                return again("[", name, "]", "(", target, ")")
            case "plain":
                return again(*re.split(r"([:;<\[])", piece))
            case "round" if not _KAOMOJI.fullmatch(piece):
                return again(*re.split("([(（])", piece))
            case "topic" if len(piece) > _LONGEST_TOPIC:
                return again(piece[:-1], piece[-1])
            case "mention" if run_on := _RUN_ON_MENTION.fullmatch(piece):
                return again(*run_on.groups())
            case "hashtags":
                return _TAG.findall(piece)
            case "term":
                start = next((i for i in range(len(piece)) if piece[i:].lower() in self._terms), 0)
                return [*again(piece[:start]), piece[start:]]
        return [piece]

    def words_in(self, name: str) -> list[str]:
        """The words of a hashtag's name, which may be run together as in `GoodMorning`."""
        if name.isascii():
            return _ASCII_NAME_PART.findall(name)
        return [word for part in _NAME_PART.findall(name) for word in self.cut(part)]

    def _is_code(self, text: str) -> bool:
        if self.lexicon.get(text) or _RED_CODE.fullmatch(narrowed(text)):
            return True
        return bool(_HAN_CODE.fullmatch(text)) and text[1:-1] not in self._labels

    def _is_listed(self, shortcode: str) -> bool:
        return bool(self.lexicon.get(shortcode) or catalogue.from_shortcode(shortcode))

    def _is_shortcode(self, text: str) -> bool:
        return self._is_listed(text) or bool(_CUSTOM_SHORTCODE.fullmatch(text))

    def describe(self, text: str) -> tuple[int, str]:
        """A token's kind, and what it stands for. Most are words, and stand for themselves."""
        return (_WORD, text) if text.isalpha() and text.lower() not in self._spelled else self._describe(text)

    def _describe(self, text: str) -> tuple[Kind, str]:
        if text.lower() in self._spelled:
            if catalogue.is_known(text):
                return Kind.EMOJI, catalogue.qualified(text)
            return (Kind.CODE if text[0] + text[-1] in ("[]", "::", "{}", "【】") else Kind.EMOTICON), text
        if text[0] == "#" and text[1:].isalnum() and text.isascii():
            return Kind.HASHTAG, text[1:]
        match rule := self._rule(text):
            case "emoji":
                return Kind.EMOJI, catalogue.qualified(text)
            case "shortcode":
                known = catalogue.from_shortcode(text)
                if text.startswith(":skin-tone-"):  # Slack's suffix to the shortcode before it
                    return Kind.MARKUP, text
                return (Kind.EMOJI, known) if known else (Kind.CODE, text)
            case "topic" | "hashtags" | "mastodon":
                return Kind.HASHTAG, unicodedata.normalize("NFC", _TAG_TRIM.sub("", text).strip())
            case "image":
                return self._describe_image(text)
            case "entity":
                character = html.unescape(text)
                kind, form = self._describe(character) if len(character) == 1 else (Kind.SYMBOL, text)
                return (kind if kind in (Kind.EMOJI, Kind.SPACE) else Kind.SYMBOL), form
            case "emoticon":
                return Kind.EMOTICON, html.unescape(text)
        return _KINDS.get(rule, Kind.SYMBOL), text

    def _describe_image(self, tag: str) -> tuple[Kind, str]:
        found = _ALT.search(tag)
        alt = html.unescape("".join(filter(None, found.groups()))).strip() if found else ""
        if catalogue.is_known(alt):
            return Kind.EMOJI, catalogue.qualified(alt)
        rule = self._rule(alt) if alt else ""
        if rule in ("emoji", "shortcode", "emoticon", "face") or (rule == "bracket" and alt[1:-1] not in self._labels):
            return self._describe(alt)
        return (Kind.CODE, f"[{alt}]") if self.lexicon.get(f"[{alt}]") else (Kind.MARKUP, tag)
