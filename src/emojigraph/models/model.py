"""A trained model: what users predict with, evaluate and save."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from emojigraph.analysis.evaluation import TOP, Answers, Evaluation
from emojigraph.analysis.groups import Groups
from emojigraph.encoders.embeddings import Embeddings, Meanings, as_embeddings
from emojigraph.encoders.standard import StandardEncoder
from emojigraph.execution.allocation import bulk_allocation
from emojigraph.execution.parallel import mapped
from emojigraph.models import explanation
from emojigraph.models.pacing import paced
from emojigraph.models.predictions import Prediction, Scored, check_top
from emojigraph.models.predictor import Predictor
from emojigraph.models.reader import Batch, Reader
from emojigraph.models.target import Target
from emojigraph.models.vote import Vote
from emojigraph.numeric import Floats, Ints
from emojigraph.progress import log
from emojigraph.storage import folder
from emojigraph.storage.files import PathLike
from emojigraph.storage.state import Saved, State, pack_strings
from emojigraph.tables.picked import picked_note
from emojigraph.tables.reading import Source, as_posts, as_table, is_one_post
from emojigraph.tables.table import Table
from emojigraph.text.lexicon import Lexicon

KIND = "model"
REPORT = "report.html"


@dataclass(frozen=True, eq=False, repr=False)
class Model(Saved):
    target: Target
    reader: Reader
    embeddings: Embeddings
    predictor: Predictor
    calibration: tuple[float, ...] = ()
    """What each class's score gains to give calibrated probabilities. The label goes by the scores as they are."""
    popular_emojis: tuple[str, ...] = ()
    """Those that clearly went with the top band, in the posts of several authors."""
    held_out: Evaluation | None = None
    """The scores on rows that nothing was fitted or chosen on."""
    report: str = ""
    """The HTML report, which `save` writes beside the model."""
    card: dict[str, Any] | None = None
    """A ready model's data, licences, score and limits."""
    settings: dict[str, Any] = field(default_factory=dict)
    """A record of how it was trained. Predicting does not read it."""
    labelled: Ints = field(default_factory=lambda: np.zeros(0, np.uint32))
    """Part of the fingerprint of each post whose label it was given."""

    def __repr__(self) -> str:
        return f"Model({self.target.describe()}; held out: {self.held_out})"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.classes

    @property
    def is_from_ready(self) -> bool:
        """Whether it is a ready model, or a corrected one."""
        return bool(self.reader.languages or self.reader.scripts)

    @property
    def quicker_twin(self) -> str | None:
        return (self.card or {}).get("quicker")

    def with_embeddings(self, embeddings: "Embeddings | PathLike") -> "Model":
        """The model, reading emojis as the community does whose posts `pretrain` made these vectors from."""
        given = as_embeddings(embeddings)
        if not given.meanings:
            log.warning("These vectors hold no emoji with a meaning of its own, so the results are as without them.")
        return self.reading(given.meanings, given.lexicon)

    def reading(self, meanings: Meanings, lexicon: Lexicon) -> "Model":
        predictor, vectors = self.predictor, self.embeddings.with_new_emojis(meanings)
        if isinstance(predictor, Vote) and isinstance(predictor.encoder, StandardEncoder):
            predictor = replace(predictor, encoder=predictor.encoder.reading(meanings))
        return replace(self, embeddings=vectors.reading_with(vectors.lexicon.joined(lexicon)), predictor=predictor)

    def review(self, posts: Source, count: int = 50, seed: int = 0) -> pl.DataFrame:
        """The rows most worth labelling next, with an empty column for their labels. `train` reads them back."""
        from emojigraph.models.review import sheet_for

        return sheet_for(self, as_posts(posts, self.reader.options).reading(self.reader.parts), count, seed)

    def predict(self, posts: Source, top: int = TOP) -> Any:
        """A `Prediction` for one post, or a list of them for several. `top` is the length of a ranking."""
        with nullcontext() if self.predictor.IS_HEAVY else bulk_allocation():
            predictions = [one for batch in self._scored(posts) for one in batch.records(top)]
        return predictions[0] if is_one_post(posts) else predictions

    def _scored(self, posts: Source) -> Iterator[Scored]:
        batches = self.reader.batches(posts)
        if not self.predictor.IS_HEAVY:
            return mapped(self._score, batches)
        batches = list(batches)
        return mapped(self._score, paced(batches, sum(map(len, batches)), self.quicker_twin), threads=False)

    def _score(self, batch: Batch) -> Scored:
        inputs, no_verdict, warnings = self.reader.read(batch, self.embeddings)
        scores = self.predictor.scores(inputs, self.embeddings)
        return Scored(self.target, scores, self.calibration, no_verdict, warnings, always_warns=self.is_from_ready)

    def scored(self, posts: Source) -> Scored:
        return Scored.joined(list(self._scored(posts)))

    def probabilities(self, posts: Source) -> Floats:
        """A row for each post, and a column for each of `classes`. A post with no text has the model's prior."""
        return self.scored(posts).probabilities

    def predict_frame(self, posts: Source, top: int = TOP) -> pl.DataFrame:
        """The predictions as columns: `label`, then `probability_<class>` each, or `categories` and `scores`."""
        return self.scored(posts).frame(top)

    def explain(self, post: Source, label: str | None = None) -> Prediction:
        """One post's prediction, and what each of its words and emojis added to the `score` of its label, or another.

        The score is the label's logit less the mean of the others'. `base` and the `contributions` sum to it.
        """
        return explanation.explain(self, as_posts(post, self.reader.options).reading(self.reader.parts), label)

    def _labelled(self, posts: Source, target: str | None) -> tuple[Table, pl.Series, list[str]]:
        table = as_table(posts, self.reader.options).reading(self.reader.parts)
        if unread := self.reader.unreadable(table):
            table = table.take(np.setdiff1d(np.arange(len(table)), list(unread)))
        values, rows, notes = self.target.values_in(table, self.embeddings.lexicon, target)
        if unread:
            notes.append(f"Left out {len(unread):,} row(s) with an unreadable value: {next(iter(unread.values()))}")
        return table.take(rows), values, notes

    def evaluate(self, posts: Source, target: str | None = None, top: int = TOP) -> Evaluation:
        """Scores, with intervals, on posts that have the target's column.

        `target` names that column, if it was renamed. A ranking is scored on its first `top` categories.
        """
        check_top(top)
        table, values, notes = self._labelled(posts, target)
        truth, classes = self.target.truth(values)
        if unknown := classes[len(self.classes) :]:
            notes.append(f"The model never saw these labels, so they count as mistakes: {', '.join(unknown[:10])}.")
        inputs = self.reader.inputs(table, self.embeddings.lexicon)
        if seen := int(self.embeddings.have_seen(inputs.terms).sum()):
            notes.append(f"The model has seen at least {seen:,} of these posts. If labelled, they flatter its score.")
        notes += picked_note(table, target or self.target.column)
        answers = Answers(truth, classes, Groups.of(inputs.own_terms(), table.authors), self.target.ranked, top)
        return answers.evaluate(self.scored(table).scores, self.target.shares, notes)

    def mistakes(self, posts: Source, target: str | None = None) -> pl.DataFrame:
        """The rows that the model gets wrong, the most confident first."""
        table, values, _ = self._labelled(posts, target)
        truth, classes = self.target.truth(values)
        scored, names, rows = self.scored(table), pl.Series(classes), np.arange(len(truth))
        columns = {
            **table.original.select(pl.col("^source_file$")).to_dict(),
            "row": table.rows,
            "text": table.texts,
            "true": values if self.target.ranked else names.gather(truth.argmax(1)),
            "predicted": names.gather(scored.labels),
            "probability": scored.probabilities[rows, scored.labels],
        }
        return (
            pl.DataFrame(columns)
            .filter(~truth[rows, scored.labels])
            .sort("probability", descending=True, maintain_order=True)
        )

    def state(self) -> State:
        state = super().state()
        state.arrays["report"] = pack_strings([state.settings.pop("report")])  # the manifest stays short enough to read
        return state

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the model, and its report, to a folder that is new, empty, or holds an earlier model."""
        folder.save(path, KIND, self.state(), {REPORT: self.report} if self.report else {}, overwrite)
