"""The Weibo humour paper's system: mean word2vec vectors of segmented posts, under six classifiers."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from emojigraph.encoders.word_vectors import WordVectors
from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.dense import unit
from emojigraph.text.lexicon import Lexicon
from emojigraph.text.normalising import terms_of
from emojigraph.text.terms import Terms
from emojigraph.text.tokenizer import tokenizer_for
from emojigraph.training.dataset import Dataset

CLASSIFIERS: dict[str, Callable[[int], Any]] = {
    "k-NN": lambda seed: KNeighborsClassifier(),
    "decision tree": lambda seed: DecisionTreeClassifier(class_weight="balanced", random_state=seed),
    "random forest": lambda seed: RandomForestClassifier(
        min_samples_leaf=5, class_weight="balanced", n_jobs=-1, random_state=seed
    ),
    "logistic regression": lambda seed: LogisticRegression(class_weight="balanced", max_iter=1000),
    "naive Bayes": lambda seed: GaussianNB(),
    "SVM": lambda seed: SVC(class_weight="balanced"),
}


def _segmented(texts: pl.Series, lexicon: Lexicon) -> Terms:
    """With the emoticon lexicon, each emoji is read as words. Without it, none is seen, nor the word in a code."""
    if "emoticons" in lexicon.built_in:
        return terms_of([post.render("translate") for post in tokenizer_for(lexicon)(texts)], lexicon)
    return terms_of(texts, replace(lexicon, built_in=("emoticons", *lexicon.built_in))).without_emojis


def post_vectors(data: Dataset, lexicons: tuple[str, ...], seed: int) -> Floats:
    """A vector for each labelled post. The user's own entries count as slang or as emoticons."""
    own = (entry for entry in data.for_graph.lexicon.own if entry.is_emoji or "slang" in lexicons)
    lexicon = replace(data.for_graph.lexicon, own=tuple(own), built_in=lexicons)
    terms = _segmented(data.texts[: len(data.values)], lexicon)
    words = WordVectors.train(_segmented(data.texts[data.graph_rows], lexicon), seed)
    return unit(terms.counts @ words.of(terms))


def classify(name: str, train: Floats, labels: Ints, held: Floats, seed: int) -> Ints:
    if len(set(labels.tolist())) == 1:
        return np.full(len(held), labels[0])
    scaler = StandardScaler().fit(train)
    return CLASSIFIERS[name](seed).fit(scaler.transform(train), labels).predict(scaler.transform(held))
