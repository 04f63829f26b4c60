"""word2vec and fastText vectors, trained by gensim and kept under hashes."""

from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from emojigraph.encoders.quantized import Quantized
from emojigraph.numeric import Floats
from emojigraph.numeric.dense import unit
from emojigraph.numeric.ragged import offsets_of
from emojigraph.numeric.sparse_rows import count_matrix
from emojigraph.storage.state import Saved
from emojigraph.text.grams import Index
from emojigraph.text.terms import Terms, hash_of

_WIDTH = 100
_BUCKETS, _RUNS = 30_000, (3, 6)
_WORDS_READ, _EPOCHS = 3_000_000, (3, 30)  # a small corpus is read more often
_LONGEST_WORD = 40


@dataclass(frozen=True, eq=False)
class WordVectors(Saved):
    index: Index
    table: Quantized
    """A row for each key of the index, one of zeros, and then any of fastText's buckets."""

    @classmethod
    def train(cls, terms: Terms, seed: int, subwords: bool = False) -> "WordVectors":
        """Skip-gram, on one thread, since threads would make the result differ from run to run."""
        from gensim.models import FastText, Word2Vec

        names = np.array(terms.names, object)[terms.ids].tolist()
        sentences = [names[start:end] for start, end in pairwise(terms.offsets.tolist())]
        shared = {"vector_size": _WIDTH, "sg": 1, "min_count": 2, "workers": 1, "seed": seed % 2**31}
        model = FastText(bucket=_BUCKETS, min_n=_RUNS[0], max_n=_RUNS[1], **shared) if subwords else Word2Vec(**shared)
        # gensim cannot train with no word at all, or with fewer than two.
        model.build_vocab([*sentences, ["", "", " ", " "]])
        epochs = int(np.clip(_WORDS_READ // max(len(names), 1), *_EPOCHS))
        model.train(sentences, total_examples=len(sentences), epochs=epochs)
        keys, firsts = np.unique(np.array(list(map(hash_of, model.wv.index_to_key)), np.uint32), return_index=True)
        rows = [model.wv.vectors[firsts[keys > 0]], np.zeros((1, _WIDTH), np.float32)]
        return cls(
            Index(keys[keys > 0]), Quantized.of(np.vstack([*rows, *([model.wv.vectors_ngrams] if subwords else [])]))
        )

    def of(self, terms: Terms) -> Floats:
        """A unit vector for each distinct term, or zeros. fastText builds an unseen word's from its letters."""
        rows, first_bucket = self.index.find(terms.hashes), len(self.index) + 1
        vectors = self.table.floats[rows]
        if len(buckets := self.table.floats[first_bucket:]):
            from gensim.models.fasttext import ft_ngram_hashes

            unseen = np.flatnonzero(rows == len(self.index))
            runs = [ft_ngram_hashes(terms.names[i][:_LONGEST_WORD], *_RUNS, len(buckets)) for i in unseen]
            columns = np.fromiter(chain.from_iterable(runs), np.int32)
            vectors[unseen] = count_matrix(columns, offsets_of(list(map(len, runs))), len(buckets)) @ buckets
        return unit(vectors)
