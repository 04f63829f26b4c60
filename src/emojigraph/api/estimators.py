"""scikit-learn estimators: they take a list or a column of posts, and fit in `Pipeline`, `clone` and the like."""

from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from emojigraph.analysis.groups import Groups
from emojigraph.encoders.community import meanings_in
from emojigraph.encoders.embeddings import Embeddings, as_embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.standard import shipped_encoder
from emojigraph.errors import InputError
from emojigraph.features.blocks import DEFAULT_BLOCKS
from emojigraph.models.model import Model
from emojigraph.models.predictions import Scored
from emojigraph.models.reader import Reader
from emojigraph.models.target import Target
from emojigraph.numeric import Floats
from emojigraph.pretraining.recipes import Recipe, recipe_named
from emojigraph.pretraining.run import pretrain
from emojigraph.storage.files import PathLike
from emojigraph.tables.lexicon_file import LexiconSource, as_lexicon
from emojigraph.tables.reading import Source, as_posts
from emojigraph.tables.table import Table
from emojigraph.text.normalising import terms_of
from emojigraph.text.terms import Terms
from emojigraph.training.examples import Examples
from emojigraph.training.learner import LinearLearner
from emojigraph.training.standard import StandardLearner


def _posts(X: Source) -> Table:
    """`ColumnTransformer` hands over one column as a two-dimensional array."""
    return as_posts(X[:, 0] if isinstance(X, np.ndarray) and X.shape[1:] == (1,) else X)


class _OnVectors(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        embeddings: Embeddings | PathLike | None = None,
        recipe: str | Recipe = "default",
        lexicon: LexiconSource = None,
        random_state: int = 0,
        device: str | None = None,
    ) -> None:
        """`embeddings` are used as they are. With none, `fit` pre-trains on its posts."""
        self.embeddings = embeddings
        self.recipe = recipe
        self.lexicon = lexicon
        self.random_state = random_state
        self.device = device

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _fit_vectors(self, table: Table) -> Terms:
        given = None if self.embeddings is None else as_embeddings(self.embeddings)
        terms = terms_of(table.texts, as_lexicon(self.lexicon, given.lexicon if given else None))
        vectors = given or pretrain(terms, recipe_named(self.recipe, seed=self.random_state), self.device)
        self.embeddings_ = vectors.reading_with(terms.lexicon)
        return terms


class PostVectorizer(TransformerMixin, _OnVectors):  # type: ignore[misc]
    """A vector for each post: its text vector, then the sum of its emoji vectors."""

    def fit(self, X: Source, y: Any = None) -> Self:
        self._fit_vectors(_posts(X))
        return self

    def transform(self, X: Source) -> Floats:
        check_is_fitted(self)
        return self.embeddings_.embed(_posts(X))

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        widths = {"text": self.embeddings_.text.width, "emoji": self.embeddings_.width}
        return np.array([f"{part}_{i}" for part, width in widths.items() for i in range(width)], object)


class PostClassifier(ClassifierMixin, _OnVectors):  # type: ignore[misc]
    """The model that `train` makes, fitted on every row, with no score or report of its own."""

    def __init__(
        self,
        embeddings: Embeddings | PathLike | None = None,
        recipe: str | Recipe = "default",
        lexicon: LexiconSource = None,
        random_state: int = 0,
        device: str | None = None,
        preset: str = "standard",
    ) -> None:
        super().__init__(embeddings, recipe, lexicon, random_state, device)
        self.preset = preset

    def fit(self, X: Source, y: Any) -> Self:
        table, y = _posts(X), column_or_1d(y)
        check_consistent_length(table.rows, y)
        if y.dtype == object and len(set(map(type, y))) > 1:
            raise InputError("y has missing or mixed labels. Drop those rows first.")
        check_classification_targets(y)
        if self.preset not in ("fast", "standard"):
            raise InputError(f'preset must be "fast" or "standard", not "{self.preset}". train has the others.')
        self.classes_, labels = np.unique(y, return_inverse=True)
        terms = self._fit_vectors(table)
        target = Target("label", "y", None, tuple(map(str, range(len(self.classes_)))))
        examples = Examples.of(
            Inputs(terms, table.texts), target, pl.Series(labels).cast(pl.String), Groups.of(terms, table.authors)
        )
        linear = LinearLearner(self.embeddings_, DEFAULT_BLOCKS, self.random_state)
        if self.preset == "fast":
            fitted = linear.fit(examples)
        else:
            meanings = meanings_in(terms) if self.embeddings is None else self.embeddings_.meanings
            fitted = StandardLearner(linear, shipped_encoder().reading(meanings)).fit(examples)
        self.model_ = Model(target, Reader(table.parts), self.embeddings_, *fitted)
        return self

    def _scored(self, X: Source) -> Scored:
        check_is_fitted(self)
        return self.model_.scored(_posts(X))

    def predict_proba(self, X: Source) -> Floats:
        return self._scored(X).probabilities

    def predict(self, X: Source) -> Any:
        """As under `TunedThresholdClassifierCV`, a rare class may win with less than the highest probability."""
        best = self._scored(X).labels
        return self.classes_[best]
