"""A chat that was saved as text, in which a message starts with its time and sender, and may run over several lines."""

import re
from collections.abc import Iterable, Iterator

import polars as pl

from emojigraph.tables.formats.decoding import lines_of
from emojigraph.tables.notes import Notes
from emojigraph.tables.sheet import Sheet, marking_last
from emojigraph.tables.sources.description import Description, descriptions

_COLUMNS = ("time", "author", "text")
_TOP_LINES, _TELLING_MESSAGES = 10, 5
_DIRECTION_MARKS = "[\u200e\u200f\u202a-\u202e\u2066-\u2069]"
_ZEROS = (0x660, 0x6F0, 0x966)  # Arabic, Persian, Devanagari
_DIGITS = {chr(zero + digit): str(digit) for zero in _ZEROS for digit in range(10)}
_RESPELLINGS = (
    (_DIRECTION_MARKS, ""),
    (r"^(\d\d?[-/.] ?\d\d?[-/.] ?)(\d\d)\b", "${1}20$2"),  # no chat puts a short year first
    (r"،|\s(?:klo|kl\.|à|às)\s", " "),
    (r"\sh\s", ":"),
    (r"(Ö[ÖS])\s(.+)", "$2 $1"),
    (r"(?:ص|ÖÖ|vorm\.|da manhã|da madrugada)$", "am"),
    (r"(?:م|ÖS|nachm\.|da tarde|da noite)$", "pm"),
)
"""From the ways in which phones write a time to those that `parse_times` reads."""


def chat_in(text: str) -> Description | None:
    """A chat's `has` lists patterns for how its file starts. One that matches settles it, or else the lines must."""
    top = [line for line in lines_of(text[:20_000]) if line.strip()]
    for description in (description for description in descriptions() if description.line):
        starts = {i: found for i, line in enumerate(top) if (found := re.fullmatch(description.line, line))}
        is_headed = any(re.match(start, text) for start in description.has)
        if starts and (is_headed or _is_conversation(starts, len(top))):
            return description
    return None


def _is_conversation(starts: dict[int, re.Match[str]], lines: int) -> bool:
    """Posts may have dates too, or quote a chat, but few of them then name a sender."""
    sent = sum(bool(found["author"]) and found["text"] is not None for found in starts.values())
    is_at_top = min(starts) <= (_TOP_LINES if sent > 2 else 0)
    return is_at_top and 2 * sent > len(starts) and sent >= max(2, min(_TELLING_MESSAGES, lines / 4))


def from_chat(texts: Iterable[str], description: Description, notes: Notes) -> Iterator[Sheet]:
    """`texts` are blocks of whole lines. `line` is matched again on a whole message, to leave out what the app adds."""
    parts_of, before = re.compile(description.line, re.DOTALL).fullmatch, 0
    messages: list[tuple[re.Match[str], list[str]]] = []
    for text, is_last in marking_last(texts):
        for line in lines_of(text):
            if found := parts_of(line):
                messages.append((found, [line]))
            elif messages:
                messages[-1][1].append(line)
            elif line.strip():
                notes.count(1, "Skipped ", " line(s) above the first message.")
        whole, messages = (messages, []) if is_last else (messages[:-1], messages[-1:])
        parts = ((len(lines) > 1 and parts_of("\n".join(lines).rstrip())) or first for first, lines in whole)
        frame = _frame_of([found.group(*_COLUMNS) for found in parts])
        sheet, is_notice, before = Sheet.of(frame, before), frame["author"].is_null(), before + frame.height
        notes.rows(sheet.rows.filter(is_notice).to_list(), "Skipped ", ": a notice from the app.")
        yield Sheet(sheet.frame.filter(~is_notice), sheet.rows.filter(~is_notice), description)


def _frame_of(rows: list[tuple[str | None, ...]]) -> pl.DataFrame:
    time = pl.col("time").str.replace_many(_DIGITS)
    for pattern, respelled in _RESPELLINGS:
        time = time.str.replace_all(pattern, respelled)
    return pl.DataFrame(rows, dict.fromkeys(_COLUMNS, pl.String), orient="row").with_columns(
        time,
        pl.col("author").str.replace_all(rf"{_DIRECTION_MARKS}|^~\s", ""),  # "~" marks someone who is no contact
        pl.col("text").fill_null("").str.strip_chars().str.strip_chars("\u200e\u200f "),
    )
