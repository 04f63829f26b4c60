"""The models that ship: a linear predictor that minds its languages, and negation."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from emojigraph.arrays import Flags, Floats
from emojigraph.features.block import Inputs
from emojigraph.models.predictor import Predictor
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.storage import folder
from emojigraph.storage.folder import State, pack_strings, unpack_strings
from emojigraph.tables.names import TEXT_ROLES
from emojigraph.tables.table import Table
from emojigraph.text.grammar import HAN
from emojigraph.text.languages import Languages
from emojigraph.text.negation import Negation

_HAN = re.compile(f"[{HAN}]")


@dataclass(frozen=True, eq=False)
class Ready:
    predictor: Predictor
    languages: Languages
    negation: Negation | None
    simplified: dict[int, str]
    """Each Traditional Chinese character's Simplified form, in which the model learned."""

    @property
    def warning(self) -> str:
        return f"This post does not seem to be in {' or '.join(self.languages.names)}, so the result is unreliable."

    def as_learned(self, table: Table) -> Table:
        """The posts in Simplified Chinese."""
        for role in (role for role in TEXT_ROLES if role in table.roles):
            texts = table.parsed[role]
            rows = texts.str.contains(_HAN.pattern).arg_true().to_list() if len(texts) > 1 else list(range(len(texts)))
            old = (texts.gather(rows) if len(texts) > 1 else texts).to_list()
            if (new := [text.translate(self.simplified) if _HAN.search(text) else text for text in old]) != old:
                table = replace(table, parsed=table.parsed.with_columns(texts.clone().scatter(rows, new)))
        return table

    def scores(self, inputs: Inputs, vectors: Embeddings) -> Floats:
        return self.flagged_scores(inputs, vectors)[0]

    def flagged_scores(self, inputs: Inputs, vectors: Embeddings) -> tuple[Floats, Flags]:
        """Also which posts are outside the languages. Their words would only add noise, so any emojis speak alone."""
        terms = inputs.terms
        if (outside := self.languages.outside(terms)).any():
            muted = outside & (np.diff(terms.emojis.offsets) > 0)
            terms = terms.keep(terms.is_emoji[terms.ids] | ~muted[terms.posts])
        terms = self.negation.applied(terms) if self.negation else terms
        return self.predictor.scores(replace(inputs, terms=terms), vectors), outside

    def state(self) -> State:
        pairs = ["".join(map(chr, self.simplified)), "".join(self.simplified.values())]
        state = State({"negation": None}, {"simplified": pack_strings(pairs)}).with_part(
            "linear", self.predictor.state()
        )
        state = state.with_part("languages", self.languages.state())
        return state.with_part("negation", self.negation.state()) if self.negation else state

    @classmethod
    def restore(cls, state: State) -> "Ready":
        traditional, forms = unpack_strings(state.arrays["simplified"])
        simplified = dict(zip(map(ord, traditional), forms, strict=True))
        negation = Negation.restore(state.part("negation")) if state.settings["negation"] else None
        return cls(
            Predictor.restore(state.part("linear")), Languages.restore(state.part("languages")), negation, simplified
        )


def cards() -> dict[str, dict[str, Any]]:
    """Each ready model's card, by its name."""
    return {name: manifest["card"] for name, manifest in folder.shipped().items() if manifest.get("card")}
