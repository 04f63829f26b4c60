"""The page that `report` writes, for posts with no labels."""

from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from emojigraph.encoders.community import meanings_in
from emojigraph.errors import InputError
from emojigraph.models.model import Model
from emojigraph.numeric import Floats, Ints
from emojigraph.progress import log
from emojigraph.reports.meanings import meanings_shown
from emojigraph.reports.pages import page
from emojigraph.tables.roles.contents import holds, is_dated
from emojigraph.tables.roles.names import has_word
from emojigraph.tables.table import Table
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import in_words
from emojigraph.text.normalising import terms_of
from emojigraph.text.terms import Terms
from emojigraph.text.tokens import Kind

_EMOJIS, _COMPANY, _GROUPS, _PERIODS = 25, 6, 20, 60
_SAMPLE = 20_000  # posts
_LEAST_TOGETHER, _CLEAR = 3, 3.0  # posts; standard deviations above chance
_LABELS = ("negative", "neutral", "positive")
_STEPS = {
    "hour": ("1h", "%Y-%m-%d %H:00", 1 / 24),
    "day": ("1d", "%Y-%m-%d", 1),
    "week": ("1w", "%Y-%m-%d", 7),
    "month": ("1mo", "%Y-%m", 30),
    "quarter": ("1q", "%Y-%m", 91),
    "year": ("1y", "%Y", 365),
}


def _moods(rows: pl.DataFrame) -> pl.DataFrame:
    """For each `name`: its posts, each label's share of those judged, and the net share with a 95% margin."""
    shares = {label: (pl.col("label") == label).mean().fill_null(0) for label in _LABELS}
    counts = rows.group_by("name").agg(posts=pl.len(), judged=pl.col("label").count(), **shares)
    net, size = pl.col("positive") - pl.col("negative"), pl.col("judged")
    # One made-up post of each polarity keeps a few posts that agree from looking certain.
    variance = ((pl.col("positive") + pl.col("negative")) * size + 2) / (size + 2) - (net * size / (size + 2)) ** 2
    return counts.with_columns(net=net, margin=1.96 * (variance / size).sqrt())


def _largest(rows: pl.DataFrame, most: int) -> list[dict[str, Any]]:
    return _moods(rows.drop_nulls("name")).sort("posts", "name", descending=[True, False]).head(most).to_dicts()


def _uses(terms: Terms, wanted: Any, labels: pl.Series) -> pl.DataFrame:
    """A row for each post and each of its wanted terms."""
    posts, ids = terms.keep(wanted[terms.ids]).presence().nonzero()
    names = pl.Series(terms.names, dtype=pl.String).gather(ids)
    return pl.DataFrame({"name": names, "label": labels.gather(posts), "post": posts})


def _company(present: sparse.csr_array, emoji: int, candidates: Ints, names: list[str]) -> list[str]:
    """The terms that share a post with an emoji clearly more often than chance has it, the clearest first."""
    shares = present.sum(0) / present.shape[0]
    together: Floats = present[:, [emoji]].toarray()[:, 0] @ present
    spread = np.sqrt(together[emoji] * shares * (1 - shares) * (1 - shares[emoji])) + 0.5
    evidence = (together - together[emoji] * shares) / spread * (together >= _LEAST_TOGETHER)
    best = candidates[np.argsort(-evidence[candidates], kind="stable")[: _COMPANY + 1]]
    return [names[i] for i in best if evidence[i] > _CLEAR and i != emoji][:_COMPANY]


def _by_date(times: pl.Series, labels: pl.Series) -> tuple[str, list[dict[str, Any]]]:
    days = times.drop_nulls().cast(pl.Int64).to_numpy() / 86_400_000
    span = np.ptp(days) if (days % 1).any() else max(np.ptp(days), _PERIODS / 24 + 1)  # bare dates have no hours
    step = next((name for name, (*_, length) in _STEPS.items() if span / length <= _PERIODS), "year")
    names = times.dt.truncate(_STEPS[step][0]).dt.to_string(_STEPS[step][1])
    return step, _moods(pl.DataFrame({"name": names, "label": labels}).drop_nulls("name")).sort("name").to_dicts()


def _likely(table: Table, role: str) -> list[str]:
    """Columns that may hold a role for which none could be read."""
    if role in table.roles and table.parsed[role].count():
        return []
    spare = [column for column in table.original if column.name not in table.roles.values()]
    spare = [column for column in spare if role != "time" or has_word(column.name, role) or is_dated(column)]
    names = [column.name for column in spare if has_word(column.name, role, *["account"] * (role == "author"))]
    by_values = (column for column in spare if holds(role, column) and not column.dtype.is_numeric())
    return list(dict.fromkeys([*names, *(column.name for column in by_values)]))[:5]


def _verdicts(sentiment: Model, posts: Table, terms: Terms) -> tuple[pl.Series, int]:
    """Each post's label, or null if it is not judged; and how many that were drawn are in an unknown language."""
    drawn = np.sort(np.random.default_rng(0).permutation(len(posts))[:_SAMPLE])
    predicted = sentiment.predict_frame(posts.take(drawn))
    # A guess at a post in another language, or at a bare link, is no verdict.
    says_nothing = pl.Series((terms.counts @ (terms.kinds <= Kind.NUMBER).astype(np.float32) == 0)[drawn])
    labels = predicted["label"].set(predicted["warning"].is_not_null() | says_nothing, None)
    return labels.clear(len(posts)).scatter(drawn, labels), predicted["warning"].count()


def render(table: Table, sentiment: Model, lexicon: Lexicon, timezone: str | None) -> str:
    table = table.reading(sentiment.reader.parts)
    terms = terms_of(table.texts, lexicon)
    if terms.is_blank.all():
        raise InputError(f"{table.source} has no text to report on. Name the posts' column with --text.")
    posts, terms = table.take(with_text := np.flatnonzero(~terms.is_blank)), terms.take(with_text)
    meanings, authors = meanings_in(terms), posts.authors
    labels, foreign = _verdicts(sentiment.reading(meanings, lexicon), posts, terms)
    # A post pasted a hundred times would make its words any emoji's company.
    present = terms.take(np.unique(terms.fingerprints(), return_index=True)[1]).presence()
    uses, places = _uses(terms, terms.is_emoji, labels), {terms.names[i]: i for i in np.flatnonzero(terms.is_emoji)}
    emojis = _largest(uses.drop("post"), _EMOJIS)
    for row in emojis:
        for key, kinds in (("words", terms.kinds == Kind.WORD), ("emojis", terms.is_emoji)):
            row[key] = _company(present, int(places[row["name"]]), np.flatnonzero(kinds), terms.names)
        row["meaning"] = in_words(row["name"], lexicon)
        row["authors"] = authors.gather(uses.filter(name=row["name"])["post"]).drop_nulls().n_unique()
    likely = {role: _likely(table, role) for role in ("time", "author")}
    for role, names in ((role, names) for role, names in likely.items() if names):
        log.warning("Found no %s. If it is in one of %s, add --column %s=NAME.", role, ", ".join(names), role)
    dated = "time" in posts.roles and posts.parsed["time"].count()
    step, dates = _by_date(posts.parsed["time"], labels) if dated else ("", [])
    return page(
        "overview.html",
        table,
        overall=_largest(pl.DataFrame({"name": "All posts", "label": labels}), 1)[0],
        with_emojis=uses["post"].n_unique(),
        distinct_emojis=uses["name"].n_unique(),
        blank=len(table) - len(posts),
        foreign=foreign,
        sample=_SAMPLE if len(posts) > _SAMPLE else None,
        emojis=emojis,
        meanings=meanings_shown(meanings, terms),
        timezone=timezone,
        likely=likely,
        step=step,
        dates=dates,
        authors=_largest(pl.DataFrame({"name": authors, "label": labels}), _GROUPS),
        hashtags=_largest(_uses(terms, terms.kinds == Kind.HASHTAG, labels).drop("post"), _GROUPS),
    )
