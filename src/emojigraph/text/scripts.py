"""Which characters are Chinese."""

import re

import numpy as np

from emojigraph.numeric.compiled import inlined

_HAN_BLOCKS = ((0x3007, 0x3007), (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x323AF))
_HAN_EDGES = np.array([edge for first, last in _HAN_BLOCKS for edge in (first, last + 1)])

HAN = "".join(rf"\U{first:08x}-\U{last:08x}" for first, last in _HAN_BLOCKS)
HAN_RUN = re.compile(f"[{HAN}]+")


@inlined
def is_han(point: int) -> bool:
    return point > 0x3000 and np.searchsorted(_HAN_EDGES, point, side="right") % 2 == 1


@inlined
def is_hiragana(point: int) -> bool:
    return 0x3041 <= point <= 0x3096 and point != 0x306E  # Chinese posts borrow の


def is_chinese(text: str) -> bool:
    """Whether Chinese characters make up a good part of the text. One carries about as much as four letters."""
    return 5 * sum(map(len, HAN_RUN.findall(text))) > len(text) and not any(map(is_hiragana, map(ord, text)))
