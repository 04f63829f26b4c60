"""A model's scores for some posts, in each form that users get them."""

from dataclasses import dataclass, replace
from itertools import compress, repeat
from typing import Any

import numpy as np
import polars as pl

from emojigraph.arrays import Flags, Floats
from emojigraph.errors import InputError
from emojigraph.models import metrics
from emojigraph.models.predictor import softmax
from emojigraph.models.targets import Target
from emojigraph.tables.results import json_lines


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

    def _columns(self, top: int) -> dict[str, Any]:
        """A column for each key of `records`. That of the probabilities is a frame."""
        probabilities, classes = self.probabilities, pl.Series(self.target.classes)
        columns: dict[str, Any] = {"label": classes.gather(probabilities.argmax(1))}
        columns["probabilities"] = pl.DataFrame(dict(zip(classes, probabilities.T, strict=True)))
        if self.target.ranked:
            best, scores = self._ranking(probabilities, top)
            columns["categories"] = classes.gather(best.ravel()).reshape((-1, best.shape[1])).arr.to_list()
            columns["scores"] = pl.Series(scores.ravel()).reshape((-1, best.shape[1])).arr.to_list()
        if self.warning:
            columns["warning"] = pl.Series([None, self.warning]).gather(self.outside.astype(np.uint8))
        return columns

    def frame(self, top: int) -> pl.DataFrame:
        columns = self._columns(top)
        by_class = columns.pop("probabilities")
        shown = {} if self.target.ranked else {f"probability_{column.name}": column for column in by_class}
        return pl.DataFrame({"label": columns["label"]} | shown | columns)

    def json_lines(self, top: int, rows: pl.Series) -> bytes:
        """`records` as JSON, each with its row's number."""
        columns: dict[str, Any] = {"row": rows} | self._columns(top)
        columns["probabilities"] = columns["probabilities"].to_struct()
        return json_lines(pl.DataFrame(columns)).replace(b',"warning":null}\n', b"}\n")
