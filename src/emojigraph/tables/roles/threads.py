"""Tables of comments, whose rows may repeat the post or the video that they are under."""

import polars as pl

from emojigraph.tables.roles.contents import prose
from emojigraph.tables.roles.names import has_word, named_for, plain

_SAMPLE = 2000  # rows


def thread_columns(frame: pl.DataFrame, named_text: str | None) -> list[str]:
    """Where the rows are comments: the columns that describe what they are under."""
    frame = frame.head(_SAMPLE).select(name for name, dtype in frame.schema.items() if not dtype.is_nested())
    strings = [name for name, dtype in frame.schema.items() if dtype == pl.String]
    texts = named_for("text", strings)
    comments = [c for c in texts if has_word(c, "comments") or (plain(c) == "body" and "selftext" in texts)]
    under = (c for c in comments if plain(texts[0]) != "text" and _is_shared(frame, texts[0], c) and prose(frame[c]))
    if (text := named_text or next(under, next(iter(texts), ""))) not in frame.columns:
        return []
    others = [name for name in frame.columns if name != text and not has_word(name, "comments")]
    named = [name for name in others if has_word(name, "thread")]
    titles = [name for name in named_for("title", strings) if name in others]
    # A bare `title` may be a review's own, where a `post_title` beside a comment is not.
    of_posts = [name for name in titles if plain(name) not in ("title", "标题", "標題")]
    written = [name for name in texts if name in others] + titles if text in comments else of_posts
    keys = [name for name in written + [n for n in named if has_word(n, "key")] if _is_shared(frame, name, text)]
    # Where a comment's columns are marked as its own, a bare `likes` may be the thread's.
    is_marked = has_word(text, "comments") and len(others) < frame.width - 1
    constant = [name for name in (others if is_marked else named) if any(_settles(frame, key, name) for key in keys)]
    return keys + constant + (named if is_marked else []) + (of_posts if text in comments else [])


def _is_shared(frame: pl.DataFrame, column: str, text: str) -> bool:
    """Whether each of a column's values goes with several texts."""
    rows = frame.filter(pl.col(column).cast(pl.String) != "", pl.col(text).is_not_null())
    return 0 < 2 * rows[column].n_unique() <= rows[text].n_unique()


def _settles(frame: pl.DataFrame, key: str, column: str) -> bool:
    """Whether rows with one key have one value in the column."""
    return key == column or frame.select(key, column).n_unique() == frame[key].n_unique()
