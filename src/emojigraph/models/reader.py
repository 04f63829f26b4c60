"""From what a user passes to what a predictor sees, read as the model's training posts were."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import methodcaller
from typing import NamedTuple

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.errors import InputError
from emojigraph.features.columns import unreadable
from emojigraph.models.vocabulary import Vocabulary
from emojigraph.numeric import Flags
from emojigraph.numeric.ragged import lengths_of
from emojigraph.storage.state import Saved
from emojigraph.tables.reading import Source, as_posts, strings_in
from emojigraph.tables.roles.options import ReadOptions
from emojigraph.tables.table import Table
from emojigraph.text.batches import AnyTexts, Texts, batches_of, rewritten
from emojigraph.text.languages import Languages, Scripts
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.negation import Negation
from emojigraph.text.repair import all_repaired
from emojigraph.text.scripts import HAN_RUN

Batch = Table | Texts


class Read(NamedTuple):
    inputs: Inputs
    no_verdict: Flags
    warnings: dict[int, str]
    """By the post's place."""


@dataclass(frozen=True, eq=False)
class Reader(Saved):
    parts: tuple[str, ...] = ("text",)
    """The parts of a post that are read."""
    hides_emojis: bool = False
    columns: dict[str, str] = field(default_factory=dict)
    """The other columns that are read, and whether each holds numbers, times or categories."""
    roles: dict[str, str | None] = field(default_factory=dict)
    """The columns that were named in training. They are read again wherever a table has them."""
    timezone: str | None = None
    vocabulary: Vocabulary | None = None
    languages: Languages | None = None
    scripts: Scripts | None = None
    negation: Negation | None = None
    """Saved copies of release 0.1's ready models have one."""
    simplified: list[str] = field(default_factory=list)
    """Traditional Chinese characters, and their Simplified forms, in which a ready model learned."""

    @cached_property
    def options(self) -> ReadOptions:
        return ReadOptions(self.roles, timezone=self.timezone).for_other_files()

    def batches(self, posts: Source) -> Iterable[Batch]:
        """Plain strings need no table, unless the model reads more than a text."""
        if self.columns or "reply" in self.parts or (texts := strings_in(posts)) is None:
            return as_posts(posts, self.options).batches()
        return [texts] if isinstance(texts, list) else [texts[rows] for rows in batches_of(texts)]

    def read(self, batch: Batch, vectors: Embeddings) -> Read:
        unreadable = self.unreadable(batch) if isinstance(batch, Table) else {}
        inputs = self.inputs(batch, vectors.lexicon)
        no_verdict = inputs.terms.is_blank
        for row in unreadable:
            no_verdict[row] = True
        inputs = inputs.without_emojis() if self.hides_emojis else inputs
        terms, warnings = inputs.terms, {}
        if self.vocabulary:
            warnings = dict.fromkeys(self.vocabulary.outside(terms, vectors).nonzero()[0].tolist(), Vocabulary.warning)
        if self.scripts:
            warnings = dict.fromkeys(self.scripts.outside(terms).nonzero()[0].tolist(), Scripts.warning)
        if self.languages and (outside := self.languages.outside(terms)).any():
            warnings = dict.fromkeys(outside.nonzero()[0].tolist(), self.languages.warning)
            # Foreign words would only add noise, so any emojis speak alone.
            muted = outside & (lengths_of(terms.emojis.offsets) > 0)
            terms = terms.keep(terms.is_emoji[terms.ids] | ~muted[terms.posts])
        terms = self.negation.applied(terms) if self.negation else terms
        inputs = inputs if terms is inputs.terms else replace(inputs, terms=terms)
        return Read(inputs, no_verdict, warnings | unreadable)

    def inputs(self, batch: Batch, lexicon: Lexicon) -> Inputs:
        if not isinstance(batch, Table):
            return Inputs.of(self._in_simplified(all_repaired(batch)), lexicon)  # type: ignore[type-var]
        table = batch.reading(self.parts)
        if "reply" in self.parts:
            inputs = Inputs.of_tables([table], lexicon, with_replies=True)
        else:
            inputs = Inputs.of(self._in_simplified(table.texts), lexicon)
        return replace(inputs, columns=table.select(list(self.columns))) if self.columns else inputs

    @cached_property
    def _simplifying(self) -> Callable[[str], str]:
        return methodcaller("translate", str.maketrans(*self.simplified))

    def _in_simplified(self, texts: AnyTexts) -> AnyTexts:
        return rewritten(texts, HAN_RUN, self._simplifying) if any(self.simplified) else texts

    def unreadable(self, table: Table) -> dict[int, str]:
        """The rows with a `--with` value that cannot be read. In a file, one bad cell need not stop all the others."""
        found = {}
        for name, kind in self.columns.items():
            if not table.has(name):
                raise InputError(f'The model was trained --with "{name}", and the posts have no such column. Add it.')
            cells, example = table.cells(name), "2024-03-14 20:00" if kind == "time" else "1200"
            for i in unreadable(cells, kind).nonzero()[0].tolist():
                found[i] = f'"{name}" is "{str(cells[i])[:40]}", which is no clear {kind}. Write it like {example}.'
                if not table.is_file:
                    raise InputError(f"Post {table.rows[i]}: {found[i]}" if len(table) > 1 else found[i])
        return found

    def check_fields(self, names: Iterable[str]) -> None:
        """Refuse a field, typed in beside a post's text, that is neither a part of a post nor one of the columns."""
        if unread := [name for name in names if name not in ("title", "reply", *self.columns)]:
            read = ", ".join([*self.parts, *self.columns])
            raise InputError(f'The model does not read "{unread[0][:100]}" beside the text. It reads: {read}.')
