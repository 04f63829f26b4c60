"""Turn posts into tokens: scan a whole batch in polars, then read each distinct match once."""

import html
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
import polars as pl
import regex

from emojigraph.arrays import Ints, gather, number, offsets_of
from emojigraph.errors import InputError
from emojigraph.text import catalogue, grammar
from emojigraph.text.lexicon import Lexicon, data_lines
from emojigraph.text.tokens import Kind, Posts

MAX_CHARACTERS = 100_000

_LARGE_BATCH = 200  # posts; from here on, threads and polars' own tables repay what they cost to start
_SURROGATE = re.compile("[\ud800-\udfff]")
_HAN = re.compile(f"[{grammar.HAN}]+")
_ALT = re.compile(r"""\s(?:alt|ALT)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+?)(?=\s|/?>))""")
_TAG_TRIM = re.compile(f"^[#＃]|{grammar.TOPIC_SUFFIX}|[#＃]$|[\u200b\ufeff]")
_KEYCAP = re.compile("[0-9#*]\ufe0f?\u20e3$|\ufe0f?\u20e3$")
_RED_CODE = re.compile(rf"\[(?:.*[{grammar.HAN}][RH]|[a-z]{{2,}}R)\]")
_HAN_CODE = re.compile(rf"\[(?:[A-Za-z]{{0,5}}[{grammar.HAN}]{{1,6}}|[{grammar.HAN}]+_[{grammar.HAN}]+|tv_.+)\]")
_CUSTOM_SHORTCODE = re.compile(":_?[a-z][A-Za-z0-9_-]{2,}:")
_KAOMOJI = re.compile(grammar.KAOMOJI)
_NAME_PART = regex.compile(rf"[{grammar.HAN}]+|\p{{Lu}}{{2,}}(?!\p{{Ll}})|\p{{Lu}}?[^\W\d_\p{{Lu}}{grammar.HAN}]+")
_LONGEST_TOPIC = 64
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


def mend(text: str) -> str:
    """The text with each lone surrogate replaced by U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") if _SURROGATE.search(text) else text


def as_series(texts: Sequence[str | None]) -> pl.Series:
    """Python strings as a polars column, which cannot hold a lone surrogate."""
    try:
        return pl.Series("text", texts, pl.String)
    except UnicodeEncodeError:
        return pl.Series("text", [text and mend(text) for text in texts], pl.String)


def _compile(pattern: str) -> "regex.Pattern[str]":
    return regex.compile(pattern.replace("(?-u:", "(?a:"), regex.V1)


class Tokenizer:
    """The grammar and the Chinese segmenter for one lexicon. Get one from `tokenizer_for`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._labels = frozenset(data_lines("labels.txt"))
        fits = _compile(f"{grammar.BRACKET}|{grammar.EMOTICON}|{grammar.KAOMOJI}|{grammar.WORD}|[0-9]+").fullmatch
        odd = [e for e in lexicon.entries.values() if not (fits(e.text) or self._is_han_term(e.text))]
        self._terms = frozenset(e.text.lower() for e in odd if not e.is_emoji)
        rules = grammar.rules([e.text for e in odd if e.is_emoji], self._terms)
        self._pattern = (
            f"(?:{'|'.join(rules.values())}){grammar.KEYCAP_TAIL} ?"  # a match takes its space: half as many
        )
        self._named = _compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in rules.items()))
        self._rule = lru_cache(1 << 16)(self._find_rule)

    def __call__(self, texts: Sequence[str] | pl.Series, segment: bool = True) -> Posts:
        """Tokenize a batch. Without `segment`, each run of Chinese characters stays one word."""
        pieces, piece_ids, piece_offsets = self._scan(texts if isinstance(texts, pl.Series) else as_series(texts))
        words = self._segmenter if segment else lambda run: [run]
        parts: list[str] = []
        part_offsets = [0]
        for spaced in pieces:
            piece = spaced.rstrip(" ")
            # Plain words are most of the distinct pieces, and need no second look.
            if piece.isalpha() and piece.isascii():
                parts.append(piece)
            elif piece:
                parts += self._cut(piece, words)
            if piece != spaced:
                parts.append(spaced[len(piece) :])
            part_offsets.append(len(parts))
        distinct, part_ids = number(parts)
        positions, starts = gather(np.array(part_offsets, np.int32), piece_ids)
        described = list(map(self.describe, distinct))
        kinds = np.fromiter((kind for kind, _ in described), np.uint8, len(described))
        forms = [form for _, form in described]
        return Posts(part_ids[positions], starts[piece_offsets], distinct, kinds, forms, self.lexicon)

    def _scan(self, texts: pl.Series) -> tuple[list[str], Ints, Ints]:
        """The distinct matches of the grammar, the id of every match, and each post's offset among them."""
        texts = texts.fill_null("") if texts.has_nulls() else texts
        if texts.estimated_size() > MAX_CHARACTERS and (over := (texts.str.len_chars() > MAX_CHARACTERS)).any():
            row = int(over.arg_true()[0])
            raise InputError(
                f"Post {row + 1} has {len(texts[row]):,} characters, and the limit is {MAX_CHARACTERS:,}. Shorten it."
            )
        matches = pl.first().str.extract_all(self._pattern)
        if len(texts) < _LARGE_BATCH:
            rows = texts.to_frame().select(matches).to_series().to_list()
            return *number(list(chain.from_iterable(rows))), offsets_of(list(map(len, rows)))
        found = texts.to_frame().lazy().select(matches).collect(engine="streaming").to_series()
        flat = found.explode(empty_as_null=False)
        pieces = flat.unique(maintain_order=True)
        ids = flat.cast(pl.Enum(pieces)).to_physical().to_numpy().astype(np.int32)
        return pieces.to_list(), ids, offsets_of(found.list.len().to_numpy())

    def _is_han_term(self, text: str) -> bool:
        return bool(_HAN.fullmatch(text))

    @cached_property
    def _jieba(self) -> Callable[[str], list[str]]:
        import rjieba

        jieba = rjieba.Jieba()
        for term in sorted(filter(self._is_han_term, self.lexicon.entries), key=len):
            # Just often enough to beat its own parts, so that a short term does not break up the words around it.
            jieba.add_word(term, max(jieba.suggest_freq(term), 10 ** min(len(term), 4)), "n")
        cut: Callable[[str], list[str]] = jieba.cut
        return cut

    def _segmenter(self, run: str) -> list[str]:
        return self._jieba(run) if len(run) > 1 else [run]

    def _find_rule(self, piece: str) -> str:
        match = self._named.fullmatch(piece)
        return (match and match.lastgroup) or ("word" if piece[0].isalpha() else "symbol")

    def _cut(self, piece: str, words: Callable[[str], list[str]]) -> list[str]:
        """The tokens in one match of the grammar."""
        if _HAN.fullmatch(piece):
            return words(piece)

        def again(*texts: str) -> list[str]:
            matches = (match[0] for text in texts for match in self._named.finditer(text))
            return [token for match in matches for token in self._cut(match, words)]

        if piece[-1] == "\u20e3" and (keycap := _KEYCAP.search(piece)) and keycap.start():
            return [*again(piece[: keycap.start()]), keycap[0]]
        match self._rule(piece):
            case "bracket" if not self._is_code(piece):
                return again("[", piece[1:-1], "]")
            case "shortcode" if not self._is_shortcode(piece):
                return again(":", piece[1:])
            case "glued":
                word, name, rest = piece.split(":")
                known = catalogue.from_shortcode(f":{name}:")
                return again(word, f":{name}:", rest) if known else again(word, ":", name, f":{rest}")
            case "link":
                name, _, target = piece[1:-1].partition("](")
                return again("[", name, "]", "(", target, ")")
            case "plain":
                return again(*re.split("([:;<])", piece))
            case "round" if not _KAOMOJI.fullmatch(piece):
                return again(*re.split("([(（])", piece))
            case "topic" if len(piece) > _LONGEST_TOPIC:
                return again(piece[:-1], piece[-1])
            case "hashtags":
                return re.findall("[#＃][^#＃]+", piece)
            case "term":
                start = next((i for i in range(len(piece)) if piece[i:].lower() in self._terms), 0)
                return [*again(piece[:start]), piece[start:]]
        return [piece]

    def words_in(self, name: str) -> list[str]:
        """The words of a hashtag's name, which may be run together as in `GoodMorning`."""
        return [word for part in _NAME_PART.findall(name) for word in self._cut(part, self._segmenter)]

    def _is_code(self, text: str) -> bool:
        if self.lexicon.get(text) or _RED_CODE.fullmatch(text):
            return True
        return bool(_HAN_CODE.fullmatch(text)) and text[1:-1] not in self._labels

    def _is_shortcode(self, text: str) -> bool:
        return bool(self.lexicon.get(text) or catalogue.from_shortcode(text) or _CUSTOM_SHORTCODE.fullmatch(text))

    def describe(self, text: str) -> tuple[Kind, str]:
        """A token's kind, and what it stands for."""
        if (entry := self.lexicon.get(text)) and entry.is_emoji:
            return (Kind.CODE if text[0] == "[" or self._rule(text) == "shortcode" else Kind.EMOTICON), text
        if text.isalpha() and text != "ℹ":
            return Kind.WORD, text
        match rule := self._rule(text):
            case "emoji":
                return Kind.EMOJI, catalogue.qualified(text)
            case "shortcode":
                known = catalogue.from_shortcode(text)
                return (Kind.EMOJI, known) if known else (Kind.CODE, text)
            case "topic" | "hashtags":
                return Kind.HASHTAG, unicodedata.normalize("NFC", _TAG_TRIM.sub("", text).strip())
            case "image":
                return self._describe_image(text)
            case "entity":
                character = html.unescape(text)
                kind, form = self.describe(character) if len(character) == 1 else (Kind.SYMBOL, text)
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
            return self.describe(alt)
        return (Kind.CODE, f"[{alt}]") if self.lexicon.get(f"[{alt}]") else (Kind.MARKUP, tag)


@lru_cache(8)
def tokenizer_for(lexicon: Lexicon) -> Tokenizer:
    return Tokenizer(lexicon)
