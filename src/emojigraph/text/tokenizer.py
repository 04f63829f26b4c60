"""Turn posts into tokens: scan a whole batch in polars, then read each distinct match once."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, compress

import numpy as np
import polars as pl
import regex

from emojigraph.arrays import Ints, gather, number, offsets_of
from emojigraph.errors import InputError
from emojigraph.text import catalogue, grammar
from emojigraph.text.lexicon import Lexicon, data_lines
from emojigraph.text.segmenter import Segmenter
from emojigraph.text.tokens import Kind, Posts

MAX_CHARACTERS = 100_000

_LARGE_BATCH = 200  # posts; from here on, threads and polars' own tables repay what they cost to start
_CHUNK = 4096
_SURROGATE = re.compile("[\ud800-\udfff]")
_HAN = re.compile(f"[{grammar.HAN}]+")
_HAN_RUN = re.compile(f"[{grammar.HAN}]+ ?")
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


def _extractor(rules: dict[str, str], tail: str = "") -> pl.Expr:
    return pl.first().str.extract_all(f"(?:{'|'.join(rules.values())}){grammar.KEYCAP_TAIL}{tail}")


class Tokenizer:
    """The grammar and the Chinese segmenter for one lexicon. Get one from `tokenizer_for`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._segmenter = Segmenter(filter(_HAN.fullmatch, lexicon.entries))
        self._labels = frozenset(data_lines("labels.txt"))
        fits = _compile(f"{grammar.BRACKET}|{grammar.EMOTICON}|{grammar.KAOMOJI}|{grammar.WORD}|[0-9]+").fullmatch
        odd = [
            e
            for e in lexicon.entries.values()
            if not (fits(e.text) or _HAN.fullmatch(e.text) or catalogue.is_known(e.text))
        ]
        self._terms = frozenset(e.text.lower() for e in odd if not e.is_emoji)
        rules = grammar.rules([e.text for e in odd if e.is_emoji], self._terms)
        self._emoji_entries = frozenset(text for text, entry in lexicon.entries.items() if entry.is_emoji)
        # A match takes its space with it, which halves the number of matches.
        self._everything = _extractor(rules, tail=" ?")
        self._around_emojis = _extractor(grammar.around_emojis(rules, sorted(filter(str.isalpha, self._emoji_entries))))
        self._emoji_entries |= {"ℹ"}  # an emoji that Python takes for a letter
        self._named = _compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in rules.items()))
        self._rule = lru_cache(1 << 16)(self._find_rule)

    def __call__(self, texts: Sequence[str] | pl.Series) -> Posts:
        return self._read(*self._scan(texts if isinstance(texts, pl.Series) else as_series(texts), self._everything))

    def emojis(self, texts: pl.Series) -> list[list[str]]:
        """Each post's emojis, without the cost of reading its words."""
        pieces, ids, offsets = self._scan(texts, self._around_emojis)
        cores = (piece.lstrip("#@") for piece in pieces)
        wanted = np.array([not core.isalnum() or core.lower() in self._emoji_entries for core in cores], bool)
        kept = wanted.take(ids)
        renumbered = (wanted.cumsum(dtype=np.int32) - 1).take(ids[kept])
        return self._read(list(compress(pieces, wanted.tolist())), renumbered, offsets_of(kept).take(offsets)).emojis

    def _read(self, pieces: list[str], piece_ids: Ints, piece_offsets: Ints) -> Posts:
        """Cut each distinct match into tokens, and describe each distinct token."""
        is_run = np.fromiter(map(bool, map(_HAN_RUN.fullmatch, pieces)), bool, len(pieces))
        parts: list[str] = []
        sizes = []
        for spaced in compress(pieces, (~is_run).tolist()):
            piece, before = spaced.rstrip(" "), len(parts)
            # Plain words, hashtags and mentions are most of the distinct matches, and are one token each.
            if piece.isascii() and (piece.isalnum() or (piece[1:].isalnum() and piece[0] in "#@")):
                parts.append(piece)
            elif piece:
                parts += self._cut(piece)
            if piece != spaced:
                parts.append(spaced[len(piece) :])
            sizes.append(len(parts) - before)
        words = chain.from_iterable(self._segmenter.cut_many(list(compress(pieces, is_run.tolist()))))
        distinct, part_ids = number(chain(parts, words))
        part_offsets = offsets_of(sizes)
        if is_run.any():
            is_end = part_ids == part_ids[-1]
            is_end[: len(parts)] = False
            ends = np.flatnonzero(is_end)
            part_ids, part_offsets = part_ids[~is_end], np.append(part_offsets, ends - np.arange(len(ends)))
            piece_ids = (
                np.where(is_run, len(sizes) + is_run.cumsum(), (~is_run).cumsum()).astype(np.int32).take(piece_ids) - 1
            )
        positions, starts = gather(part_offsets.astype(np.int32), piece_ids)
        kinds, forms = bytearray(), []
        for kind, form in map(self.describe, distinct):
            kinds.append(kind)
            forms.append(form)
        ids, offsets = part_ids.take(positions), starts.take(piece_offsets)
        return Posts(ids, offsets, distinct, np.frombuffer(kinds, np.uint8), forms, self.lexicon)

    def _scan(self, texts: pl.Series, matches: pl.Expr) -> tuple[list[str], Ints, Ints]:
        """The distinct matches of the grammar, the id of every match, and each post's offset among them."""
        texts = texts.fill_null("") if texts.has_nulls() else texts
        if texts.estimated_size() > MAX_CHARACTERS and (over := (texts.str.len_chars() > MAX_CHARACTERS)).any():
            row = int(over.arg_true()[0])
            raise InputError(
                f"Post {row + 1} has {len(texts[row]):,} characters, and the limit is {MAX_CHARACTERS:,}. Shorten it."
            )
        if len(texts) < _LARGE_BATCH:
            rows = texts.to_frame().select(matches).to_series().to_list()
            return *number(list(chain.from_iterable(rows))), offsets_of(list(map(len, rows)))
        numbered = matches.cast(pl.List(pl.Categorical(pl.Categories.random())))
        chunks = pl.concat([texts.slice(start, _CHUNK) for start in range(0, len(texts), _CHUNK)], rechunk=False)
        found = chunks.to_frame().lazy().select(numbered).collect(engine="streaming").to_series()
        # Threads number the matches in no fixed order. Sorting them makes every later sum repeatable.
        flat = found.explode(empty_as_null=False)
        pieces = flat.unique().sort()
        numbers = pieces.to_physical().to_numpy()
        ranks = np.zeros(numbers.max(initial=0) + 1, np.int32)
        ranks[numbers] = np.arange(len(numbers))
        ids = ranks.take(flat.to_physical().to_numpy())
        return pieces.cast(pl.String).to_list(), ids, offsets_of(found.list.len().to_numpy())

    def _find_rule(self, piece: str) -> str:
        match = self._named.fullmatch(piece)
        return (match and match.lastgroup) or ("word" if piece[0].isalpha() else "symbol")

    def _cut(self, piece: str) -> list[str]:
        """The tokens in one match of the grammar."""
        if _HAN.fullmatch(piece):
            return self._segmenter.cut(piece)

        def again(*texts: str) -> list[str]:
            matches = (match[0] for text in texts for match in self._named.finditer(text))
            return [token for match in matches for token in self._cut(match)]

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
        parts = _NAME_PART.findall(name)
        return parts if name.isascii() else [word for part in parts for word in self._cut(part)]

    def _is_code(self, text: str) -> bool:
        if self.lexicon.get(text) or _RED_CODE.fullmatch(text):
            return True
        return bool(_HAN_CODE.fullmatch(text)) and text[1:-1] not in self._labels

    def _is_shortcode(self, text: str) -> bool:
        return bool(self.lexicon.get(text) or catalogue.from_shortcode(text) or _CUSTOM_SHORTCODE.fullmatch(text))

    def describe(self, text: str) -> tuple[Kind, str]:
        """A token's kind, and what it stands for."""
        if text.lower() in self._emoji_entries:
            if catalogue.is_known(text):
                return Kind.EMOJI, catalogue.qualified(text)
            return (Kind.CODE if text[0] + text[-1] in ("[]", "::", "{}", "【】") else Kind.EMOTICON), text
        if text.isalpha():
            return Kind.WORD, text
        if text[0] == "#" and text[1:].isalpha() and text.isascii():
            return Kind.HASHTAG, text[1:]
        match rule := self._rule(text):
            case "emoji":
                return Kind.EMOJI, catalogue.qualified(text)
            case "shortcode":
                known = catalogue.from_shortcode(text)
                if text.startswith(":skin-tone-"):  # Slack's suffix to the shortcode before it
                    return Kind.MARKUP, text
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
