"""The default backbone for some posts."""

import numpy as np

from emojigraph.text.meanings import is_chinese
from emojigraph.text.terms import Terms
from emojigraph.text.tokens import Kind

_COMMON_ENGLISH = frozenset("the and to of is you my it for that this with i in on so be was have are".split())  # noqa: SIM905


def default_backbone(terms: Terms) -> tuple[str, str]:
    """The backbone's name, and the language that it was chosen for."""
    uses = np.bincount(terms.ids, minlength=len(terms.names)) * (terms.kinds == Kind.WORD)
    total = max(int(uses.sum()), 1)
    chinese = uses[list(map(is_chinese, terms.names))].sum() / total
    english = uses[[name in _COMMON_ENGLISH for name in terms.names]].sum() / total
    if chinese > 0.7:
        return "google-bert/bert-base-chinese", "Chinese"
    if chinese < 0.05 and english > 0.12:  # these words are about a fifth of English posts
        return "FacebookAI/roberta-base", "English"
    return "FacebookAI/xlm-roberta-base", "other or mixed-language"
