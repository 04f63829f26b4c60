"""A model's scores for some posts, in each form that users get them."""

import math
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

import numpy as np
import orjson
import polars as pl

from emojigraph.analysis import metrics
from emojigraph.errors import InputError
from emojigraph.models.target import Target
from emojigraph.numeric import Flags, Floats, Ints
from emojigraph.numeric.compiled import compiled

_FEW_ROWS = 100  # waking polars' encoder would take a tenth of a cold start's memory


class Prediction(dict[str, Any]):
    """One post's result. Its keys are attributes too: `label` and `probabilities`, by class.

    A ranking also has `categories`, best first, and their `scores`. A post that gets no verdict has the label None, and
    the others are empty. One that the model is unfit for has a `warning`.
    """

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


@compiled(cost=2)
def _softmax(scores: Floats, shifts: Floats) -> Floats:
    """Of each post's scores, which lie end to end, plus the shifts."""
    powers = np.empty((len(scores) // len(shifts), len(shifts)))
    for post in range(len(powers)):
        row, most, total = powers[post], -math.inf, 0.0
        for k in range(len(row)):
            row[k] = scores[post * len(row) + k] + shifts[k]
            most = max(most, row[k])
        for k in range(len(row)):
            row[k] = math.exp(row[k] - most)
            total += row[k]
        for k in range(len(row)):
            row[k] /= total
    return powers


def check_top(top: int) -> None:
    if top < 1:
        raise InputError(f"top must be 1 or more, not {top}.")


@dataclass(frozen=True, eq=False)
class Scored:
    target: Target
    scores: Floats
    """(posts, classes). The highest gives the label."""
    calibration: tuple[float, ...]
    """Added to the scores, it gives the logits of the probabilities."""
    no_verdict: Flags
    warnings: dict[int, str]
    """By the post's place."""
    always_warns: bool
    """Whether a frame has a column for warnings even when there are none."""

    @staticmethod
    def joined(parts: list["Scored"]) -> "Scored":
        starts = np.cumsum([0, *(len(part.scores) for part in parts)]).tolist()
        warnings = {
            start + i: text for start, part in zip(starts, parts, strict=False) for i, text in part.warnings.items()
        }
        scores, no_verdict = np.vstack([part.scores for part in parts]), np.hstack([part.no_verdict for part in parts])
        return replace(parts[0], scores=scores, no_verdict=no_verdict, warnings=warnings)

    @property
    def logits(self) -> Floats:
        return self.scores + np.array(self.calibration, np.float32) if self.calibration else self.scores

    @property
    def probabilities(self) -> Floats:
        shifts = np.array(self.calibration or [0] * self.scores.shape[1], np.float32)
        return _softmax(np.ascontiguousarray(self.scores, np.float32).ravel(), shifts)

    @property
    def labels(self) -> Ints:
        return self.scores.argmax(1)

    def _ranking(self, probabilities: Floats, top: int) -> tuple[Any, Floats]:
        check_top(top)
        best = metrics.top(probabilities, top)
        return best, np.take_along_axis(probabilities, best, 1)

    def _empty(self) -> Prediction:
        ranking: dict[str, list[Any]] = {"categories": [], "scores": []} if self.target.ranked else {}
        return Prediction(label=None, probabilities={}, **ranking)

    def records(self, top: int) -> list[Prediction]:
        probabilities, classes = self.probabilities, self.target.classes
        named = map(dict, map(zip, repeat(classes), probabilities.tolist()))
        results = [
            Prediction(label=classes[best], probabilities=row)
            for best, row in zip(self.labels.tolist(), named, strict=True)
        ]
        if self.target.ranked:
            best, scores = self._ranking(probabilities, top)
            ranked = np.array(classes, object)[best].tolist()
            for result, names, row in zip(results, ranked, scores.tolist(), strict=True):
                result.update(categories=names, scores=row)
        for i in self.no_verdict.nonzero()[0].tolist():
            results[i] = self._empty()
        for i, warning in self.warnings.items():
            results[i]["warning"] = warning
        return results

    def _ranked_columns(self, probabilities: Floats, top: int) -> dict[str, pl.Series]:
        best, scores = self._ranking(probabilities, top)
        flat = {"categories": pl.Series(self.target.classes).gather(best.ravel()), "scores": pl.Series(scores.ravel())}
        return {key: column.reshape((-1, best.shape[1])).arr.to_list() for key, column in flat.items()}

    def json_lines(self, top: int, rows: pl.Series) -> bytes:
        """`records` as JSON, each with its row's number. Polars encodes those that have the usual keys."""
        unusual = sorted({*self.no_verdict.nonzero()[0].tolist(), *self.warnings, *range(min(len(rows), _FEW_ROWS))})
        warnings = {i: self.warnings[row] for i, row in enumerate(unusual) if row in self.warnings}
        records = replace(
            self, scores=self.scores[unusual], no_verdict=self.no_verdict[unusual], warnings=warnings
        ).records(top)
        lines = [orjson.dumps({"row": rows[row], **record}) for row, record in zip(unusual, records, strict=True)]
        if len(unusual) < len(rows):
            probabilities, classes = self.probabilities, self.target.classes
            columns = {"row": rows, "label": pl.Series(classes).gather(self.labels)}
            columns["probabilities"] = pl.DataFrame(probabilities, classes, orient="row").to_struct()
            columns |= self._ranked_columns(probabilities, top) if self.target.ranked else {}
            encoded = pl.DataFrame(columns).to_struct().struct.json_encode()
            lines = encoded.scatter(unusual, [line.decode() for line in lines]).cast(pl.Binary).to_list()
        return b"\n".join([*lines, b""])

    def _warning_column(self) -> pl.Series:
        column = pl.repeat(None, len(self.scores), dtype=pl.String, eager=True).alias("warning")
        rows = sorted(self.warnings)
        return column.scatter(rows, [self.warnings[row] for row in rows]) if rows else column

    def frame(self, top: int) -> pl.DataFrame:
        probabilities, classes = self.probabilities, pl.Series(self.target.classes)
        columns: dict[str, Any] = {"label": classes.gather(self.labels)}
        if self.target.ranked:
            columns |= self._ranked_columns(probabilities, top)
        else:
            columns |= {f"probability_{name}": column for name, column in zip(classes, probabilities.T, strict=True)}
        frame = pl.DataFrame(columns)
        if self.no_verdict.any():
            frame = frame.select(pl.when(pl.Series(~self.no_verdict)).then(pl.all()))
        return frame.with_columns(self._warning_column()) if self.warnings or self.always_warns else frame
