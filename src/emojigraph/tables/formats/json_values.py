"""The values in JSON or JSON Lines text, a block at a time."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from emojigraph.errors import InputError
from emojigraph.tables.sheet import marking_last

_ASSIGNMENT = re.compile(r"\s*(?:var |let |const )?[\w.]+\s*=\s*(?=[\[{])")  # as in a Twitter archive
_BETWEEN = re.compile(r"[\s;,\ufeff]*")
_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_MARGIN = 32  # characters


def looks_like_json(text: str) -> bool:
    prefix = _ASSIGNMENT.match(text)
    return bool(_START.match(text, prefix.end() if prefix else 0))


def values_in(texts: Iterable[str], source: str) -> Iterator[tuple[list[Any], bool]]:
    """The values in each block, and whether they are the items of lists rather than documents of their own."""
    decode = json.JSONDecoder(strict=False).raw_decode
    text, values, lines, needed = "", [], 0, 0
    listed: bool | None = None
    inside = False
    for block, is_last in marking_last(texts):
        # A document that fills many blocks is tried again only when there is twice as much of it.
        if len(text := text + block) < needed and not is_last:
            continue
        position = prefix.end() if listed is None and (prefix := _ASSIGNMENT.match(text)) else 0
        # Near the end of a block, a value may be cut short without seeming so.
        end = len(text) if is_last else len(text) - _MARGIN
        while (position := _BETWEEN.match(text, position).end()) < end:  # type: ignore[union-attr]
            listed = text[position] == "[" if listed is None else listed
            if listed and text[position] == "[]"[inside]:
                inside, position = not inside, position + 1
                continue
            try:
                value, after = decode(text, position)
            except json.JSONDecodeError as error:
                if is_last or (error.pos < end and not error.msg.startswith("Unterminated")):
                    raise InputError(
                        f"{source} is not valid JSON: line {lines + error.lineno} {_cause(error)}."
                    ) from None
                break
            except (RecursionError, ValueError):
                raise InputError(f"{source} nests too deeply, or has too long a number, to hold posts.") from None
            if after > end:
                break
            values.append(value)
            position = after
        lines, text = lines + text.count("\n", 0, position), text[position:]
        needed = 2 * len(text)
        if is_last and inside:
            raise InputError(f"{source} is not valid JSON: line {lines + 1} is cut off.")
        if len(values) > 1 or (values and is_last):
            yield values, bool(listed)
            values = []


def _cause(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos : error.pos + 1000].strip()
    if not rest or error.msg.startswith("Unterminated"):
        return "is cut off"
    if rest[0] in "]}" and error.doc[: error.pos].rstrip().endswith(","):
        return "has a comma after the last item"
    return f'has "{rest[:20].splitlines()[0]}", which JSON does not allow there'
