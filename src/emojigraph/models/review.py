"""The posts whose labels would teach a model most: they stand for many that it is unsure of, in its rarer classes."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from emojigraph.encoders.embeddings import short_prints
from emojigraph.encoders.network import TOPIC
from emojigraph.errors import InputError
from emojigraph.models.vote import Vote
from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.dense import unit
from emojigraph.tables.picked import PICKED, SUGGESTED
from emojigraph.tables.roles.layout import find_column
from emojigraph.tables.roles.names import TEXT_ROLES
from emojigraph.tables.table import Table
from emojigraph.tables.values.counts import is_blank
from emojigraph.tables.writers import beside
from emojigraph.text.normalising import terms_of

if TYPE_CHECKING:
    from emojigraph.models.model import Model

_LEAST_SHARE = 0.01
_POOL = 10_000  # posts; a larger file is sampled
_CANDIDATES = 8  # for each row that is asked for


def sheet_for(model: "Model", table: Table, count: int, seed: int) -> pl.DataFrame:
    """The picked rows with an empty column for their labels, the most useful first."""
    if model.target.task in ("popularity", "emoji"):
        raise InputError(f"review is for labels that people give, and this model predicts {model.target.task}.")
    if count < 1:
        raise InputError(f"count must be 1 or more, not {count}.")
    rows = np.random.default_rng(seed).permutation(_unlabelled(model, table))[: max(_POOL, _CANDIDATES * count)]
    if not len(rows):
        raise InputError(f"{table.source} has no post that the model lacks a label for. Give a file of other posts.")
    scored = model.scored(table.take(rows))
    second, first = np.sort(scored.probabilities, 1)[:, -2:].T
    rarities = 1 / (np.array(model.target.shares) + _LEAST_SHARE)
    wants = (1 - first + second) ** 4 * (scored.probabilities @ rarities)
    wanted = np.argsort(-wants, kind="stable")[: _CANDIDATES * count]
    picked = wanted[_covering(_vectors(model, table.take(rows[wanted])), wants[wanted], count)]
    return _sheet(table.take(rows[picked]), model.target.column, pl.Series(model.classes).gather(scored.labels[picked]))


def _unlabelled(model: "Model", table: Table) -> Ints:
    """One of each text that the model has no label for, and that the file has none for either, if any are blank."""
    terms = terms_of(table.texts, model.embeddings.lexicon)
    prints = short_prints(terms)
    wanted = ~terms.is_blank & (~np.isin(prints, model.labelled) | (prints == 0))
    if table.has(model.target.column) and not (cells := table.cells(model.target.column)).dtype.is_nested():
        blank = is_blank(cells).to_numpy()
        wanted &= blank | ~blank.any()
    rows = np.flatnonzero(wanted)
    return rows[np.unique(terms.fingerprints()[rows], return_index=True)[1]]


def _vectors(model: "Model", table: Table) -> Floats:
    inputs = model.reader.inputs(table, model.embeddings.lexicon)
    encoded = model.predictor.encoded(inputs).encoded if isinstance(model.predictor, Vote) else None
    vectors = model.embeddings.of_terms(inputs.terms) if encoded is None else encoded[:, TOPIC]
    return unit(vectors - vectors.mean(0))


def _covering(vectors: Floats, weights: Floats, count: int) -> list[int]:
    """Greedy facility location: each next row is the one that brings the most weight nearer to a picked row."""
    cosines = (vectors @ vectors.T).clip(0) * weights.astype(np.float32)
    picked: list[int] = []
    covered, gains = np.zeros(len(vectors), np.float32), cosines.sum(1)
    while len(picked) < min(count, len(vectors)):
        best = int(gains.argmax())
        gains[best] = (cosines[best] - covered).clip(0).sum()  # gains only fall, so a stale one is an upper bound
        if gains.argmax() == best:
            picked.append(best)
            covered, gains[best] = np.maximum(covered, cosines[best]), -1
    return picked


def _sheet(table: Table, target: str, suggestions: pl.Series) -> pl.DataFrame:
    """The post, the column to fill and the model's guess come first, and the file's other columns after them."""
    texts = [table.roles[role] for role in TEXT_ROLES if table.roles.get(role) in table.original.columns]
    rewritten = [find_column(table.original, name) for name in (target, SUGGESTED, PICKED)]
    others = table.original.drop(*texts, *filter(None, rewritten), strict=False)
    posts = (
        table.original.select(texts)
        if "text" in table.roles and table.roles["text"] in texts
        else table.texts.to_frame("text")
    )
    ours = {target: pl.lit(None, pl.String), SUGGESTED: pl.lit(suggestions), PICKED: pl.lit("review")}
    return beside(
        posts.with_columns(**ours).hstack(others.drop(posts.columns, strict=False)), table.rows.to_frame("row")
    )
