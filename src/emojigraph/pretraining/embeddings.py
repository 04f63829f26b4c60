"""Pre-trained vectors for emojis, words and any text."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from io import TextIOWrapper
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from emojigraph.arrays import Flags, Floats, Ints, count_matrix, unit
from emojigraph.errors import InputError
from emojigraph.parallel import mapped
from emojigraph.pretraining.text_vectors import Quantized, Sums, TextVectors
from emojigraph.storage import folder
from emojigraph.storage.files import Output, PathLike
from emojigraph.storage.folder import State, pack_strings, unpack_strings
from emojigraph.tables.inputs import Source, as_posts
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.meanings import description, stand_ins
from emojigraph.text.normalising import normal_word, terms_of
from emojigraph.text.scanner import batches_of
from emojigraph.text.terms import Terms
from emojigraph.text.tokens import Kind

KIND = "vectors"


def short_prints(terms: Terms) -> Ints:
    return (terms.fingerprints(with_emojis=False) >> 32).astype(np.uint32)


class Neighbour(NamedTuple):
    token: str
    similarity: float
    kind: str


@dataclass(frozen=True, eq=False, repr=False)
class Embeddings:
    """Unit vectors for emojis and words in one space, and text vectors for posts."""

    emojis: list[str]
    emoji_table: Quantized
    words: list[str]
    word_table: Quantized
    text: TextVectors
    bridge: Floats
    """Takes a text vector into the emojis' space, which another recipe may make wider."""
    lexicon: Lexicon
    emojis_seen: int
    """How many of `emojis`, from the first, stood in the corpus. The others come from the starting vectors."""
    seen: Ints
    """Part of the fingerprint of each post that the vectors learned from, to tell when a test row is among them."""
    record: dict[str, Any]
    """How the vectors were made: the recipe, the graph's size, the losses and the held-out link AUC."""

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
            return self.emoji_table.take(rows)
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

    def emoji_sums(self, terms: Terms) -> Sums:
        """Each post's summed emoji vectors, at length one: fifty emojis do not make a post fifty times as joyful."""
        used = terms.emojis
        is_used = np.bincount(used.ids, minlength=len(terms.names)) > 0
        vectors = self.emoji_vectors([terms.names[i] for i in is_used.nonzero()[0].tolist()], terms.lexicon)
        columns = (is_used.cumsum(dtype=np.int32) - 1).take(used.ids)
        return Sums((count_matrix(columns, used.offsets, len(vectors)), vectors))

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
        return np.hstack([self.text.encode(terms), self.emoji_sums(terms).dense()])

    def spelled(self, token: str) -> tuple[str, bool]:
        """A token as the vectors spell it, and whether it is an emoji."""
        terms = terms_of([token], self.lexicon)
        if len(terms.ids) == 1 and terms.kinds[terms.ids[0]] < Kind.WORD:
            return terms.names[terms.ids[0]], True
        return normal_word(token.strip()), False

    def vector(self, token: str) -> Floats:
        """The unit vector of an emoji, a word or a phrase."""
        name, is_emoji = self.spelled(token)
        if is_emoji:
            vector = self.emoji_vectors([name])[0]
        elif name in self._word_rows:
            vector = self.word_table.floats[self._word_rows[name]]
        else:
            terms = terms_of([token], self.lexicon)
            vector = (unit(self.text.encode(terms) @ self.bridge) + self.emoji_sums(terms).dense())[0]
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
        from emojigraph.pretraining.comparison import compare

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

    def state(self) -> State:
        settings = {"emojis_seen": self.emojis_seen, "record": self.record}
        arrays = {"emojis": pack_strings(self.emojis), "words": pack_strings(self.words), "bridge": self.bridge}
        arrays["seen"] = self.seen
        state = State(settings, arrays).with_part("text", self.text.state()).with_part("lexicon", self.lexicon.state())
        return state.with_part("emoji_table", self.emoji_table.state()).with_part("word_table", self.word_table.state())

    @classmethod
    def restore(cls, state: State) -> "Embeddings":
        return cls(
            unpack_strings(state.arrays["emojis"]),
            Quantized.restore(state.part("emoji_table")),
            unpack_strings(state.arrays["words"]),
            Quantized.restore(state.part("word_table")),
            TextVectors.restore(state.part("text")),
            state.arrays["bridge"],
            Lexicon.restore(state.part("lexicon")),
            state.settings["emojis_seen"],
            state.arrays["seen"],
            state.settings["record"],
        )


def as_embeddings(source: "Embeddings | PathLike") -> Embeddings:
    """Vectors as they are, or from a folder of vectors or of a model."""
    if isinstance(source, Embeddings):
        return source
    return _shipped("base") if folder.locate(source) == folder.SHIPPED / "base" else vectors_in(folder.load(source))


def vectors_in(state: State) -> Embeddings:
    """A folder's vectors. A model that ships names the vectors that ship beside it, rather than holding a copy."""
    if state.settings["kind"] == KIND:
        return Embeddings.restore(state)
    name = state.settings["embeddings"].get("shipped")
    return _shipped(name) if name else Embeddings.restore(state.part("embeddings"))


@cache
def _shipped(name: str) -> Embeddings:
    """What ships reads with the lexicons that ship beside it."""
    return Embeddings.restore(folder.load(folder.SHIPPED / name)).reading_with(Lexicon())
