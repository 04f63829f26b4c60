"""Tokenized posts: a batch as arrays, and one post as objects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate, compress, pairwise
from typing import Literal, NamedTuple, overload

import numpy as np
import polars as pl

from emojigraph.errors import InputError
from emojigraph.execution.allocation import bulk_allocation
from emojigraph.execution.forks import check_not_forked
from emojigraph.numeric import Flags, Ints
from emojigraph.numeric.ragged import gather, lengths_of, selected
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import in_words
from emojigraph.text.scripts import is_chinese


class Kind(IntEnum):
    """What a token is. The first three are all emojis: Unicode's, a platform's, and faces typed as text."""

    EMOJI = 0
    CODE = 1
    EMOTICON = 2
    WORD = 3
    HASHTAG = 4
    NUMBER = 5
    MENTION = 6
    URL = 7
    SYMBOL = 8
    MARKUP = 9
    SPACE = 10


KIND_NAMES = [kind.name.lower() for kind in Kind]
_EMOJI_KINDS = frozenset(KIND_NAMES[: Kind.WORD])
_PLACEHOLDERS = {"mention": "<user>", "number": "<number>", "url": "<url>"}


class Token(NamedTuple):
    """A stretch of a post: `post.text[start:end] == text`."""

    text: str
    kind: str
    start: int
    end: int
    form: str
    """What it stands for: the fully-qualified emoji, a hashtag's name, an entity's character."""


@dataclass(frozen=True)
class Post:
    """One tokenized post. Its tokens, white space included, rebuild it exactly."""

    tokens: list[Token]
    lexicon: Lexicon

    def __repr__(self) -> str:
        return f"Post({[token.text for token in self.tokens]})"

    @property
    def text(self) -> str:
        return "".join(token.text for token in self.tokens)

    @property
    def emojis(self) -> list[str]:
        return [token.form for token in self.tokens if token.kind in _EMOJI_KINDS]

    @property
    def hashtags(self) -> list[str]:
        return [token.form for token in self.tokens if token.kind == "hashtag"]

    @property
    def words(self) -> list[str]:
        return [token.text for token in self.tokens if token.kind == "word"]

    def render(
        self,
        emojis: Literal["keep", "remove", "translate"] = "keep",
        *,
        lower: bool = False,
        placeholders: bool = False,
    ) -> str:
        """The post's text, with its emojis kept, removed, or translated to words in the post's language.

        `lower` puts it in lower case. `placeholders` writes `<user>`, `<number>` and `<url>`, and single spaces.
        """
        if emojis not in ("keep", "remove", "translate"):
            raise InputError(f'emojis must be "keep", "remove" or "translate", not "{emojis}".')
        language = "zh" if is_chinese("".join(self.words + self.hashtags)) else "en"
        parts: list[str] = []
        seam = False
        for token in self.tokens:
            changed = emojis != "keep" and token.kind in _EMOJI_KINDS
            part = token.text
            if changed:
                part = in_words(token.form, self.lexicon, language) if emojis == "translate" else ""
            elif placeholders:
                part = _PLACEHOLDERS.get(token.kind, part)
            # Case is part of a link, and of a face such as `:D`.
            if lower and (changed or token.kind in ("word", "hashtag", "mention", "number")):
                part = part.lower()
            seam = seam or changed
            if not part:
                continue
            # An emoji may be all that stands between two words.
            edges = parts[-1][-1] + part[0] if parts else ""
            if seam and edges.isalnum() and (emojis == "translate" or not is_chinese(edges)):
                parts.append(" ")
            parts.append(part)
            seam = changed
        text = "".join(parts)
        return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip()) if placeholders else text


@dataclass(frozen=True, repr=False, eq=False)
class Posts(Sequence[Post]):
    """A batch of tokenized posts. A token that recurs is described once, and posts are runs of ids."""

    ids: Ints
    offsets: Ints
    texts: list[str]
    kinds: Ints
    forms: list[str]
    lexicon: Lexicon

    def __repr__(self) -> str:
        return f"Posts({len(self):,} posts, {len(self.ids):,} tokens)"

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, index: int) -> Post: ...
    @overload
    def __getitem__(self, index: slice) -> "Posts": ...
    def __getitem__(self, index: int | slice) -> "Post | Posts":
        if isinstance(index, slice):
            return self.take(np.arange(len(self))[index])
        row = range(len(self))[index]
        ids = self.ids[self.offsets[row] : self.offsets[row + 1]]
        texts = [self.texts[i] for i in ids.tolist()]
        spans = pairwise(accumulate(map(len, texts), initial=0))
        kinds = self.kinds.take(ids).tolist()
        with bulk_allocation():
            tokens = [
                Token(text, KIND_NAMES[kind], start, end, self.forms[i])
                for text, kind, (start, end), i in zip(texts, kinds, spans, ids.tolist(), strict=True)
            ]
        return Post(tokens, self.lexicon)

    def __iter__(self) -> Iterator[Post]:
        return map(self.__getitem__, range(len(self)))

    def take(self, rows: Ints) -> "Posts":
        positions, offsets = gather(self.offsets, rows)
        return Posts(self.ids[positions], offsets, self.texts, self.kinds, self.forms, self.lexicon)

    @property
    def emojis(self) -> list[list[str]]:
        """Each post's emojis."""
        return self.lists(self.forms, self.kinds < Kind.WORD)

    @property
    def hashtags(self) -> list[list[str]]:
        """Each post's hashtags."""
        return self.lists(self.forms, self.kinds == Kind.HASHTAG)

    @property
    def strings(self) -> list[list[str]]:
        """Each post's tokens as plain strings, without white space."""
        return self.lists(self.texts, self.kinds != Kind.SPACE)

    def to_frame(self, **more: list[str]) -> pl.DataFrame:
        """A row for each post: its `tokens` as `strings` has them, its `emojis` and `hashtags`, and any more texts."""
        check_not_forked()
        wanted = {"tokens": self.kinds != Kind.SPACE, "emojis": self.kinds < Kind.WORD}
        columns = {}
        for name, kinds in (wanted | {"hashtags": self.kinds == Kind.HASHTAG}).items():
            places, offsets = selected(kinds.take(self.ids), self.offsets)
            strings = compress(self.texts if name == "tokens" else self.forms, kinds.tolist())
            flat = pl.Series(list(strings), dtype=pl.String).gather((kinds.cumsum() - 1).take(self.ids[places]))
            spans = pl.DataFrame({"start": offsets[:-1], "length": lengths_of(offsets)})
            columns[name] = spans.select(pl.lit(flat.implode()).first().list.slice("start", "length")).to_series()
        return pl.DataFrame(columns | {name: pl.Series(texts, dtype=pl.String) for name, texts in more.items()})

    def lists(self, values: list[str], wanted: Flags) -> list[list[str]]:
        """For each post, the values of its wanted tokens. Both arguments have an item for each distinct token."""
        places, offsets = selected(wanted.take(self.ids), self.offsets)
        flat = np.array(values, dtype=object).take(self.ids.take(places)).tolist()
        with bulk_allocation():
            return [flat[start:end] for start, end in pairwise(offsets.tolist())]
