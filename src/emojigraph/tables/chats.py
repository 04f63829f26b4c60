"""A chat that was saved as text, in which a message starts with its time and sender, and may run over several lines."""

import re
from collections.abc import Iterable, Iterator

import polars as pl

from emojigraph.tables.decoding import lines_of
from emojigraph.tables.notes import Notes
from emojigraph.tables.sheet import Sheet, marking_last
from emojigraph.tables.sources.description import Description, descriptions

_TOP_LINES = 10
_SHORT_YEAR = r"^(\d\d?[-/.]\d\d?[-/.])(\d\d)\b"  # no chat puts a short year first


def chat_in(text: str) -> Description | None:
    top = lines_of(text[:20_000])
    for description in (description for description in descriptions() if description.line):
        starts = [(i, found) for i, line in enumerate(top) if (found := re.fullmatch(description.line, line))]
        if starts and starts[0][0] < _TOP_LINES * (len(starts) > 2) + 1 and any(found["author"] for _, found in starts):
            return description
    return None


def from_chat(texts: Iterable[str], description: Description, notes: Notes) -> Iterator[Sheet]:
    """`texts` are blocks of whole lines."""
    starts_message, before = re.compile(description.line).fullmatch, 0
    messages: list[tuple[str, str | None, list[str]]] = []
    for text, is_last in marking_last(texts):
        for line in lines_of(text):
            if found := starts_message(line):
                messages.append((found["time"], found["author"], [found["text"] or ""]))
            elif messages:
                messages[-1][2].append(line)
            elif line.strip():
                notes.count(1, "Skipped ", " line(s) above the first message.")
        whole, messages = (messages, []) if is_last else (messages[:-1], messages[-1:])
        rows = [(time, author, "\n".join(lines).strip()) for time, author, lines in whole]
        frame = pl.DataFrame(rows, dict.fromkeys(("time", "author", "text"), pl.String), orient="row")
        sheet = Sheet.of(frame.with_columns(pl.col("time").str.replace(_SHORT_YEAR, "${1}20$2")), before)
        is_notice, before = frame["author"].is_null(), before + len(rows)
        notes.rows(sheet.rows.filter(is_notice).to_list(), "Skipped ", ": a notice from the app.")
        yield Sheet(sheet.frame.filter(~is_notice), sheet.rows.filter(~is_notice), description)
