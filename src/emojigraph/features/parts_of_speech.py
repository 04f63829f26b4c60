"""Parts of speech as a bag of tags: rjieba's for Chinese words, and TextBlob's pattern tagger's for the others."""

from itertools import pairwise

import numpy as np

from emojigraph.errors import require
from emojigraph.features.ngrams import NGrams
from emojigraph.text.grams import Grams
from emojigraph.text.scripts import is_chinese
from emojigraph.text.terms import Terms, hash_of
from emojigraph.text.tokens import Kind


class PartsOfSpeech(NGrams):
    """The one block that needs a package to predict, so a default model does without it."""

    PER_TERM, LENGTH = False, 0.15

    @staticmethod
    def grams(terms: Terms) -> Grams:
        require("tagger")
        import rjieba
        from textblob.en import parser

        words = terms.keep((terms.kinds == Kind.WORD)[terms.ids])
        chinese = {name: rjieba.tag(name)[-1][1] for i in np.unique(words.ids) if is_chinese(name := terms.names[i])}
        names = [terms.names[i] for i in words.ids.tolist()]
        tagged = (
            pair for start, end in pairwise(words.offsets.tolist()) for pair in parser.find_tags(names[start:end])
        )
        return Grams(np.array([hash_of(chinese.get(word, tag)) for word, tag in tagged], np.uint32), words.offsets)
