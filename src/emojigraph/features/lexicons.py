"""The slang and emoticon lexicons as features, so that entries of one kind or meaning share what is learned."""

from emojigraph.features.ngrams import NGrams
from emojigraph.numeric.ragged import offsets_of
from emojigraph.text.grams import Grams
from emojigraph.text.terms import Terms, hashes_of


class Lexicons(NGrams):
    """An entry's category, nearest emoji and meaning. An emoji stands for itself, and so meets its codes."""

    PER_TERM, LENGTH = True, 0.3

    @staticmethod
    def grams(terms: Terms) -> Grams:
        rows = [
            [entry.group, entry.emoji, *entry.meaning.split()]
            if (entry := terms.lexicon.get(name))
            else [name] * is_emoji
            for name, is_emoji in zip(terms.names, terms.is_emoji.tolist(), strict=True)
        ]
        return Grams(hashes_of([key for row in rows for key in row]), offsets_of(list(map(len, rows))))
