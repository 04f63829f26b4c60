"""A trained model: what users predict with, evaluate and save."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from emojigraph.arrays import Floats, bulk_allocation
from emojigraph.errors import InputError
from emojigraph.features.block import Inputs
from emojigraph.features.columns import unreadable
from emojigraph.models.evaluation import TOP, Answers, Evaluation
from emojigraph.models.explanation import contributions, variations
from emojigraph.models.predictions import Prediction, Scored, check_top
from emojigraph.models.predictor import Predictor, Scorer
from emojigraph.models.ready import Ready
from emojigraph.models.splits import Groups
from emojigraph.models.suggestions import emojis_to_add, suiting
from emojigraph.models.targets import Target
from emojigraph.models.vocabulary import Vocabulary
from emojigraph.parallel import mapped
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.storage import folder
from emojigraph.storage.files import PathLike
from emojigraph.storage.folder import State, pack_strings
from emojigraph.tables.inputs import Source, as_posts, as_table, is_one_post
from emojigraph.tables.names import TEXT_ROLES
from emojigraph.tables.roles import ReadOptions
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
    calibration: tuple[float, ...] = ()
    """What each class's score gains to give calibrated probabilities. The label goes by the scores as they are."""
    vocabulary: Vocabulary | None = None

    def __repr__(self) -> str:
        return f"Model({self.target.describe()}; held out: {self.held_out})"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.classes

    @cached_property
    def reading(self) -> ReadOptions:
        """The columns that were named in training are read again wherever a table has them."""
        return ReadOptions(self.settings["roles"], timezone=self.settings["timezone"]).for_other_files()

    @property
    def parts(self) -> list[str]:
        """The parts of a post that it reads. A ready model learned from whole posts, and so takes a title as text."""
        titles = self.card or self.settings.get("titles", True)
        return ["text", *["title"] * bool(titles), *["reply"] * self.settings["replies"]]

    @property
    def is_linear(self) -> bool:
        """Whether it predicts with numpy alone, as fast and ready models do."""
        return isinstance(self.predictor, Predictor | Ready)

    def check_fields(self, names: Iterable[str]) -> None:
        """Refuse a field, typed in beside a post's text, that is neither a part of a post nor one of the columns."""
        read = [*self.parts, *self.settings["columns"]]
        if unread := [name for name in names if name not in (*read, "title", "reply") or name == "text"]:
            raise InputError(
                f'The model does not read "{unread[0][:100]}" beside the text. It reads: {", ".join(read)}.'
            )

    def _inputs(self, table: Table) -> Inputs:
        table, names = table.reading(self.parts), self.settings["columns"]
        table = self.predictor.as_learned(table) if isinstance(self.predictor, Ready) else table
        inputs = Inputs.of([table], self.embeddings.lexicon, self.settings["replies"])
        return replace(inputs, columns=table.select(names)) if names else inputs

    def _unreadable(self, table: Table) -> dict[int, str]:
        """The rows with a `--with` value that cannot be read. In a file, one bad cell need not stop all the others."""
        found = {}
        for name, kind in self.settings["column_kinds"].items():
            if not table.has(name):
                raise InputError(f'The model was trained --with "{name}", and the posts have no such column. Add it.')
            cells, example = table.cells(name), "2024-03-14 20:00" if kind == "time" else "1200"
            for i in unreadable(cells, kind).nonzero()[0].tolist():
                found[i] = f'"{name}" is "{str(cells[i])[:40]}", which is no clear {kind}. Write it like {example}.'
                if not table.is_file:
                    raise InputError(f"Post {table.rows[i]}: {found[i]}" if len(table) > 1 else found[i])
        return found

    def _score(self, table: Table) -> Scored:
        unread, whole, predictor = self._unreadable(table), self._inputs(table), self.predictor
        no_verdict, inputs = whole.terms.is_blank, self.target.visible(whole)
        if isinstance(predictor, Ready):
            scores, outside = predictor.flagged_scores(inputs, self.embeddings)
            warning = predictor.warning
        else:
            scores, warning = predictor.scores(inputs, self.embeddings), Vocabulary.warning
            outside = self.vocabulary.outside(inputs.terms, self.embeddings) if self.vocabulary else np.zeros(0, bool)
        no_verdict[list(unread)] = True
        warnings = dict.fromkeys(outside.nonzero()[0].tolist(), warning) | unread
        return Scored(self.target, scores, self.calibration, no_verdict, warnings, isinstance(predictor, Ready))

    def _batches(self, posts: Source) -> Iterator[Scored]:
        return mapped(self._score, as_posts(posts, self.reading).batches(), threads=self.is_linear)

    def scored(self, posts: Source) -> Scored:
        return Scored.joined(list(self._batches(posts)))

    def probabilities(self, posts: Source) -> Floats:
        """A row for each post, and a column for each of `classes`. A post with no text has the model's prior."""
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
        table = as_posts(post, self.reading).reading(self.parts)
        if len(table) != 1:
            raise InputError(f"explain takes one post, not {len(table):,}.")
        result, lexicon = self.predict(table)[0], self.embeddings.lexicon
        if result.label is None:
            nothing = {"explained": None, "score": 0.0, "base": 0.0, "contributions": [], "without_emojis": result}
            return Prediction(result | nothing | ({"emojis_to_add": []} if self.target.task == "popularity" else {}))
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
            result["emojis_to_add"] = [] if "warning" in result else self._emojis_to_add(table)
        return result

    def _emojis_to_add(self, draft: Table) -> list[dict[str, Any]]:
        from emojigraph.models.loading import shipped_model

        clear = [emoji for emoji in self.settings.get("clear_emojis", ()) if emoji in self.emojis]
        suited = clear and suiting(draft.texts[0], clear, self.embeddings.lexicon, shipped_model)
        return emojis_to_add(draft, suited, self.probabilities, self.classes)

    def _labelled(self, posts: Source, target: str | None) -> tuple[Table, pl.Series, list[str]]:
        table = as_table(posts, self.reading).reading(self.parts)
        unread = self._unreadable(table)
        table = table.take(np.setdiff1d(np.arange(len(table)), list(unread))) if unread else table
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
        inputs = self.target.visible(self._inputs(table))
        if seen := int(self.embeddings.have_seen(inputs.terms).sum()):
            notes.append(
                f"The model has seen at least {seen:,} of these posts. Any that it saw with a label flatter its score."
            )
        groups = Groups.of(inputs, table.authors)
        answers = Answers(truth, classes, groups, self.target.ranked, top)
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
        wrong = ~truth[rows, scored.labels]
        return pl.DataFrame(columns).filter(wrong).sort("probability", descending=True, maintain_order=True)

    def state(self) -> State:
        """All but the vectors."""
        settings: dict[str, Any] = {
            "target": asdict(self.target),
            "settings": self.settings,
            "emojis": self.emojis,
            "card": self.card,
            "calibration": self.calibration,
        }
        settings["held_out"] = self.held_out and self.held_out.to_dict()
        state = State(settings, {"report": pack_strings([self.report])}).with_part("predictor", self.predictor.state())
        return state.with_part("vocabulary", self.vocabulary.state()) if self.vocabulary else state

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the model, and its report, to a folder that is new, empty, or holds an earlier model."""
        state = self.state().with_part("embeddings", self.embeddings.state())
        folder.save(path, KIND, state, {REPORT: self.report} if self.report else {}, overwrite)
