"""The words and short phrases that say what posts are about."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, pairwise

import numpy as np
import polars as pl
import regex
from scipy import sparse

from emojigraph.encoders.standard import shipped_encoder
from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.dense import unit
from emojigraph.numeric.ragged import offsets_of
from emojigraph.text.lexicon import data_lines
from emojigraph.text.scripts import HAN_RUN
from emojigraph.text.terms import Terms
from emojigraph.text.tokens import Kind

Phrase = tuple[str, ...]

_UNSPACED = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_FRAGMENT = regex.compile(r"\p{M}.*|.")
_KANA_RUNS = regex.compile(r"(\p{Hiragana}+)")
_NO_WORD = regex.compile(r"\p{Hiragana}+|\P{Han}?|.{25,}|(..?)\1+.?")
_LIKE_A_FUNCTION_WORD = 0.88  # cosine
_SPELLINGS = 40  # posts


@dataclass(frozen=True)
class Phrases:
    phrases: list[Phrase]
    presence: sparse.csc_array
    """Posts × phrases."""
    texts: pl.Series

    @classmethod
    def of(cls, terms: Terms, texts: pl.Series, voices: Ints, longest: int) -> "Phrases":
        """Those that several voices use, and that neither start nor end with a listed function word."""
        posts = [_phrases(words, longest) for words in _words(terms)]
        uses = dict.fromkeys(
            (voice, phrase) for voice, post in zip(voices.tolist(), posts, strict=True) for phrase in post
        )
        common = [phrase for phrase, count in Counter(phrase for _, phrase in uses).items() if count > 1]
        columns = {phrase: column for column, phrase in enumerate(common)}
        rows = [[columns[phrase] for phrase in post if phrase in columns] for post in posts]
        offsets = offsets_of(list(map(len, rows)))
        cells = np.ones(offsets[-1], np.float32), np.fromiter(chain.from_iterable(rows), np.int32), offsets
        return cls(common, sparse.csr_array(cells, (len(posts), len(common))).tocsc(), texts)

    def written(self, column: int) -> str:
        """The phrase as its posts most often spell it."""
        posts = self.texts.gather(self.presence[:, [column]].indices[:_SPELLINGS])
        pattern = "(?i)" + "[ -]?".join(map(pl.escape_regex, self.phrases[column]))
        spellings = Counter(posts.str.extract(pattern, 0).drop_nulls())
        usual = spellings.most_common(1)[0][0] if spellings else " ".join(self.phrases[column])
        return usual.lower() if 4 * spellings[usual.lower()] >= spellings[usual] else usual

    def telling(self, columns: Ints) -> tuple[Ints, Floats]:
        """Those whose last word the encoder does not take for a function word, with their vectors."""
        own = [self.phrases[column] for column in columns.tolist()]
        vectors, lasts = (
            shipped_encoder().word_vectors([_closed_up(" ".join(phrase[start:])) for phrase in own])
            for start in (0, -1)
        )
        kept = (lasts @ _function_vectors().T).max(1) < _LIKE_A_FUNCTION_WORD
        vague = unit(_function_vectors().mean(0))  # all words that say little lie this way, and so near each other
        return columns[kept], unit(vectors - np.outer(vectors @ vague, vague))[kept]


def _closed_up(phrase: str) -> str:
    return phrase.replace(" ", "") if HAN_RUN.search(phrase) or _UNSPACED.search(phrase) else phrase


@cache
def _function_words() -> tuple[frozenset[str], frozenset[str]]:
    """The negations, and all."""
    lines = [line.casefold().split() for line in data_lines("function_words.txt")]
    return frozenset(lines[0]), frozenset(chain.from_iterable(lines))


@cache
def _function_vectors() -> Floats:
    return shipped_encoder().word_vectors(["not", *data_lines("function_words.txt")[1].split()])


def _words(terms: Terms) -> list[list[str]]:
    """Each post's words, with an empty one wherever something else parts them."""
    used = np.unique(terms.ids).tolist()
    parts = {i: _parts(terms.names[i]) if terms.kinds[i] == Kind.WORD.value else [""] for i in used}
    parts |= {i: [] for i in used if terms.names[i] == "-"}
    ids = terms.ids.tolist()
    return [[word for i in ids[start:end] for word in parts[i]] for start, end in pairwise(terms.offsets.tolist())]


def _parts(word: str) -> list[str]:
    """Thai and its like go by the encoder's word pieces, and Japanese by its changes of script."""
    if word.isascii():
        return [word]
    if not _UNSPACED.search(word):
        return list(filter(None, _KANA_RUNS.split(re.sub("^[ldj]'", "", word))))
    parts: list[str] = []
    for piece in filter(None, (p.lstrip("▁") for p in shipped_encoder().network.vocabulary.encode(word, out_type=str))):
        is_tail = parts and (_FRAGMENT.fullmatch(piece) or len(parts[-1]) < 2)
        parts.append(parts.pop() + piece if is_tail else piece)
    return parts


@lru_cache(1 << 16)
def _may_end(word: str) -> bool:
    return word not in _function_words()[1] and not _NO_WORD.fullmatch(word)


def _phrases(words: list[str], longest: int) -> dict[Phrase, None]:
    negations, found = _function_words()[0], []
    for end, word in enumerate(words, 1):
        for start in range(end - 1, max(end - longest, 0) - 1, -1) if _may_end(word) else ():
            if not words[start]:
                break
            if _may_end(words[start]) or words[start] in negations:
                found.append(tuple(words[start:end]))
    return dict.fromkeys(found)
