"""Pre-trained vectors for emojis, words and any text."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from io import TextIOWrapper
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from emojigraph.encoders.ngram_table import NgramTable
from emojigraph.encoders.quantized import Quantized
from emojigraph.errors import InputError
from emojigraph.execution.parallel import mapped
from emojigraph.numeric import Flags, Floats, Ints
from emojigraph.numeric.compiled import compiled
from emojigraph.numeric.dense import normalise, unit
from emojigraph.storage import folder
from emojigraph.storage.files import Output, PathLike
from emojigraph.storage.state import Saved, State
from emojigraph.tables.reading import Source, as_posts
from emojigraph.text.batches import batches_of
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import description, stand_ins
from emojigraph.text.normalising import normal_word, terms_of
from emojigraph.text.terms import WORD, Terms
from emojigraph.text.tokens import Kind

KIND = "vectors"
Meanings = dict[str, dict[str, float]]
"""Each emoji as a mix of well-known ones, which any encoder or vectors can read."""


def short_prints(terms: Terms) -> Ints:
    return (terms.fingerprints(with_emojis=False) >> 32).astype(np.uint32)


class Neighbour(NamedTuple):
    token: str
    similarity: float
    kind: str


@dataclass(frozen=True, eq=False, repr=False)
class Embeddings(Saved):
    """Unit vectors for emojis and words in one space, and text vectors for posts."""

    emojis: list[str]
    emoji_table: Quantized
    words: list[str]
    word_table: Quantized
    text: NgramTable
    bridge: Floats
    """Takes a text vector into the emojis' space, which another recipe may make wider."""
    lexicon: Lexicon
    emojis_seen: int
    """How many of `emojis`, from the first, stood in the corpus. The others come from the starting vectors."""
    seen: Ints
    """Part of the fingerprint of each post that the vectors learned from, to tell when a test row is among them."""
    record: dict[str, Any]
    """How the vectors were made: the recipe, the graph's size, the losses and the held-out link AUC."""
    meanings: Meanings = field(default_factory=dict)
    """What the corpus's own emojis mean, and those that it uses in its own way."""

    def __repr__(self) -> str:
        return f"Embeddings({len(self.emojis):,} emojis, {len(self.words):,} words, {self.width} wide)"

    @property
    def width(self) -> int:
        return int(self.bridge.shape[1])

    @property
    def emoji_posts(self) -> dict[str, int]:
        """In how many posts of the corpus each of its emojis stood."""
        return dict(zip(self.emojis, self.record["emoji_posts"], strict=False))

    def reading_with(self, lexicon: Lexicon) -> "Embeddings":
        return replace(self, lexicon=lexicon)

    def with_new_emojis(self, meanings: Meanings) -> "Embeddings":
        """Emojis that already have a vector keep it, since a model's weights were fitted to that."""
        new = {emoji: mix for emoji, mix in meanings.items() if emoji not in self._emoji_rows}
        vectors = [np.array([*mix.values()]) @ self.emoji_vectors([*mix]) for mix in new.values()]
        return replace(self, emojis=[*self.emojis, *new], emoji_table=self.emoji_table.extended(vectors))

    @cached_property
    def _emoji_rows(self) -> dict[str, int]:
        return {emoji: row for row, emoji in enumerate(self.emojis)}

    @cached_property
    def _word_rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def emoji_vectors(self, emojis: list[str], lexicon: Lexicon | None = None) -> Floats:
        """Each emoji's vector. An unseen one falls back on its base form, and then on its name."""
        lexicon, known = lexicon or self.lexicon, self._emoji_rows
        rows = [
            known[e] if e in known else next((known[s] for s in stand_ins(e, lexicon) if s in known), -1)
            for e in emojis
        ]
        if min(rows, default=0) >= 0:
            return self.emoji_table.floats.take(rows, 0)
        vectors, found = np.zeros((len(emojis), self.width), np.float32), np.array(rows, int) >= 0
        vectors[found] = self.emoji_table.take([row for row in rows if row >= 0])
        names = [description(emoji, lexicon) for emoji, row in zip(emojis, rows, strict=True) if row < 0]
        vectors[~found] = unit(self.text.encode(terms_of(names, lexicon)) @ self.bridge)
        return vectors

    def word_vectors(self, words: list[str]) -> Floats:
        """Each word's vector, or zeros."""
        rows = np.array([self._word_rows.get(word, -1) for word in words], int)
        vectors = np.zeros((len(words), self.width), np.float32)
        vectors[rows >= 0] = self.word_table.floats[rows[rows >= 0]]
        return vectors

    def emoji_sums(self, terms: Terms) -> Floats:
        """Each post's summed emoji vectors, at length one: fifty emojis do not make a post fifty times as joyful."""
        return summed_emojis(
            terms.ids, terms.offsets, terms.kinds, terms.is_emoji.cumsum() - 1, self.of_emojis_in(terms)
        )

    def of_emojis_in(self, terms: Terms) -> Floats:
        """A row for each of the names that is an emoji."""
        return self.emoji_vectors([terms.names[i] for i in terms.is_emoji.nonzero()[0].tolist()], terms.lexicon)

    def have_seen(self, terms: Terms) -> Flags:
        """Which of some posts were in the graph, with or without their emojis."""
        prints = short_prints(terms)
        return np.isin(prints, self.seen) & (prints != 0)  # posts with no words all look alike

    def embed(self, posts: Source) -> Floats:
        """A row for each post: its text vector, then the sum of its emoji vectors, each of length one or zero."""
        texts = as_posts(posts).texts
        return np.vstack(list(mapped(self._embed, map(texts.__getitem__, batches_of(texts)))))

    def _embed(self, texts: pl.Series) -> Floats:
        return self.of_terms(terms_of(texts, self.lexicon))

    def of_terms(self, terms: Terms) -> Floats:
        return np.concatenate([self.text.encode(terms), self.emoji_sums(terms)], 1)

    def spelled(self, token: str) -> tuple[str, bool]:
        """A token as the vectors spell it, and whether it is an emoji."""
        terms = terms_of([token], self.lexicon)
        if len(terms.ids) == 1 and terms.kinds[terms.ids[0]] < Kind.WORD:
            return terms.names[terms.ids[0]], True
        return normal_word(" ".join(token.split())), False

    def vector(self, token: str) -> Floats:
        """The unit vector of an emoji, a word or a phrase."""
        name, is_emoji = self.spelled(token)
        if is_emoji:
            vector = self.emoji_vectors([name])[0]
        elif name in self._word_rows:
            vector = self.word_table.floats[self._word_rows[name]]
        else:
            terms = terms_of([token], self.lexicon)
            vector = (unit(self.text.encode(terms) @ self.bridge) + self.emoji_sums(terms))[0]
        if not vector.any():
            raise InputError(f'These vectors know nothing of "{token}". Try an emoji or a word from their posts.')
        return unit(vector)

    def similar(self, token: str, top: int = 10) -> list[Neighbour]:
        """The `top` nearest emojis of the corpus, then the `top` nearest words, by cosine."""
        vector, own = self.vector(token), self.spelled(token)[0]
        emojis = self.emojis[: self.emojis_seen or None]
        found = []
        for kind, names, table in (("emoji", emojis, self.emoji_table), ("word", self.words, self.word_table)):
            cosines = unit(table.floats[: len(names)]) @ vector
            best = [i for i in np.argsort(-cosines, kind="stable")[: top + 1] if names[i] != own][:top]
            found += [Neighbour(names[i], round(float(cosines[i]), 4), kind) for i in best]
        return found

    def compare(self, other: "Embeddings | PathLike", token: str | None = None, top: int = 10) -> dict[str, Any]:
        """The emojis whose use differs most from `other`'s, and a token's change and neighbours in both."""
        from emojigraph.encoders.comparison import compare

        return compare(self, as_embeddings(other), token, top)

    def export(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the emoji and word vectors in word2vec's text format. A space in a token becomes `_`."""
        rows = dict(zip(self.words, self.word_table.floats, strict=True))
        rows = dict(zip(self.emojis, self.emoji_table.floats, strict=True)) | {
            word: vector for word, vector in rows.items() if word not in self._emoji_rows
        }
        with Output(path, overwrite).opened() as binary, TextIOWrapper(binary, "utf-8", newline="\n") as file:
            file.write(f"{len(rows)} {self.width}\n")
            line = "%s" + " %.5f" * self.width + "\n"
            file.writelines(line % ("_".join(token.split()), *vector.tolist()) for token, vector in rows.items())

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        folder.save(path, KIND, self.state(), pages={}, overwrite=overwrite)


@compiled(cost=15)
def summed_emojis(ids: Ints, offsets: Ints, kinds: Ints, rows: Ints, vectors: Floats) -> Floats:
    sums = np.zeros((len(offsets) - 1, vectors.shape[1]), np.float32)
    for post in range(len(sums)):
        for term in ids[offsets[post] : offsets[post + 1]]:
            for k in range(sums.shape[1] if kinds[term] < WORD else 0):
                sums[post, k] += vectors[rows[term], k]
        normalise(sums[post])
    return sums


def as_embeddings(source: "Embeddings | PathLike") -> Embeddings:
    """Vectors as they are, or from a folder of vectors or of a model."""
    if isinstance(source, Embeddings):
        return source
    return _shipped("base")[0] if folder.locate(source) == folder.SHIPPED / "base" else vectors_in(folder.load(source))


def vectors_in(state: State) -> Embeddings:
    """A folder's vectors. A model that ships names the vectors that ship beside it, rather than holding a copy."""
    if state.settings["kind"] == KIND:
        return Embeddings.restore(state)
    if not (name := state.settings["embeddings"].get("shipped")):
        return Embeddings.restore(state.part("embeddings"))
    vectors, digest = _shipped(name)
    if digest != state.settings["embeddings"]["digest"]:
        raise InputError(f'This ready model was made on other "{name}" vectors. Install emojigraph again.')
    return vectors


def reference_to(name: str) -> State:
    """What a model that ships saves in place of its vectors."""
    return State({"shipped": name, "digest": _shipped(name)[1]})


@cache
def _shipped(name: str) -> tuple[Embeddings, str]:
    """The vectors, which read with the lexicons that ship beside them, and their weights' digest."""
    state = folder.load(folder.SHIPPED / name)
    return Embeddings.restore(state).reading_with(Lexicon()), state.settings["weights"]
