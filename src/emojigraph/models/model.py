"""A trained model: what users predict with, evaluate and save."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from emojigraph.arrays import Floats, bulk_allocation
from emojigraph.errors import InputError
from emojigraph.features.block import Inputs
from emojigraph.models.evaluation import TOP, Answers, Evaluation
from emojigraph.models.explanation import contributions, emojis_to_add, variations
from emojigraph.models.predictions import Prediction, Scored, check_top
from emojigraph.models.predictor import Predictor, Scorer
from emojigraph.models.ready import Ready
from emojigraph.models.splits import Groups
from emojigraph.models.targets import Target
from emojigraph.parallel import mapped
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.storage import folder
from emojigraph.storage.files import PathLike
from emojigraph.storage.folder import State, pack_strings
from emojigraph.tables.roles import TEXT_ROLES, IfPresent
from emojigraph.tables.sources import Source, as_posts, as_table, is_one_post
from emojigraph.tables.table import Table
from emojigraph.text.tokenizer import tokenizer_for

KIND = "model"
REPORT = "report.html"

_EXPLAINED = 4_000_000  # characters that one explanation may score; a transformer gets far fewer


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    target: Target
    embeddings: Embeddings
    predictor: Scorer
    settings: dict[str, Any]
    held_out: Evaluation | None = None
    """The scores on rows that nothing was fitted or chosen on."""
    report: str = ""
    """The HTML report, which `save` writes beside the model."""
    emojis: tuple[str, ...] = ()
    """The emojis that enough of the training posts, by enough authors, had for the model to speak of them."""
    card: dict[str, Any] | None = None
    """A ready model's data, licences, score and limits."""

    def __repr__(self) -> str:
        return f"Model({self.target.describe()}; held out: {self.held_out})"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.classes

    @property
    def text_column(self) -> str | None:
        """The column that was named in training, which is read again wherever a table has it."""
        return self.settings["text"] and IfPresent(self.settings["text"])

    @property
    def is_linear(self) -> bool:
        """Whether it predicts with numpy alone, as fast and ready models do."""
        return isinstance(self.predictor, Predictor | Ready)

    def check_fields(self, names: Iterable[str]) -> None:
        """Refuse a part of a post, typed in beside its text, that the model would pass over."""
        read = ["title", "reply", *self.settings["columns"]]
        if unread := [name for name in names if name not in read]:
            raise InputError(
                f'The model does not read "{unread[0][:100]}". Beside the text, it reads: {", ".join(read)}.'
            )

    def _inputs(self, table: Table) -> Inputs:
        names = self.settings["columns"]
        if missing := [name for name in names if not table.has(name)]:
            raise InputError(f'The model was trained --with "{missing[0]}", and the posts have no such column. Add it.')
        table = self.predictor.as_learned(table) if isinstance(self.predictor, Ready) else table
        inputs = Inputs.of([table], self.embeddings.lexicon, self.settings["replies"])
        return self.target.visible(replace(inputs, columns=table.select(names)) if names else inputs)

    def _score(self, table: Table) -> Scored:
        inputs, predictor = self._inputs(table), self.predictor
        if isinstance(predictor, Ready):
            return Scored(self.target, *predictor.flagged_scores(inputs, self.embeddings), predictor.warning)
        return Scored(self.target, predictor.scores(inputs, self.embeddings), np.zeros(len(table), bool))

    def _batches(self, posts: Source) -> Iterator[Scored]:
        return mapped(self._score, as_posts(posts, self.text_column).batches(), threads=self.is_linear)

    def scored(self, posts: Source) -> Scored:
        return Scored.joined(list(self._batches(posts)))

    def probabilities(self, posts: Source) -> Floats:
        """A row for each post, and a column for each of `classes`."""
        return self.scored(posts).probabilities

    def predict(self, posts: Source, top: int = TOP) -> Any:
        """A `Prediction` for one post, or a list of them for several. `top` is the length of a ranking."""
        with bulk_allocation() if self.is_linear else nullcontext():
            predictions = [one for batch in self._batches(posts) for one in batch.records(top)]
        return predictions[0] if is_one_post(posts) else predictions

    def predict_frame(self, posts: Source, top: int = TOP) -> pl.DataFrame:
        """The predictions as columns: `label`, then `probability_<class>` each, or `categories` and `scores`."""
        return self.scored(posts).frame(top)

    def explain(self, post: Source, label: str | None = None) -> Prediction:
        """One post's prediction, and what each of its words and emojis added to the `score` of its label, or another.

        The score is the label's logit less the mean of the others'. `base` and the `contributions` sum to it.
        """
        table = as_posts(post, self.text_column)
        if len(table) != 1:
            raise InputError(f"explain takes one post, not {len(table):,}.")
        result, lexicon = self.predict(table)[0], self.embeddings.lexicon
        if (label := result.label if label is None else label) not in self.classes:
            raise InputError(f'The model has no class "{label}". Choose from: {", ".join(self.classes[:50])}.')
        own = np.array(self.classes) == label
        contrast = np.where(own, 1, -1 / (len(own) - 1))
        budget = _EXPLAINED if self.is_linear else _EXPLAINED // 200
        base, parts = contributions(table, lexicon, lambda posts: self.scored(posts).logits @ contrast, budget)
        plain = {
            role: [tokenizer_for(lexicon)(table.parsed[role])[0].render("remove")]
            for role in TEXT_ROLES
            if role in table.roles
        }
        result.update(
            explained=label, score=float(self.scored(table).logits[0] @ contrast), base=base, contributions=parts
        )
        result["without_emojis"] = self.predict(variations(table, plain))[0]
        if self.target.task == "popularity":
            result["emojis_to_add"] = emojis_to_add(
                table, list(self.emojis), self.probabilities, self.classes, self.settings.get("clear_emojis", ())
            )
        return result

    def _labelled(self, posts: Source, target: str | None) -> tuple[Table, pl.Series, list[str]]:
        table = as_table(posts, self.text_column)
        values, rows, notes = self.target.values_in(table, self.embeddings.lexicon, target)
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
        inputs = self._inputs(table)
        if seen := int(self.embeddings.have_seen(inputs.terms).sum()):
            notes.append(
                f"The model has seen at least {seen:,} of these posts. Any that it saw with a label flatter its score."
            )
        groups = Groups.of(inputs.terms.fingerprints(), table.authors)
        answers = Answers(truth, classes, groups, self.target.ranked, top)
        return answers.evaluate(self.scored(table).logits, self.target.shares, notes)

    def mistakes(self, posts: Source, target: str | None = None) -> pl.DataFrame:
        """The rows that the model gets wrong, the most confident first."""
        table, values, _ = self._labelled(posts, target)
        truth, classes = self.target.truth(values)
        probabilities, names = self.probabilities(table), pl.Series(classes)
        columns = {
            "row": table.rows,
            "text": table.texts,
            "true": values if self.target.ranked else names.gather(truth.argmax(1)),
            "predicted": names.gather(probabilities.argmax(1)),
            "probability": probabilities.max(1),
        }
        wrong = ~truth[np.arange(len(truth)), probabilities.argmax(1)]
        return pl.DataFrame(columns).filter(wrong).sort("probability", descending=True, maintain_order=True)

    def state(self) -> State:
        """All but the vectors."""
        settings: dict[str, Any] = {
            "target": asdict(self.target),
            "settings": self.settings,
            "emojis": self.emojis,
            "card": self.card,
        }
        settings["held_out"] = self.held_out and self.held_out.to_dict()
        return State(settings, {"report": pack_strings([self.report])}).with_part("predictor", self.predictor.state())

    def save(self, path: PathLike) -> None:
        """Write the model, and its report, to a folder that is new, empty, or holds an earlier model."""
        state = self.state().with_part("embeddings", self.embeddings.state())
        folder.save(path, KIND, state, {REPORT: self.report} if self.report else {})
