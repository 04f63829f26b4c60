"""A user's own lexicon: an entry a line, with an optional meaning and nearest emoji."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import cast

from emojigraph.errors import InputError
from emojigraph.storage.files import PathLike
from emojigraph.tables.formats.decoding import blocks_of, in_utf8, lines_of, opened
from emojigraph.tables.formats.delimited import rows_of
from emojigraph.tables.formats.header import Row
from emojigraph.text import catalogue
from emojigraph.text.lexicon import Entry, Lexicon
from emojigraph.text.scripts import HAN, is_chinese

LexiconSource = Lexicon | PathLike | Iterable[str] | None
"""A lexicon file, or the entries themselves."""

_FIRST_NAMES = ("entry", "term", "word", "code", "token", "text", "词", "词语", "词条")
_JIEBA_TAIL = re.compile(r"^([^\x00-\x7f]+) \d+(?: [a-z]+)?$")  # a word, its frequency and its part of speech
_LOOSE = re.compile(rf"(\[[^\]]+\]|:\S+:|\w*[{HAN}]\w*)[ ,，]+(.+)")
_LONGEST = 64
_BUILT_IN = Lexicon()


def as_lexicon(source: LexiconSource, under: Lexicon | None = None) -> Lexicon:
    """The user's entries on top of another lexicon, by default the built-in one."""
    under = under or _BUILT_IN
    if source is None or isinstance(source, Lexicon):
        return source or under
    return replace(under, own=under.own + _entries(source))


def _entries(source: PathLike | Iterable[str]) -> tuple[Entry, ...]:
    if isinstance(source, Iterable) and not isinstance(source, str):
        return _from_rows([[entry] for entry in source], "The lexicon")
    name = str(source)
    with opened(source) as file:
        text = b"".join(in_utf8(blocks_of(file), name, None)).decode()
    if text and Path(name).suffix.lower() == ".csv":
        first = text.partition("\n")[0]
        [rows] = rows_of([text.encode()], ";" if re.match(r"\w+;", first) else ",", True, name)
        return _from_rows(cast(list[Row], rows), name)
    return _from_rows([_cells(line) for line in lines_of(text)], name)


def _cells(line: str) -> Row:
    """Tabs part the cells. So do spaces and commas, after an entry that cannot hold them."""
    line = _JIEBA_TAIL.sub(r"\1", line.strip(" "))
    if "\t" not in line and (found := _LOOSE.fullmatch(line)):
        return [found[1], *re.split(r"\s*[,，]\s*|\s+(?=\W+$)", found[2])]
    return line.split("\t")


def _from_rows(rows: list[Row], source: str) -> tuple[Entry, ...]:
    cleaned = ([cell.strip() for cell in row] for row in rows)
    numbered = [(n, row) for n, row in enumerate(cleaned, 1) if row and row[0] and not row[0].startswith("# ")]
    header = (
        [cell.lower() for cell in numbered.pop(0)[1]] if numbered and numbered[0][1][0].lower() in _FIRST_NAMES else []
    )
    if not numbered:
        raise InputError(f"{source} has no entries. Write one slang term or emoji code a line.")
    entries = []
    for number, (text, *cells) in numbered:
        text = text.replace("\n", " ")
        if len(text) > _LONGEST:
            raise InputError(
                f"{source}, line {number}: an entry has over {_LONGEST} characters. Put a tab before a meaning."
            )
        group = cells.pop(header.index("group") - 1) if "group" in header[1 : len(cells) + 1] else ""
        emoji = next((catalogue.qualified(cell) for cell in cells if catalogue.is_known(cell)), "")
        meanings = [cell for cell in cells if cell and not catalogue.is_known(cell)]
        chinese, english = (next((m for m in meanings if is_chinese(m) is wanted), "") for wanted in (True, False))
        entries.append(Entry(text, group.lower() or "user", chinese, english, emoji))
    return tuple(entries)
