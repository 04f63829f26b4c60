"""All that an encoder or a predictor may see of some posts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
import regex

from emojigraph.numeric import Floats, Ints
from emojigraph.tables.table import READING_ORDER, Table
from emojigraph.text.batches import Texts, as_series
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of
from emojigraph.text.terms import Terms
from emojigraph.text.tokenizer import tokenizer_for
from emojigraph.text.tokens import Kind

_SIGNS = regex.compile(r"[^\w\s]|[\ufe0f\u20e3\u200d]")  # an emoji within a hashtag must not outlive its removal
_PLACEHOLDERS: dict[int, str] = {Kind.MENTION: "@user", Kind.URL: "http", Kind.MARKUP: " ", Kind.SPACE: " "}


@dataclass(frozen=True, eq=False)
class Inputs:
    terms: Terms
    texts: Texts | None = None
    """The posts as written, for a transformer. Where there are `replies`, it leaves them out."""
    replies: "Inputs | None" = None
    """The replies on their own. `terms` holds them too, after the post's text."""
    columns: pl.DataFrame | None = None
    """The other columns that the user allowed."""
    emojis_hidden: bool = False
    """Whether the emojis, which `terms` then lacks, must be taken out of `texts` too."""
    encoded: Floats | None = None
    """An encoder's vector for each post."""

    @classmethod
    def of(cls, texts: Texts, lexicon: Lexicon) -> "Inputs":
        return cls(terms_of(texts, lexicon), texts)

    @classmethod
    def of_tables(cls, tables: Sequence[Table], lexicon: Lexicon, with_replies: bool) -> "Inputs":
        def joined(*roles: str) -> pl.Series:
            return pl.concat([table.joined(*roles) for table in tables])

        whole = cls.of(joined(*READING_ORDER), lexicon)
        if not with_replies:
            return whole
        return cls(whole.terms, joined("title", "text"), cls.of(joined("reply"), lexicon))

    def __len__(self) -> int:
        return len(self.terms)

    def take(self, rows: Ints) -> "Inputs":
        texts = as_series(self.texts) if isinstance(self.texts, list) else self.texts
        by_row: dict[str, Any] = {"texts": texts, "columns": self.columns, "encoded": self.encoded}
        taken = {name: values[rows] for name, values in by_row.items() if values is not None}
        replies = None if self.replies is None else self.replies.take(rows)
        return replace(self, terms=self.terms.take(rows), replies=replies, **taken)

    def own_terms(self) -> Terms:
        """Each post's terms without its reply's, unless the reply is all that it has."""
        if self.replies is None:
            return self.terms
        texts = pl.Series(self.texts).replace("", None).fill_null(pl.Series(self.replies.texts))
        return terms_of(texts, self.terms.lexicon)

    def without_emojis(self) -> "Inputs":
        replies = None if self.replies is None else self.replies.without_emojis()
        return replace(self, terms=self.terms.without_emojis, replies=replies, emojis_hidden=True)

    def shown(self, spell: Callable[[str], str]) -> list[str]:
        """The texts with placeholders for users and links, single spaces, and each emoji as `spell` writes it."""
        assert self.texts is not None
        posts = tokenizer_for(self.terms.lexicon)(self.texts)

        def written(kind: int, form: str) -> str:
            if kind < Kind.WORD:
                return " " if self.emojis_hidden else spell(form)
            if kind == Kind.HASHTAG:
                return f"#{_SIGNS.sub('', form) if self.emojis_hidden else form} "
            return _PLACEHOLDERS.get(kind, form)

        parts = list(map(written, posts.kinds.tolist(), posts.forms))
        return [" ".join("".join(row).split()) for row in posts.lists(parts, np.ones(len(parts), bool))]
