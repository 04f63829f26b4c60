"""A model's scores for some posts, in each form that users get them."""

import json
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import compress, repeat
from typing import Any

import numpy as np
import polars as pl

from emojigraph.arrays import Flags, Floats
from emojigraph.errors import InputError
from emojigraph.models import metrics
from emojigraph.models.predictor import softmax
from emojigraph.models.targets import Target

_encode = json.JSONEncoder(ensure_ascii=False).encode
_FEW_ROWS = 100


class Prediction(dict[str, Any]):
    """One post's result. Its keys are attributes too: `label` and `probabilities`, by class.

    A ranking also has `categories`, best first, and their `scores`. A ready model adds a `warning` to a post
    that is outside its languages.
    """

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def check_top(top: int) -> None:
    if top < 1:
        raise InputError(f"top must be 1 or more, not {top}.")


@dataclass(frozen=True, eq=False)
class Scored:
    target: Target
    logits: Floats
    outside: Flags
    """The posts that get the `warning`, which only a ready model has."""
    warning: str | None = None

    @staticmethod
    def joined(parts: list["Scored"]) -> "Scored":
        logits, outside = np.vstack([part.logits for part in parts]), np.concatenate([part.outside for part in parts])
        return replace(parts[0], logits=logits, outside=outside)

    @property
    def probabilities(self) -> Floats:
        return softmax(self.logits)

    def _ranking(self, probabilities: Floats, top: int) -> tuple[Any, Floats]:
        check_top(top)
        best = metrics.top(probabilities, top)
        return best, np.take_along_axis(probabilities, best, 1)

    def records(self, top: int) -> list[Prediction]:
        probabilities, classes = self.probabilities, self.target.classes
        named = map(dict, map(zip, repeat(classes), probabilities.tolist()))
        results = [
            Prediction(label=classes[best], probabilities=row)
            for best, row in zip(probabilities.argmax(1).tolist(), named, strict=True)
        ]
        if self.target.ranked:
            best, scores = self._ranking(probabilities, top)
            for result, names, row in zip(
                results, np.array(classes, object)[best].tolist(), scores.tolist(), strict=True
            ):
                result.update(categories=names, scores=row)
        for result in compress(results, self.outside.tolist()):
            result["warning"] = self.warning
        return results

    def _ranked_columns(self, probabilities: Floats, top: int, names: pl.Series) -> dict[str, pl.Series]:
        best, scores = self._ranking(probabilities, top)
        flat = {"categories": names.gather(best.ravel()), "scores": pl.Series(scores.ravel())}
        return {key: column.reshape((-1, best.shape[1])).arr.to_list() for key, column in flat.items()}

    def frame(self, top: int) -> pl.DataFrame:
        probabilities, classes = self.probabilities, pl.Series(self.target.classes)
        columns: dict[str, Any] = {"label": classes.gather(probabilities.argmax(1))}
        if self.target.ranked:
            columns |= self._ranked_columns(probabilities, top, classes)
        else:
            columns |= {f"probability_{name}": column for name, column in zip(classes, probabilities.T, strict=True)}
        if self.warning:
            columns["warning"] = pl.Series([None, self.warning]).gather(self.outside.astype(np.uint8))
        return pl.DataFrame(columns)

    def json_lines(self, top: int, rows: pl.Series) -> bytes:
        """`records` as JSON, each with its row's number. Each class is encoded once, and polars writes the rest."""
        if len(rows) < _FEW_ROWS:  # waking polars' writer would take a tenth of a cold start's memory
            numbered = ({"row": row} | result for row, result in zip(rows, self.records(top), strict=True))
            return "".join(f"{_encode(result)}\n" for result in numbered).encode()
        probabilities, names = self.probabilities, pl.Series(map(_encode, self.target.classes))
        parts: list[str | pl.Series] = ['{"row": ', rows, ', "label": ', names.gather(probabilities.argmax(1))]
        for i, (name, column) in enumerate(zip(names, probabilities.T, strict=True)):
            parts += [f", {name}: " if i else f', "probabilities": {{{name}: ', pl.Series(column)]
        parts.append("}")
        for key, lists in self._ranked_columns(probabilities, top, names).items() if self.target.ranked else ():
            parts += [f', "{key}": [', lists.cast(pl.List(pl.String)).list.join(", "), "]"]
        parts.append(pl.Series(["}", f', "warning": {_encode(self.warning)}}}']).gather(self.outside.astype(np.uint8)))
        lines = pl.select(pl.concat_str(map(pl.lit, parts)))
        lines.write_csv(buffer := BytesIO(), include_header=False, quote_style="never")
        return buffer.getvalue()
