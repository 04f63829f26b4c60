"""From texts to terms. A piece of text is normalised once, and remembered from call to call."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import repeat

import numpy as np
import polars as pl

from emojigraph.execution.parallel import mapped
from emojigraph.numeric.ragged import lengths_of, offsets_of
from emojigraph.text.batches import Texts, as_texts, batches_of
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.matches import MatchReader
from emojigraph.text.meanings import counted_as
from emojigraph.text.memory import Item, Memory
from emojigraph.text.skimming import Skimmer
from emojigraph.text.terms import CAPITALISED, CAPITALS, ELONGATED, IN_HASHTAG, Terms, hashes_of
from emojigraph.text.tokenizer import tokenizer_for
from emojigraph.text.tokens import Kind

_ELONGATED = re.compile(r"(.)\1\1(?<!\d)\1*")
_SIGNS = re.compile(r"\W+")  # left out of a hashtag, since an emoji among them would outlive its removal
_WORD, _HASHTAG = int(Kind.WORD), int(Kind.HASHTAG)  # compared for every distinct token, where an enum's lookup shows
_PLACEHOLDERS: dict[int, str] = {Kind.MENTION: "@user", Kind.URL: "http"}


def terms_of(posts: Sequence[str] | pl.Series, lexicon: Lexicon) -> Terms:
    rows = batches_of(texts := as_texts(posts))
    return _of_batch(lexicon, texts) if len(rows) == 1 else terms_in((texts[part] for part in rows), lexicon)


def terms_in(stream: Iterable[Texts], lexicon: Lexicon) -> Terms:
    """The terms of one batch of texts or more."""
    return _concatenate(mapped(partial(_of_batch, lexicon), stream))


def normal_word(word: str) -> str:
    """In lower case and standard forms, with no letter more than twice in a row."""
    word = word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).casefold().replace("’", "'")
    return _ELONGATED.sub(r"\1\1", word) if _ELONGATED.search(word) else word


def _of_batch(lexicon: Lexicon, texts: Texts) -> Terms:
    """Posts are runs of pieces, pieces are runs of tokens, and a token has any number of terms."""
    found = _memory_for(lexicon)(tokenizer_for(lexicon).scan(texts))
    return Terms(found.ids, found.marks, found.offsets, found.names, found.kinds, hashes_of(found.names), lexicon)


def _term(name: str, kind: int, marks: int = 0) -> Item:
    """One name can be of two kinds, as `xd` is in `#XDFans`, and is then two terms."""
    return name, name, kind, marks


@lru_cache(4)
def _memory_for(lexicon: Lexicon) -> Memory:
    tokenizer = tokenizer_for(lexicon)
    reader = tokenizer.reader
    return Memory(Skimmer(reader.unplain, as_terms=True), tokenizer.cut, partial(_terms_of_token, reader))


def _terms_of_token(reader: MatchReader, token: str) -> tuple[Item, ...]:
    """A hashtag is a term, and so is each of its words. Of white space and markup, only a line break is one."""
    kind, form = reader.describe(token)
    if kind == _WORD:
        return (_term(word := normal_word(form), _WORD, 0 if word == form else _marks(form, word)),)
    if kind == _HASHTAG:
        words = [_term(normal_word(word), _WORD, IN_HASHTAG) for word in reader.words_in(form)]
        return _term("#" + _SIGNS.sub("", normal_word(form)), _HASHTAG), *words
    if kind < _WORD:
        return (_term(counted_as(form, reader.lexicon), kind),)
    if kind >= Kind.MARKUP:
        return (_term("\n", Kind.SYMBOL),) if "\n" in form or "\r" in form or form.startswith("<br") else ()
    return (_term(_PLACEHOLDERS.get(kind) or (form if kind == Kind.NUMBER else normal_word(form)), kind),)


def _marks(form: str, word: str) -> int:
    """How a word was written, from its form as typed and its normal one."""
    case = CAPITALS if form.isupper() and len(form) > 1 else CAPITALISED * form[0].isupper()
    return case | ELONGATED * (len(word) < len(form))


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
