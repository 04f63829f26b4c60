"""From texts to terms. Each distinct token of a batch is normalised once."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, compress, repeat
from operator import itemgetter
from string import ascii_lowercase

import numpy as np
import polars as pl

from emojigraph.arrays import Ints, bulk_allocation, lengths_of, number, offsets_of
from emojigraph.parallel import mapped
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import counted_as
from emojigraph.text.scanner import as_series, batches_of
from emojigraph.text.terms import CAPITALISED, CAPITALS, ELONGATED, IN_HASHTAG, Terms, hashes_of
from emojigraph.text.tokenizer import tokenizer_for
from emojigraph.text.tokens import Kind

_ELONGATED = re.compile(r"([^\d\n])\1\1+")
_SIGNS = re.compile(r"\W+")  # left out of a hashtag, since an emoji among them would outlive its removal
_WORD = int(Kind.WORD)  # compared for every distinct token, where an enum's lookup shows
_PLACEHOLDERS: dict[int, str] = {Kind.MENTION: "@user", Kind.URL: "http"}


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


def _of_tokens(forms: list[str], kinds: Ints, lexicon: Lexicon, first: list[str]) -> Terms:
    """The terms of each distinct token, as if it were a post. Each step takes all the words at once, for speed.

    The names start with `first`, which are distinct words.
    """
    is_word, is_tag = kinds == _WORD, kinds == Kind.HASHTAG.value
    words, tags = (list(compress(forms, wanted.tolist())) for wanted in (is_word, is_tag))
    rest = (~(is_word | is_tag)).nonzero()[0]
    others = [_other_term(kind, forms[i], lexicon) for i, kind in zip(rest.tolist(), kinds[rest].tolist(), strict=True)]
    parts = list(map(tokenizer_for(lexicon).reader.words_in, tags))
    normal = _normal_words([*words, *chain.from_iterable(parts)])
    tags = ["#" + (tag if tag.isalnum() else _SIGNS.sub("", tag)) for tag in _normal_words(tags)]
    # One name can be of two kinds, as `xd` is in `#XDFans`, so each kind is numbered on its own.
    (word_names, word_ids), (tag_names, tag_ids) = number(chain(first, normal)), number(tags)
    word_ids = word_ids[len(first) :]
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
    hashes = hashes_of(names)
    return Terms(ids, marks, offsets, names, np.frombuffer(name_kinds, np.uint8), hashes, lexicon)


def _of_matches(pieces: list[str] | pl.Series, lexicon: Lexicon, first: list[str]) -> Terms:
    with bulk_allocation():
        tokens = tokenizer_for(lexicon).read(pieces)
        return _of_tokens(tokens.forms, tokens.kinds, lexicon, first).regrouped(tokens.ids, tokens.offsets)


def _of_many_matches(pieces: pl.Series, lexicon: Lexicon) -> Terms:
    """The same, but three in four are plain English words, which need only lower case and never reach Python."""
    words = pieces.str.strip_chars_end(" ")
    lower = words.str.to_lowercase()
    is_plain = words.str.contains("^[A-Za-z]+$") & ~lower.str.contains_any([3 * letter for letter in ascii_lowercase])
    is_plain &= ~lower.is_in(sorted(tokenizer_for(lexicon).spelled))
    words, lower = words.filter(is_plain), lower.filter(is_plain)
    names = lower.unique(maintain_order=True)
    capitals, capitalised = (words.str.contains(pattern).to_numpy() for pattern in ("^[A-Z]{2,}$", "^[A-Z]"))
    others = _of_matches(pieces.filter(~is_plain), lexicon, names.to_list())
    both = replace(
        others,
        ids=np.append(others.ids, lower.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int32)),
        marks=np.append(others.marks, np.where(capitals, CAPITALS, CAPITALISED * capitalised).astype(np.uint8)),
        offsets=np.append(others.offsets, len(others.ids) + np.arange(1, len(words) + 1)),
    )
    plain = is_plain.to_numpy()
    return both.take(np.where(plain, len(others) + plain.cumsum(), (~plain).cumsum()) - 1)


def _of_batch(lexicon: Lexicon, texts: pl.Series) -> Terms:
    pieces, ids, offsets = tokenizer_for(lexicon).scan(texts)
    terms = _of_many_matches(pieces, lexicon) if isinstance(pieces, pl.Series) else _of_matches(pieces, lexicon, [])
    return terms.regrouped(ids, offsets)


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
