"""What the ready models make of a file's posts, or of a sample of a large one: sentiment, emotion and theme."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from emojigraph.analysis.groups import Groups
from emojigraph.analysis.themes import Themes
from emojigraph.encoders.community import meanings_of, usages_in
from emojigraph.encoders.embeddings import Meanings
from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.standard import shipped_encoder
from emojigraph.errors import InputError
from emojigraph.models.loading import ready_model
from emojigraph.models.model import Model
from emojigraph.models.pacing import paced
from emojigraph.models.vote import Vote
from emojigraph.numeric import Flags, Ints
from emojigraph.numeric.ragged import lengths_of
from emojigraph.tables.table import Table
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of
from emojigraph.text.terms import Terms
from emojigraph.text.tokens import Kind

EMOJIS = 24
"""How many a page shows."""

_SAMPLE_BYTES, _LEAST_SAMPLE, _MOST_SAMPLE = 1_000_000, 3000, 20_000  # of text; posts; posts
_WORTH_SAMPLING = 1.25  # times the sample
_STOCK_PHRASE, _FLOOD = 3, 5  # terms; copies
_FOR_MEANINGS = 1500  # posts


@dataclass(frozen=True)
class Judge:
    """The ready sentiment model, reading emojis as the posts use them."""

    model: Model
    usages: Meanings
    meanings: Meanings

    @classmethod
    def of(cls, terms: Terms, shown: list[str]) -> "Judge":
        """It learns the emojis that no model knows, and the `shown` ones."""
        encoder, wanted = shipped_encoder(), ~terms.is_emoji
        for i in np.unique(terms.emojis.ids).tolist():
            wanted[i] = terms.names[i] in shown or not encoder.known_as(terms.names[i], terms.lexicon)
        usages = usages_in(terms.keep(wanted[terms.ids]), _FOR_MEANINGS)
        meanings = meanings_of(usages, terms.lexicon)
        return cls(ready_model("sentiment").reading(meanings, terms.lexicon), usages, meanings)

    def read(self, posts: Table) -> tuple[Inputs, Ints, int]:
        """The posts that can be judged, encoded; their rows; and how many others are in an unknown language."""
        inputs, _, foreign = self.model.reader.read(posts, self.model.embeddings)
        rows = np.setdiff1d(np.flatnonzero(says_something(inputs.terms)), np.fromiter(foreign, int))
        assert isinstance(self.model.predictor, Vote)
        return self.model.predictor.encoded(inputs.take(rows)), rows, len(foreign)


@dataclass(frozen=True)
class Judged:
    posts: Table
    """All that have text."""
    terms: Terms
    floods: int
    """How many are further copies of a text that one author posted many times. Those are not judged."""
    drawn: int
    """How many of the others were read."""
    foreign: int
    judge: Judge
    themes: Themes
    rows: Ints
    """Of the posts that were judged, in no order. The rest has one value for each of these."""
    inputs: Inputs
    groups: Groups
    statements: Groups
    """For intervals. A text is one statement for each author who posts it."""
    polarities: Ints
    """-1 for negative, 0 for neutral and 1 for positive."""
    emotions: Ints
    theme_ids: Ints

    @classmethod
    def of(cls, table: Table, lexicon: Lexicon, themes: int | None = None) -> "Judged":
        table = table.reading(ready_model("sentiment").reader.parts)
        terms = terms_of(table.texts, lexicon)
        if terms.is_blank.all():
            raise InputError(f"{table.source} has no text to report on. Name the posts' column with --text.")
        posts, terms = table.take(with_text := np.flatnonzero(~terms.is_blank)), terms.take(with_text)
        is_flood = _floods(posts, terms)
        drawn = _sample(posts, np.flatnonzero(~is_flood))
        judge = Judge.of(terms.take(drawn), terms.commonest_emojis(EMOJIS))
        inputs, rows, foreign = judge.read(posts.take(drawn))
        rows = drawn[rows]
        labels, emotions = (
            model.predictor.scores(inputs, model.embeddings).argmax(1)
            for model in (judge.model, ready_model("reactions"))
        )
        groups = Groups.of(inputs.terms, posts.authors.gather(rows))
        # The file's own spelling, and not the Simplified Chinese that the model read.
        inputs = replace(inputs, terms=terms.take(rows), texts=posts.texts.gather(rows))
        found = Themes.of(inputs, groups, labels, themes)
        by_row = (rows, inputs, groups, _statements(inputs.terms, groups), labels - 1, emotions, found.of_posts(inputs))
        return cls(posts, terms, int(is_flood.sum()), len(drawn), foreign, judge, found, *by_row)


def themes_of_rows(table: Table, lexicon: Lexicon, count: int | None) -> pl.Series:
    """The themes are found in the sample, and then every row is read."""
    judged, found = Judged.of(table, lexicon, count), []
    for part in paced([table], len(table), None):
        inputs, rows, _ = judged.judge.read(part)
        found.append(np.zeros(len(part), int))
        found[-1][rows] = 1 + judged.themes.of_posts(inputs)
    return pl.Series([None, *judged.themes.names], dtype=pl.String).gather(np.concatenate(found))


def says_something(terms: Terms) -> Flags:
    """A guess at a bare link or a mention is no verdict."""
    return terms.counts @ (terms.kinds <= Kind.HASHTAG).astype(np.float32) > 0


def _statements(terms: Terms, groups: Groups) -> Groups:
    """Where no author is known, a short text is taken to be a stock phrase, which many say for themselves."""
    unknown = np.where(lengths_of(terms.offsets) <= _STOCK_PHRASE, np.arange(len(terms)), -1)
    pairs = np.column_stack(
        [terms.fingerprints().view(np.int64), unknown if groups.authors is None else groups.authors]
    )
    return Groups(np.unique(pairs, axis=0, return_inverse=True)[1].ravel(), groups.authors)


def _floods(posts: Table, terms: Terms) -> Flags:
    """A spammer would otherwise set the mood of a group or a week."""
    pairs = pl.DataFrame({"author": posts.authors, "text": terms.fingerprints()})
    is_flood = (pl.len().over("author", "text") >= _FLOOD) & ~pl.struct("author", "text").is_first_distinct()
    return pairs.select(is_flood & pl.col("author").is_not_null() & (pl.col("text") > 0)).to_series().to_numpy()


def _sample(posts: Table, rows: Ints) -> Ints:
    """Some of the rows at random, as many as the encoder reads in under a minute."""
    order = np.random.default_rng(0).permutation(rows)
    sizes = posts.texts.str.len_bytes().to_numpy()[order[:_MOST_SAMPLE]]
    count = max(int(sizes.cumsum().searchsorted(_SAMPLE_BYTES)) // 1000 * 1000, _LEAST_SAMPLE)
    return order[:count] if len(order) > _WORTH_SAMPLING * count else order
