"""Tokenized posts as JSON. Each distinct token is encoded once, and a loop lays the bytes end to end."""

from typing import Any

import numpy as np
import polars as pl

from emojigraph.numeric import Ints
from emojigraph.numeric.compiled import compiled, inlined
from emojigraph.numeric.ragged import offsets_of
from emojigraph.text.tokens import KIND_NAMES, Kind, Posts

LINE_BREAKS = {character: f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}
"""JSON allows these three as they are, but some readers take them for the end of a line."""

# The parts that every post has come first among the strings, and are known by their places.
_FIXED = [b'"emojis":[', b'],"hashtags":[', b'],"tokens":[', b',"end":', b"},", b",", b"]}"]
_EMOJIS, _HASHTAGS, _TOKENS, _END, _NEXT, _COMMA, _CLOSE = range(len(_FIXED))
_PARTS = len(_FIXED)
_WORD, _HASHTAG = int(Kind.WORD), int(Kind.HASHTAG)
_AROUND_A_TOKEN = 30  # bytes at most, with both of its offsets


def as_json(posts: Posts, openings: list[bytes], separator: bytes) -> Ints:
    """The bytes of each post: its opening, such as `{"row":1,`; its `emojis`, `hashtags` and `tokens`; and one more."""
    texts, forms = pl.Series(posts.texts, dtype=pl.String), pl.Series(posts.forms, dtype=pl.String)
    tokens = pl.DataFrame({"text": texts, "kind": pl.Series(KIND_NAMES).gather(posts.kinds)}).to_struct()
    # The shortest way to a JSON string is through an object of one field with no name.
    forms = forms.to_frame("").to_struct().struct.json_encode().str.slice(4).str.head(-1)
    fixed, opened = (pl.Series(parts, dtype=pl.Binary).cast(pl.String) for parts in (_FIXED, openings))
    strings = pl.concat([fixed, tokens.struct.json_encode().str.head(-1) + ',"start":', forms, opened])
    strings = strings.str.replace_many(LINE_BREAKS)
    source = np.frombuffer(strings.str.join("").cast(pl.Binary).item(), np.uint8)
    spans, lengths = offsets_of(strings.str.len_bytes()), texts.str.len_chars().to_numpy().astype(np.int64)
    return _written(posts.ids, posts.offsets, posts.kinds, lengths, source, spans, separator[0])


@compiled(cost=40)
def _written(ids: Ints, offsets: Ints, kinds: Ints, lengths: Ints, source: Ints, spans: Ints, separator: int) -> Ints:
    tokens, forms, openings = _PARTS, _PARTS + len(kinds), _PARTS + 2 * len(kinds)
    room = spans[-1] - spans[openings] + spans[tokens] * len(offsets)
    for token in ids:
        room += spans[tokens + token + 1] - spans[tokens + token] + spans[forms + token + 1] - spans[forms + token]
    out, at = np.empty(room + _AROUND_A_TOKEN * len(ids), np.uint8), 0
    for post in range(len(offsets) - 1):
        own, start = ids[offsets[post] : offsets[post + 1]], 0
        at = _put(out, at, source, spans, openings + post)
        for part in (_EMOJIS, _HASHTAGS):
            first = at = _put(out, at, source, spans, part)
            for token in own:
                if kinds[token] < _WORD if part == _EMOJIS else kinds[token] == _HASHTAG:
                    at = _put(out, _put(out, at, source, spans, forms + token), source, spans, _COMMA)
            at -= at > first
        at = _put(out, at, source, spans, _TOKENS)
        for token in own:
            at = _put_number(out, _put(out, at, source, spans, tokens + token), start)
            start += lengths[token]
            at = _put(out, _put_number(out, _put(out, at, source, spans, _END), start), source, spans, _NEXT)
        at = _put(out, at - (len(own) > 0), source, spans, _CLOSE) + 1
        out[at - 1] = separator
    return out[:at]


@inlined
def _put(out: Ints, at: Any, source: Ints, spans: Ints, string: Any) -> Any:
    start, size = np.uint64(spans[string]), spans[string + 1] - spans[string]
    for i in range(size):
        out[np.uint64(at + i)] = source[start + np.uint64(i)]  # with no sign, an index needs no check
    return at + size


@inlined
def _put_number(out: Ints, at: Any, number: Any) -> Any:
    digits = 1
    while number >= 10**digits:
        digits += 1
    for place in range(digits - 1, -1, -1):
        out[at + place], number = ord("0") + number % 10, number // 10
    return at + digits
