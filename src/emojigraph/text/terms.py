"""Posts as the graph and the features see them: runs of normalised terms."""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise, repeat
from operator import itemgetter

import numpy as np
import polars as pl
from scipy import sparse

from emojigraph.arrays import Flags, Ints, bulk_allocation, count_matrix, gather, number, offsets_of, owners
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import counted_as
from emojigraph.text.tokenizer import tokenizer_for
from emojigraph.text.tokens import Kind, Posts

_ELONGATED = re.compile(r"(.)\1{2,}")
_SIGNS = re.compile(r"\W+")  # left out of a hashtag, since an emoji among them would outlive its removal
_WORD = int(Kind.WORD)  # compared for every distinct token, where an enum's lookup shows
_PLACEHOLDERS: dict[int, str] = {Kind.MENTION: "@user", Kind.URL: "http"}

# How a token was written, which its term no longer shows.
IN_HASHTAG, CAPITALS, CAPITALISED, ELONGATED = 1, 2, 4, 8


@dataclass(frozen=True, eq=False)
class Terms:
    """Words in lower case, emojis without skin tones, placeholders for users and links, and no spaces.

    A hashtag is one term, followed by its words.
    """

    ids: Ints
    marks: Ints
    """For each id: `IN_HASHTAG`, `CAPITALS` and so on, as bits."""
    offsets: Ints
    names: list[str]
    kinds: Ints
    hashes: Ints
    lexicon: Lexicon

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def posts(self) -> Ints:
        """The post of each id."""
        return owners(self.offsets)

    @cached_property
    def is_emoji(self) -> Flags:
        return self.kinds < _WORD

    def take(self, rows: Ints) -> "Terms":
        positions, offsets = gather(self.offsets, rows)
        return replace(self, ids=self.ids[positions], marks=self.marks[positions], offsets=offsets)

    def keep(self, wanted: Flags) -> "Terms":
        """The same posts with only the wanted positions."""
        offsets = offsets_of(wanted)[self.offsets]
        return Terms(self.ids[wanted], self.marks[wanted], offsets, self.names, self.kinds, self.hashes, self.lexicon)

    @cached_property
    def without_emojis(self) -> "Terms":
        return self.keep(~self.is_emoji[self.ids])

    @cached_property
    def emojis(self) -> "Terms":
        return self.keep(self.is_emoji[self.ids])

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Posts × names: how often the post has the term."""
        return count_matrix(self.ids, self.offsets, len(self.names))

    def presence(self) -> sparse.csr_array:
        """Posts × names: one where the post has the term, however often."""
        matrix = count_matrix(self.ids, self.offsets, len(self.names))
        matrix.sum_duplicates()
        matrix.data[:] = 1
        return matrix

    def post_counts(self) -> Ints:
        """In how many posts each name stands."""
        return np.bincount(self.presence().indices, minlength=len(self.names))

    def commonest_emojis(self, most: int) -> list[str]:
        counts = self.emojis.post_counts()
        return [self.names[i] for i in np.lexsort((self.hashes, -counts))[:most] if counts[i]]

    def joined(self) -> list[str]:
        """Each post's terms as a text again, with a hashtag as its words."""
        shown = self.keep((self.kinds != Kind.HASHTAG)[self.ids])
        names = np.array(self.names, object)[shown.ids].tolist()
        return [" ".join(names[start:end]) for start, end in pairwise(shown.offsets.tolist())]

    def fingerprints(self) -> Ints:
        """A number that copies of a post share, whatever their case, spacing, punctuation, links and mentions."""
        retweet = np.array([name in ("rt", "http") for name in self.names], bool)
        content = self.keep(((self.kinds <= Kind.NUMBER) & ~retweet)[self.ids])
        place = np.arange(len(content.ids)) - content.offsets[content.posts]
        mixed = (content.hashes[content.ids] | place.astype(np.uint64) << np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
        return np.diff(np.append(np.uint64(0), mixed.cumsum())[content.offsets])


def hash_of(name: str) -> int:
    """A term's hash. Saved models depend on it, so it never changes."""
    return zlib.crc32(name.encode())


def normal_word(text: str) -> str:
    word = text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return _ELONGATED.sub(r"\1\1", word) if len(word) > 2 and _ELONGATED.search(word) else word


def _terms_of(kind: int, form: str, lexicon: Lexicon) -> list[tuple[str, int, int]]:
    """The (name, kind, marks) of the terms that one token gives."""
    if kind == _WORD:
        word = normal_word(form)
        if word == form:
            return [(word, kind, 0)]
        case = CAPITALS if len(form) > 1 and form.isupper() else CAPITALISED * form[0].isupper()
        return [(word, kind, case | ELONGATED * (len(word) < len(form)))]
    if kind < _WORD:
        return [(counted_as(form, lexicon), kind, 0)]
    if kind == Kind.HASHTAG:
        words = [(normal_word(word), _WORD, IN_HASHTAG) for word in tokenizer_for(lexicon).reader.words_in(form)]
        return [(f"#{_SIGNS.sub('', normal_word(form))}", kind, 0), *words]
    if kind >= Kind.MARKUP:
        return [("\n", int(Kind.SYMBOL), 0)] if "\n" in form or "\r" in form or form.startswith("<br") else []
    return [(_PLACEHOLDERS.get(kind) or (form if kind == Kind.NUMBER else normal_word(form)), kind, 0)]


def from_posts(posts: Posts) -> Terms:
    with bulk_allocation():
        parts = list(map(_terms_of, posts.kinds.tolist(), posts.forms, repeat(posts.lexicon)))
        flat = list(chain.from_iterable(parts))
        # One name can be of two kinds, as `xd` is in `#XDFans`, and the kind must not depend on the rest of the batch.
        keys, ids = number(map(itemgetter(0, 1), flat))
    marks = np.fromiter(map(itemgetter(2), flat), np.uint8, len(flat))
    names, kinds = list(map(itemgetter(0), keys)), np.fromiter(map(itemgetter(1), keys), np.uint8, len(keys))
    positions, starts = gather(offsets_of(np.fromiter(map(len, parts), np.int32, len(parts))), posts.ids)
    hashes = np.fromiter(map(hash_of, names), np.uint32, len(names))
    offsets = starts.take(posts.offsets)
    return Terms(ids.take(positions), marks.take(positions), offsets, names, kinds, hashes, posts.lexicon)


def terms_of(texts: Sequence[str] | pl.Series, lexicon: Lexicon) -> Terms:
    return from_posts(tokenizer_for(lexicon)(texts))
