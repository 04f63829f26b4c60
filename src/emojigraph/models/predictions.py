"""A model's scores for some posts, in each form that users get them."""

import json
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import repeat
from typing import Any

import numpy as np
import polars as pl

from emojigraph.arrays import Flags, Floats, Ints
from emojigraph.errors import InputError
from emojigraph.models import metrics
from emojigraph.models.predictor import softmax
from emojigraph.models.targets import Target

_encode = json.JSONEncoder(ensure_ascii=False).encode
_FEW_ROWS = 100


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
        return softmax(self.logits)

    @property
    def labels(self) -> Ints:
        return self.scores.argmax(1)

    def _ranking(self, probabilities: Floats, top: int) -> tuple[Any, Floats]:
        check_top(top)
        best = metrics.top(probabilities, top)
        return best, np.take_along_axis(probabilities, best, 1)

    def _empty(self) -> Prediction:
        return Prediction(
            label=None, probabilities={}, **({"categories": [], "scores": []} if self.target.ranked else {})
        )

    def records(self, top: int) -> list[Prediction]:
        probabilities, classes = self.probabilities, self.target.classes
        named = map(dict, map(zip, repeat(classes), probabilities.tolist()))
        results = [
            Prediction(label=classes[best], probabilities=row)
            for best, row in zip(self.labels.tolist(), named, strict=True)
        ]
        if self.target.ranked:
            best, scores = self._ranking(probabilities, top)
            for result, names, row in zip(
                results, np.array(classes, object)[best].tolist(), scores.tolist(), strict=True
            ):
                result.update(categories=names, scores=row)
        for i in self.no_verdict.nonzero()[0].tolist():
            results[i] = self._empty()
        for i, warning in self.warnings.items():
            results[i]["warning"] = warning
        return results

    def _ranked_columns(self, probabilities: Floats, top: int, names: pl.Series) -> dict[str, pl.Series]:
        best, scores = self._ranking(probabilities, top)
        flat = {"categories": names.gather(best.ravel()), "scores": pl.Series(scores.ravel())}
        return {key: column.reshape((-1, best.shape[1])).arr.to_list() for key, column in flat.items()}

    def _warning_column(self) -> pl.Series:
        column = pl.repeat(None, len(self.scores), dtype=pl.String, eager=True).alias("warning")
        rows = sorted(self.warnings)
        return column.scatter(rows, [self.warnings[row] for row in rows]) if rows else column

    def frame(self, top: int) -> pl.DataFrame:
        probabilities, classes = self.probabilities, pl.Series(self.target.classes)
        columns: dict[str, Any] = {"label": classes.gather(self.labels)}
        if self.target.ranked:
            columns |= self._ranked_columns(probabilities, top, classes)
        else:
            columns |= {f"probability_{name}": column for name, column in zip(classes, probabilities.T, strict=True)}
        frame = pl.DataFrame(columns)
        if self.no_verdict.any():
            frame = frame.select(pl.when(pl.Series(~self.no_verdict)).then(pl.all()))
        return frame.with_columns(self._warning_column()) if self.warnings or self.always_warns else frame

    def json_lines(self, top: int, rows: pl.Series) -> bytes:
        """`records` as JSON, each with its row's number. Each class is encoded once, and polars writes the rest."""
        if len(rows) < _FEW_ROWS:  # waking polars' writer would take a tenth of a cold start's memory
            numbered = ({"row": row} | result for row, result in zip(rows, self.records(top), strict=True))
            return "".join(f"{_encode(result)}\n" for result in numbered).encode()
        probabilities, names = self.probabilities, pl.Series(map(_encode, self.target.classes))
        parts: list[str | pl.Series] = ['"label": ', names.gather(self.labels)]
        for i, (name, column) in enumerate(zip(names, probabilities.T, strict=True)):
            parts += [f", {name}: " if i else f', "probabilities": {{{name}: ', pl.Series(column)]
        parts.append("}")
        for key, lists in self._ranked_columns(probabilities, top, names).items() if self.target.ranked else ():
            parts += [f', "{key}": [', lists.cast(pl.List(pl.String)).list.join(", "), "]"]
        verdicts = pl.when(pl.Series(self.no_verdict)).then(pl.lit(_encode(self._empty())[1:-1]))
        warnings = self._warning_column().replace({w: f', "warning": {_encode(w)}' for w in {*self.warnings.values()}})
        line = [pl.lit('{"row": '), pl.lit(rows), pl.lit(", "), verdicts.otherwise(pl.concat_str(map(pl.lit, parts)))]
        lines = pl.select(pl.concat_str(*line, pl.lit(warnings), pl.lit("}"), ignore_nulls=True))
        lines.write_csv(buffer := BytesIO(), include_header=False, quote_style="never")
        return buffer.getvalue()
