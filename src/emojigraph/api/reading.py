"""Calls that read and tokenize posts."""

from typing import Any

import polars as pl

from emojigraph.api.arguments import RoleColumns, table_of
from emojigraph.tables.lexicon_file import LexiconSource, as_lexicon
from emojigraph.tables.reading import Source, as_table, is_one_post, texts_of
from emojigraph.tables.roles.options import ReadOptions
from emojigraph.text.garbled import tokenized, ungarbled
from emojigraph.text.meanings import unknown_codes
from emojigraph.text.tokenizer import tokenizer_for

_PREVIEW_ROWS = 5


def read(
    source: Source,
    *,
    text: str | None = None,
    columns: RoleColumns = None,
    encoding: str | None = None,
    timezone: str | None = None,
) -> pl.DataFrame:
    """Posts as a table: a parsed column for each role that was found, then the source's own columns."""
    return table_of(source, ReadOptions.of(text, columns, encoding, timezone)).to_frame()


def inspect(
    source: Source,
    *,
    text: str | None = None,
    columns: RoleColumns = None,
    encoding: str | None = None,
    timezone: str | None = None,
    lexicon: LexiconSource = None,
) -> dict[str, Any]:
    """How a source is read: its rows, its tool, each role's column, the first rows as parsed, and what was skipped."""
    table = as_table(source, ReadOptions.of(text, columns, encoding, timezone))
    preview = table.parsed.head(_PREVIEW_ROWS).with_columns(pl.selectors.datetime().dt.to_string("%Y-%m-%dT%H:%M:%S"))
    return {
        "rows": len(table),
        "source": table.platform,
        "columns": table.roles,
        "other_columns": [name for name in table.original.columns if name not in table.roles.values()],
        "empty_texts": int((table.texts.str.strip_chars() == "").sum()),
        "preview": preview.to_dicts(),
        "unknown_codes": unknown_codes(table.texts, as_lexicon(lexicon)),
        "notes": table.notes,
    }


def tokenize(posts: Source, *, lexicon: LexiconSource = None) -> Any:
    """A `Post` for one string, or a sequence of them for several posts."""
    batch = tokenized(texts_of(posts), tokenizer_for(as_lexicon(lexicon)))
    return batch[0] if is_one_post(posts) else batch


def emojis(posts: Source, *, lexicon: LexiconSource = None) -> Any:
    """The emojis of one string, or a list of them for each of several posts. Faster than `tokenize`."""
    found = tokenizer_for(as_lexicon(lexicon)).emojis(ungarbled(texts_of(posts)))
    return found[0] if is_one_post(posts) else found
