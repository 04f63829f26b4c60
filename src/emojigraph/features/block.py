"""What a block of features is, and what it is computed from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np
import polars as pl
from scipy import sparse

from emojigraph.arrays import Floats, Ints
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.storage.folder import State
from emojigraph.tables.table import READING_ORDER, Table
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of
from emojigraph.text.terms import Terms

Factors = list["sparse.csr_array | Floats"]
"""Matrices whose product has a row per post and a column per feature.

Posts × terms times terms × features is far smaller than the product, since each distinct term is worked out once.
"""


@dataclass(frozen=True, eq=False)
class Inputs:
    """All that a predictor may see of some posts."""

    terms: Terms
    columns: pl.DataFrame | None = None
    """The other columns that the user allowed."""
    texts: pl.Series | None = None
    """The posts as written, for a transformer. Where there are `replies`, it leaves them out."""
    replies: "Inputs | None" = None
    """The replies on their own. `terms` holds them too, after the post's text."""
    emojis_hidden: bool = False
    """Whether the emojis, which `terms` then lacks, must be taken out of `texts` too."""
    encoded: Floats | None = None
    """A transformer's vector for each post."""

    @classmethod
    def of(cls, tables: Sequence[Table], lexicon: Lexicon, with_replies: bool) -> "Inputs":
        def joined(*roles: str) -> pl.Series:
            parts = [table.joined(*roles) for table in tables]
            return parts[0] if len(parts) == 1 else pl.concat(parts)

        texts = joined(*READING_ORDER)
        if not with_replies:
            return cls(terms_of(texts, lexicon), texts=texts)
        replies = cls(terms_of(joined("reply"), lexicon), texts=joined("reply"))
        return cls(terms_of(texts, lexicon), texts=joined("title", "text"), replies=replies)

    def __len__(self) -> int:
        return len(self.terms)

    def take(self, rows: Ints) -> "Inputs":
        by_row = {name: getattr(self, name) for name in ("columns", "texts", "encoded")}
        taken = {name: values[rows] for name, values in by_row.items() if values is not None}
        replies = None if self.replies is None else self.replies.take(rows)
        return replace(self, terms=self.terms.take(rows), replies=replies, **taken)

    def own_terms(self) -> Terms:
        """Each post's terms without its reply's, unless the reply is all that it has."""
        if self.replies is None or self.texts is None:
            return self.terms
        return terms_of(self.texts.replace("", None).fill_null(self.replies.texts), self.terms.lexicon)

    def without_emojis(self) -> "Inputs":
        replies = None if self.replies is None else self.replies.without_emojis()
        return replace(self, terms=self.terms.without_emojis, replies=replies, emojis_hidden=True)

    @cached_property
    def present(self) -> sparse.csr_array:
        """Posts × terms: one where the post has the term."""
        return self.terms.presence()


def folded(factors: Factors, weights: Floats) -> Floats:
    """Weights for the features that a block's `fit` gave, as weights for those of its `transform`."""
    return factors[1] @ weights if len(factors) > 1 and isinstance(factors[1], np.ndarray) else weights


class Block(Protocol):
    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        """Learn from training rows, and give their features. targets: (rows, classes), rows summing to one.

        A dense second factor is the same for any posts. It is multiplied into the weights, and `transform` omits it.
        """

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors: ...

    def state(self) -> State: ...

    @classmethod
    def restore(cls, state: State) -> Self: ...


@dataclass(frozen=True, eq=False)
class Measures:
    """A block of a few numbers about each post, brought to one scale. A subclass says how they are measured."""

    mean: Floats
    scale: Floats

    STRENGTH = 0.1
    """A measure's spread, beside the n-grams' length of one."""

    @staticmethod
    def measure(inputs: Inputs) -> Floats:
        raise NotImplementedError

    @classmethod
    def fit(cls, inputs: Inputs, targets: Floats, vectors: Embeddings) -> tuple[Self, Factors]:
        values = cls.measure(inputs).astype(np.float32)
        block = cls(values.mean(0), cls.STRENGTH / (values.std(0) + np.float32(0.1)))
        return block, [(values - block.mean) * block.scale]

    def transform(self, inputs: Inputs, vectors: Embeddings) -> Factors:
        return [(self.measure(inputs).astype(np.float32) - self.mean) * self.scale]

    def state(self) -> State:
        return State({}, {"mean": self.mean, "scale": self.scale})

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(**state.arrays)
