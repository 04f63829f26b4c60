"""Which characters are Chinese."""

import re

import numpy as np

from emojigraph.numeric import Flags, Ints

_HAN_BLOCKS = ((0x3007, 0x3007), (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x323AF))
_HAN_EDGES = np.array([edge for first, last in _HAN_BLOCKS for edge in (first, last + 1)], np.uint32)

HAN = "".join(rf"\U{first:08x}-\U{last:08x}" for first, last in _HAN_BLOCKS)
HAN_RUN = re.compile(f"[{HAN}]+")
HIRAGANA = re.compile(r"[\u3041-\u306d\u306f-\u3096]")  # less の, which Chinese posts borrow


def is_han(points: Ints) -> Flags:
    return _HAN_EDGES.searchsorted(points, side="right") % 2 == 1


def is_chinese(text: str) -> bool:
    """Whether Chinese characters make up a good part of the text. One carries about as much as four letters."""
    return 5 * sum(map(len, HAN_RUN.findall(text))) > len(text) and not HIRAGANA.search(text)
