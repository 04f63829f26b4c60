"""Tables of comments, whose rows may repeat the post or the video that they are under."""

import polars as pl

from emojigraph.tables.roles.contents import prose
from emojigraph.tables.roles.names import has_word, named_for, plain


def thread_columns(frame: pl.DataFrame, named_text: str | None) -> list[str]:
    """Where the rows are comments: the columns that describe what they are under."""
    texts = named_for("text", strings := [name for name, dtype in frame.schema.items() if dtype == pl.String])
    for text in [named_text] if named_text else texts:
        is_comment = has_word(text, "comments") and prose(frame[text]) > 0
        if is_comment or (plain(text) == "body" and "selftext" in texts and is_shared(frame, "selftext", text)):
            shared = [other for other in texts + named_for("title", strings) if other != text]
            shared = [other for other in shared if is_shared(frame, other, text)]
            own = [column for column in frame.columns if has_word(column, "comments")]
            # Alone, a `post_date` may be the day on which the comment was posted.
            if shared or (len(own) > 1 and text in (named_text, *texts[:1])):
                return [*shared, *(c for c in frame.columns if has_word(c, "thread") and c not in own)]
    return []


def is_shared(frame: pl.DataFrame, column: str, text: str) -> bool:
    """Whether each of a column's values goes with several texts."""
    rows = frame.select(column, text).drop_nulls().filter(pl.col(column).cast(pl.String) != "")
    return 0 < 2 * rows[column].n_unique() <= rows[text].n_unique()
