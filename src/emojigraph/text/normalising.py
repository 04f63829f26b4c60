"""From texts to terms. Each distinct token of a batch is normalised once."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, compress, islice, repeat
from operator import itemgetter, ne
from string import ascii_lowercase
from typing import Any

import numpy as np
import polars as pl

from emojigraph.execution.allocation import bulk_allocation
from emojigraph.execution.parallel import mapped
from emojigraph.numeric import Ints
from emojigraph.numeric.ragged import flags, lengths_of, number, offsets_of
from emojigraph.text.batches import Texts, as_texts, batches_of
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import counted_as
from emojigraph.text.terms import CAPITALISED, CAPITALS, ELONGATED, IN_HASHTAG, Terms, hashes_of
from emojigraph.text.tokenizer import tokenizer_for
from emojigraph.text.tokens import Kind

_ELONGATED = re.compile(r"(.)\1\1(?<!\d)\1*")
_SIGNS = re.compile(r"\W+")  # left out of a hashtag, since an emoji among them would outlive its removal
_MANY_PIECES = 5000
_WORD, _HASHTAG = int(Kind.WORD), int(Kind.HASHTAG)  # compared for every distinct token, where an enum's lookup shows
_PLACEHOLDERS: dict[int, str] = {Kind.MENTION: "@user", Kind.URL: "http"}


def terms_of(posts: Sequence[str] | pl.Series, lexicon: Lexicon) -> Terms:
    rows = batches_of(texts := as_texts(posts))
    return _of_batch(lexicon, texts) if len(rows) == 1 else terms_in((texts[part] for part in rows), lexicon)


def terms_in(stream: Iterable[Texts], lexicon: Lexicon) -> Terms:
    """The terms of one batch of texts or more."""
    return _concatenate(mapped(partial(_of_batch, lexicon), stream))


def normal_words(words: list[str]) -> list[str]:
    """In lower case and standard forms, with no letter more than twice in a row. None may hold a line break."""
    lines = "\n".join(map(partial(unicodedata.normalize, "NFKC"), words))
    return _ELONGATED.sub(r"\1\1", lines.casefold().replace("’", "'")).split("\n") if words else []


def _of_batch(lexicon: Lexicon, texts: Texts) -> Terms:
    """Posts are runs of pieces, pieces are runs of tokens, and a token has any number of terms."""
    pieces, ids, offsets = tokenizer_for(lexicon).scan(texts)
    with bulk_allocation():
        return (_of_pieces if len(pieces) < _MANY_PIECES else _of_many_pieces)(pieces, lexicon).regrouped(ids, offsets)


def _of_pieces(pieces: list[str], lexicon: Lexicon, first: Sequence[str] = ()) -> Terms:
    """The names start with `first`, which are distinct words."""
    tokens = tokenizer_for(lexicon).read(pieces, spaces=False)
    terms, rows = _of_tokens(tokens.forms, tokens.kinds, lexicon, first)
    return terms.regrouped(rows.take(tokens.ids), tokens.offsets)


def _of_many_pieces(pieces: list[str], lexicon: Lexicon) -> Terms:
    """Three in four are English words that need only lower case. Polars gives them that, and lets other threads run."""
    words = pl.Series(pieces).str.strip_chars_end(" ")
    lower, triples = words.str.to_lowercase(), [3 * letter for letter in ascii_lowercase]
    is_plain = words.str.contains("^[A-Za-z]+$") & ~lower.str.contains_any(triples)
    is_plain &= ~lower.is_in(sorted(tokenizer_for(lexicon).spelled))
    words, lower = words.filter(is_plain), lower.filter(is_plain)
    names = lower.unique(maintain_order=True)
    capitals, capitalised = (words.str.contains(case).to_numpy() for case in ("^[A-Z]{2,}$", "^[A-Z]"))
    others = _of_pieces(list(compress(pieces, (~is_plain).to_list())), lexicon, names.to_list())
    both = replace(
        others,
        ids=np.append(others.ids, lower.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int32)),
        marks=np.append(others.marks, np.where(capitals, CAPITALS, CAPITALISED * capitalised).astype(np.uint8)),
        offsets=np.append(others.offsets, len(others.ids) + np.arange(1, len(words) + 1)),
    )
    return both.take(is_plain.to_numpy().argsort(kind="stable").argsort(kind="stable"))


def _of_tokens(forms: list[str], kinds: Ints, lexicon: Lexicon, first: Sequence[str]) -> tuple[Terms, Ints]:
    """The terms of each token as a post, words first and hashtags next; and each token's row among those."""
    groups = np.where(kinds == _WORD, 0, np.where(kinds == _HASHTAG, 1, 2))
    words, tags, others = (list(compress(forms, (groups == group).tolist())) for group in range(3))
    normal = normal_words(words)
    rows = _of_hashtags(tags, lexicon) + list(map(partial(_of_other, lexicon), kinds[groups == 2].tolist(), others))

    # One name can be of two kinds, as `xd` is in `#XDFans`. So a word goes by its name, and other terms by both.
    keys: list[Any]
    keys, ids = number(chain(first, normal, chain.from_iterable(rows)))
    ids = ids[len(first) :]
    names = [key if type(key) is str else key[0] for key in keys]
    name_kinds = np.frombuffer(bytes([_WORD if type(key) is str else key[1] for key in keys]), np.uint8)
    in_hashtags = IN_HASHTAG * (name_kinds.take(ids[len(words) :]) == _WORD)
    marks = np.concatenate([_marks(words, normal), in_hashtags], dtype=np.uint8, casting="unsafe")
    offsets = offsets_of([*repeat(1, len(words)), *map(len, rows)])
    terms = Terms(ids, marks, offsets, names, name_kinds, hashes_of(names), lexicon)
    return terms, groups.argsort(kind="stable").argsort(kind="stable")


def _marks(forms: list[str], words: list[str]) -> Ints:
    """How each word was written, from its form as typed and its normal one."""
    typed, normal = (np.fromiter(map(len, texts), np.int32, len(texts)) for texts in (forms, words))
    capitalised = CAPITALISED * flags(str.isupper, map(itemgetter(0), forms))
    case = np.where(flags(str.isupper, forms) & (typed > 1), CAPITALS, capitalised)
    return (case | ELONGATED * (normal < typed)) * np.frombuffer(bytes(map(ne, forms, words)), bool)


def _of_hashtags(tags: list[str], lexicon: Lexicon) -> list[list[Any]]:
    """A hashtag is a term, and so is each of its words."""
    parts = list(map(tokenizer_for(lexicon).reader.words_in, tags))
    words = iter(normal_words(list(chain.from_iterable(parts))))
    return [
        [("#" + (tag if tag.isalnum() else _SIGNS.sub("", tag)), _HASHTAG), *islice(words, len(own))]
        for tag, own in zip(normal_words(tags), parts, strict=True)
    ]


def _of_other(lexicon: Lexicon, kind: int, form: str) -> list[Any]:
    """Of white space and markup, only a line break is a term."""
    if kind < _WORD:
        return [(counted_as(form, lexicon), kind)]
    if kind >= Kind.MARKUP:
        return [("\n", int(Kind.SYMBOL))] if "\n" in form or "\r" in form or form.startswith("<br") else []
    return [(_PLACEHOLDERS.get(kind) or (form if kind == Kind.NUMBER else normal_words([form])[0]), kind)]


def _concatenate(parts: Iterable[Terms]) -> Terms:
    """One or more batches as one, with one list of names."""
    numbers: defaultdict[int, dict[str, int]] = defaultdict(dict)  # by kind and name
    names: list[str] = []
    columns = []
    for part in parts:
        renumbered, fresh = np.empty(len(part.names), np.int32), [np.zeros(0, int)]
        for kind in np.unique(part.kinds).tolist():
            rows = np.flatnonzero(part.kinds == kind)
            own = [part.names[i] for i in rows.tolist()]
            renumbered[rows] = np.fromiter(map(numbers[kind].get, own, repeat(-1)), np.int32, len(own))
            fresh.append(unseen := rows[renumbered[rows] < 0])
            renumbered[unseen] = np.arange(len(names), len(names) + len(unseen))
            added = [part.names[i] for i in unseen.tolist()]
            numbers[kind].update(zip(added, renumbered[unseen].tolist(), strict=True))
            names += added
        new = np.concatenate(fresh)
        columns.append(
            (renumbered.take(part.ids), part.marks, lengths_of(part.offsets), part.kinds[new], part.hashes[new])
        )
    ids, marks, lengths, kinds, hashes = map(np.concatenate, zip(*columns, strict=True))
    return Terms(ids, marks, offsets_of(lengths), names, kinds, hashes, part.lexicon)
