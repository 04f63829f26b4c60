"""A trained model: what users predict with, evaluate and save."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from emojigraph.arrays import Floats
from emojigraph.features.block import Inputs
from emojigraph.models.metrics import Evaluation, evaluation
from emojigraph.models.predictor import Predictor, softmax
from emojigraph.models.splits import Groups
from emojigraph.models.targets import Target, target_values
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.storage import folder
from emojigraph.storage.files import PathLike
from emojigraph.storage.folder import State, pack_strings, unpack_strings
from emojigraph.tables.table import Source, Table, as_posts, as_table, is_one_post
from emojigraph.text.terms import terms_of

KIND = "model"
REPORT = "report.html"

_BATCH = 50_000


class Prediction(dict[str, Any]):
    """One post's result. Its keys are attributes too: `label`, and `probabilities` by class."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    target: Target
    embeddings: Embeddings
    predictor: Predictor
    settings: dict[str, Any]
    held_out: Evaluation | None = None
    """The scores on rows that nothing was fitted or chosen on."""
    report: str = ""
    """The HTML report, which `save` writes beside the model."""

    def __repr__(self) -> str:
        return f"Model({self.target.describe()}; held out: {self.held_out})"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.classes

    def _inputs(self, table: Table) -> Inputs:
        return Inputs(terms_of(table.texts, self.embeddings.lexicon))

    def _batches(self, table: Table) -> Iterator[Inputs]:
        if len(table) <= _BATCH:
            yield self._inputs(table)
        else:
            yield from (
                self._inputs(table.take(slice(start, start + _BATCH))) for start in range(0, len(table), _BATCH)
            )

    def probabilities(self, posts: Source) -> Floats:
        """A row for each post, and a column for each of `classes`."""
        return np.vstack(
            [softmax(self.predictor.scores(batch, self.embeddings)) for batch in self._batches(as_posts(posts))]
        )

    def predict(self, posts: Source) -> Any:
        """A `Prediction` for one post, or a list of them for several."""
        probabilities, classes = self.probabilities(posts), self.classes
        predictions = [
            Prediction(label=classes[best], probabilities=dict(zip(classes, row, strict=True)))
            for best, row in zip(probabilities.argmax(1).tolist(), probabilities.tolist(), strict=True)
        ]
        return predictions[0] if is_one_post(posts) else predictions

    def predict_frame(self, posts: Source) -> pl.DataFrame:
        """The predictions as columns: `label`, and `probability_<class>` for each class."""
        probabilities = self.probabilities(posts)
        columns = {f"probability_{name}": probabilities[:, i] for i, name in enumerate(self.classes)}
        return pl.DataFrame({"label": pl.Series(self.classes).gather(probabilities.argmax(1))} | columns)

    def _labelled(self, posts: Source, target: str | None) -> tuple[Table, pl.Series, list[str]]:
        table = as_table(posts)
        values, rows, notes = target_values(table, target or self.target.name_in(table), self.target.task)
        return table.take(rows), values, notes

    def evaluate(self, posts: Source, target: str | None = None) -> Evaluation:
        """Scores, with intervals, on posts that have the target's column."""
        table, values, notes = self._labelled(posts, target)
        truth, classes = self.target.truth(values)
        if unknown := classes[len(self.classes) :]:
            notes.append(
                f"The model never saw these labels, so their rows count as mistakes: {', '.join(unknown[:10])}."
            )
        inputs = self._inputs(table)
        groups = Groups.of(inputs.terms.fingerprints(), table.parsed.get_column("author", default=None))
        return evaluation(truth, self.predictor.scores(inputs, self.embeddings), classes, groups, notes)

    def mistakes(self, posts: Source, target: str | None = None) -> pl.DataFrame:
        """The rows that the model gets wrong, the most confident first."""
        table, values, _ = self._labelled(posts, target)
        truth, classes = self.target.truth(values)
        probabilities, names = self.probabilities(table), pl.Series(classes)
        columns = {
            "row": table.rows,
            "text": table.texts,
            "true": names.gather(truth.argmax(1)),
            "predicted": names.gather(probabilities.argmax(1)),
            "probability": probabilities.max(1),
        }
        wrong = ~truth[np.arange(len(truth)), probabilities.argmax(1)]
        return pl.DataFrame(columns).filter(wrong).sort("probability", descending=True, maintain_order=True)

    def save(self, path: PathLike) -> None:
        """Write the model, and its report, to a folder that is new, empty, or holds an earlier model."""
        held_out = self.held_out and self.held_out.to_dict()
        state = State(
            {"target": asdict(self.target), "settings": self.settings, "held_out": held_out},
            {"report": pack_strings([self.report])},
        )
        state = state.with_part("predictor", self.predictor.state()).with_part("embeddings", self.embeddings.state())
        folder.save(path, KIND, state, {REPORT: self.report} if self.report else {})


def load(path: PathLike) -> Model | Embeddings:
    """A saved model or saved vectors, from a folder or by the name of something that ships."""
    state = folder.load(path)
    saved = state.settings
    if saved["kind"] != KIND:
        return Embeddings.restore(state)
    return Model(
        Target.restore(saved["target"]),
        Embeddings.restore(state.part("embeddings")),
        Predictor.restore(state.part("predictor")),
        saved["settings"],
        saved["held_out"] and Evaluation.restore(saved["held_out"]),
        unpack_strings(state.arrays["report"])[0],
    )
