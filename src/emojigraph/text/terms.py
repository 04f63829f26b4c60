"""Posts as the graph and the features see them: runs of normalised terms."""

import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from itertools import chain, compress, pairwise, repeat
from operator import iadd, itemgetter

import numpy as np
import polars as pl
from scipy import sparse

from emojigraph.arrays import (
    Flags,
    Ints,
    bulk_allocation,
    count_matrix,
    gather,
    lengths_of,
    number,
    offsets_of,
    owners,
    regroup,
    selected,
)
from emojigraph.parallel import batches, mapped
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import counted_as
from emojigraph.text.scanner import as_series, batches_of
from emojigraph.text.tokenizer import tokenizer_for
from emojigraph.text.tokens import Kind

_ELONGATED = re.compile(r"(.)\1\1+")
_SIGNS = re.compile(r"\W+")  # left out of a hashtag, since an emoji among them would outlive its removal
_WORD = int(Kind.WORD)  # compared for every distinct token, where an enum's lookup shows
_BYTES_A_TERM = 8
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
        return self._at(*gather(self.offsets, rows))

    def part(self, rows: slice) -> "Terms":
        """A stretch of posts, without a copy."""
        offsets = self.offsets[rows.start : rows.stop + 1]
        span = slice(offsets[0], offsets[-1])
        return replace(self, ids=self.ids[span], marks=self.marks[span], offsets=offsets - offsets[0])

    def batches(self) -> Iterator[tuple[int, "Terms"]]:
        """Stretches of posts, each with the number of its first. They lack the `names`, so are light to send."""
        for rows in batches(_BYTES_A_TERM * lengths_of(self.offsets)):
            yield rows.start, replace(self.part(rows), names=[])

    def regrouped(self, rows: Ints, groups: Ints) -> "Terms":
        """Posts made of these ones: each joins the rows between two offsets of `groups`."""
        return self._at(*regroup(self.offsets, rows, groups))

    def _at(self, positions: Ints, offsets: Ints) -> "Terms":
        ids, marks = self.ids.take(positions), self.marks.take(positions)
        return Terms(ids, marks, offsets, self.names, self.kinds, self.hashes, self.lexicon)

    def keep(self, wanted: Flags) -> "Terms":
        """The same posts with only the wanted positions."""
        return self._at(*selected(wanted, self.offsets))

    @cached_property
    def without_emojis(self) -> "Terms":
        return self.keep((~self.is_emoji).take(self.ids))

    @cached_property
    def emojis(self) -> "Terms":
        return self.keep(self.is_emoji.take(self.ids))

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Posts × names: how often the post has the term."""
        return count_matrix(self.ids, self.offsets, len(self.kinds))

    def presence(self) -> sparse.csr_array:
        """Posts × names: one where the post has the term, however often."""
        matrix = count_matrix(self.ids, self.offsets, len(self.kinds))
        matrix.sum_duplicates()
        matrix.data[:] = 1
        return matrix

    def post_counts(self) -> Ints:
        """In how many posts each name stands."""
        counts = (np.bincount(part.presence().indices, minlength=len(self.kinds)) for _, part in self.batches())
        return reduce(iadd, counts)

    def commonest_emojis(self, most: int) -> list[str]:
        counts = self.emojis.post_counts()
        return [self.names[i] for i in np.lexsort((self.hashes, -counts))[:most] if counts[i]]

    def joined(self) -> list[str]:
        """Each post's terms as a text again, with a hashtag as its words."""
        shown = self.keep((self.kinds != Kind.HASHTAG)[self.ids])
        names = np.array(self.names, object)[shown.ids].tolist()
        return [" ".join(names[start:end]) for start, end in pairwise(shown.offsets.tolist())]

    def fingerprints(self, with_emojis: bool = True) -> Ints:
        """A number that copies of a post share, whatever their case, spacing, punctuation, links and mentions."""
        counted = (self.kinds <= Kind.NUMBER) & (self.hashes != hash_of("rt")) & (self.hashes != hash_of("http"))
        counted &= with_emojis | ~self.is_emoji
        return np.concatenate([_fingerprints(part.keep(counted.take(part.ids))) for _, part in self.batches()])


def _fingerprints(content: Terms) -> Ints:
    place = np.arange(len(content.ids)) - content.offsets[content.posts]
    mixed = (content.hashes[content.ids] | place.astype(np.uint64) << np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return np.diff(np.append(np.uint64(0), mixed.cumsum())[content.offsets])


def hash_of(name: str) -> int:
    """A term's hash. Saved models depend on it, so it never changes."""
    return zlib.crc32(name.encode())


def _folded(words: Iterable[str]) -> list[str]:
    return [w.lower() if w.isascii() else unicodedata.normalize("NFKC", w).casefold().replace("’", "'") for w in words]


def normal_word(text: str) -> str:
    return _ELONGATED.sub(r"\1\1", _folded([text])[0])


def _normal_words(words: list[str]) -> list[str]:
    """`normal_word` of each of some words, none of which holds a line break."""
    return _ELONGATED.sub(r"\1\1", "\n".join(_folded(words))).split("\n") if words else []


def _marks(forms: list[str], words: list[str]) -> bytes:
    return bytes(
        [
            word != form
            and (CAPITALS if form.isupper() and len(form) > 1 else CAPITALISED * form[0].isupper())
            | ELONGATED * (len(word) < len(form))
            for form, word in zip(forms, words, strict=False)
        ]
    )


def _other_term(kind: int, form: str, lexicon: Lexicon) -> tuple[str, int] | None:
    """The name and the kind of the term of a token that is no word and no hashtag."""
    if kind < _WORD:
        return counted_as(form, lexicon), kind
    if kind >= Kind.MARKUP:
        return ("\n", int(Kind.SYMBOL)) if "\n" in form or "\r" in form or form.startswith("<br") else None
    return _PLACEHOLDERS.get(kind) or (form if kind == Kind.NUMBER else normal_word(form)), kind


def _of_tokens(forms: list[str], kinds: Ints, lexicon: Lexicon) -> Terms:
    """The terms of each distinct token, as if it were a post. Each step takes all the words at once, for speed."""
    is_word, is_tag = kinds == _WORD, kinds == Kind.HASHTAG.value
    words, tags = (list(compress(forms, wanted.tolist())) for wanted in (is_word, is_tag))
    rest = (~(is_word | is_tag)).nonzero()[0]
    others = [_other_term(kind, forms[i], lexicon) for i, kind in zip(rest.tolist(), kinds[rest].tolist(), strict=True)]
    parts = list(map(tokenizer_for(lexicon).reader.words_in, tags))
    normal = _normal_words([*words, *chain.from_iterable(parts)])
    tags = ["#" + (tag if tag.isalnum() else _SIGNS.sub("", tag)) for tag in _normal_words(tags)]
    # One name can be of two kinds, as `xd` is in `#XDFans`, so each kind is numbered on its own.
    (word_names, word_ids), (tag_names, tag_ids) = number(normal), number(tags)
    pairs, other_ids = number(filter(None, others))
    names = [*word_names, *tag_names, *map(itemgetter(0), pairs)]
    name_kinds = bytes([_WORD] * len(word_names) + [Kind.HASHTAG.value] * len(tag_names) + [k for _, k in pairs])

    sizes = np.ones(len(forms), np.int32)
    sizes[rest], sizes[is_tag] = list(map(bool, others)), [1 + len(part) for part in parts]
    offsets = offsets_of(sizes)
    ids, marks, starts = np.full(offsets[-1], -1, np.int32), np.zeros(offsets[-1], np.uint8), offsets[:-1]
    ids[starts[is_word]], marks[starts[is_word]] = (
        word_ids[: len(words)],
        np.frombuffer(_marks(words, normal), np.uint8),
    )
    ids[starts[is_tag]] = tag_ids + len(word_names)
    ids[starts[rest[sizes[rest] > 0]]] = other_ids + len(word_names) + len(tag_names)
    in_tag = ids < 0
    ids[in_tag], marks[in_tag] = word_ids[len(words) :], IN_HASHTAG
    hashes = np.fromiter(map(zlib.crc32, map(str.encode, names)), np.uint32, len(names))
    return Terms(ids, marks, offsets, names, np.frombuffer(name_kinds, np.uint8), hashes, lexicon)


def _of_batch(lexicon: Lexicon, texts: pl.Series) -> Terms:
    tokenizer = tokenizer_for(lexicon)
    found = tokenizer.scan(texts)
    with bulk_allocation():
        pieces = tokenizer.read(found.pieces)
        terms = _of_tokens(pieces.forms, pieces.kinds, lexicon)
    return terms.regrouped(pieces.ids, pieces.offsets).regrouped(found.ids, found.offsets)


def _concatenate(parts: Iterable[Terms]) -> Terms:
    """One or more batches as one, with one list of names."""
    indexes: defaultdict[int, dict[str, int]] = defaultdict(dict)
    names: list[str] = []
    columns = []
    for part in parts:
        numbers = np.empty(len(part.names), np.int32)
        fresh = []
        for kind in np.unique(part.kinds).tolist():
            rows, index = np.flatnonzero(part.kinds == kind), indexes[kind]
            own = [part.names[i] for i in rows.tolist()]
            numbers[rows] = np.fromiter(map(index.get, own, repeat(-1)), np.int32, len(own))
            fresh.append(new := rows[numbers[rows] < 0])
            numbers[new] = np.arange(len(names), len(names) + len(new))
            names += (added := [part.names[i] for i in new.tolist()])
            index.update(zip(added, numbers[new].tolist(), strict=True))
        new = np.concatenate([np.zeros(0, int), *fresh])
        columns.append(
            (numbers.take(part.ids), part.marks, lengths_of(part.offsets), part.kinds[new], part.hashes[new])
        )
    ids, marks, lengths, kinds, hashes = map(np.concatenate, zip(*columns, strict=True))
    return Terms(ids, marks, offsets_of(lengths), names, kinds, hashes, part.lexicon)


def terms_of(texts: Sequence[str] | pl.Series, lexicon: Lexicon) -> Terms:
    texts = texts if isinstance(texts, pl.Series) else as_series(texts)
    rows = batches_of(texts)
    return _of_batch(lexicon, texts) if len(rows) == 1 else terms_in(map(texts.__getitem__, rows), lexicon)


def terms_in(stream: Iterable[pl.Series], lexicon: Lexicon) -> Terms:
    """The terms of one batch of texts or more."""
    return _concatenate(mapped(partial(_of_batch, lexicon), stream))
