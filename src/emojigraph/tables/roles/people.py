"""What authors are called. Their role goes to an id where there is one, since names change and recur."""

import polars as pl

from emojigraph.tables.roles.names import has_word, named_for, worded_for, words_in
from emojigraph.tables.sheet import as_text
from emojigraph.text.repair import all_repaired

_ID = r"^(\D{0,8}\d{5,}|[0-9a-f-]{16,}|UC[\w-]{22}|[UWB]0[0-9A-Z]{7,}|did:.*|MS4w.*|https?://.*)$"
_SAMPLE, _MOSTLY = 5000, 0.8


def names_of(authors: pl.Series, columns: pl.DataFrame) -> pl.Series:
    """Each row's author's name, from the column that best names the same people; else the author as read."""
    own = authors.drop_nulls().head(_SAMPLE)
    if not len(own) or (_share(own.str.contains(_ID)) < _MOSTLY and "id" not in words_in(authors.name)):
        return authors
    texts = [column.name for column in columns if column.dtype == pl.String]
    named = [name for name in texts if has_word(name, "name") and not has_word(name, "elsewhere")]
    for name in [*named_for("author", texts), *worded_for("author", texts), *named]:
        pairs = pl.DataFrame({"id": authors, "name": columns[name].replace("", None)}).drop_nulls().head(_SAMPLE)
        if not pairs.height or "id" in words_in(name) or _share(pairs["name"].str.contains(_ID)) >= _MOSTLY:
            continue
        if min(pairs["id"].n_unique(), pairs["name"].n_unique()) >= _MOSTLY * pairs.n_unique():
            names = pl.DataFrame({"id": authors, "name": all_repaired(as_text(columns[name])).replace("", None)})
            return names.select(pl.col("name").drop_nulls().last().over("id").fill_null(pl.col("id"))).to_series()
    return authors


def _share(flags: pl.Series) -> float:
    return float(flags.to_numpy().mean())
