import pickle

import numpy as np
import pandas as pd
import pytest
from samples import QUICK, SAMPLE
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import emojigraph as eg

POSTS = pd.read_csv(SAMPLE)


def test_the_classifier_cross_validates_in_a_pipeline():
    pipeline = make_pipeline(eg.PostClassifier(embeddings="base"))
    assert cross_val_score(pipeline, list(POSTS.text), POSTS.sentiment, cv=2, error_score="raise").min() > 0.8


def test_the_classifier_clones_pickles_and_keeps_the_labels_type():
    labels = (POSTS.sentiment == "positive").astype(int)
    fitted = eg.PostClassifier(recipe=QUICK, random_state=3).fit(POSTS.text, labels)
    assert fitted.predict(["love it 😍", "awful 😡"]).tolist() == [1, 0]
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(fitted)).predict_proba(["hi"]), fitted.predict_proba(["hi"])
    )
    assert clone(fitted).get_params() == fitted.get_params()
    with pytest.raises(NotFittedError):
        clone(fitted).predict(["hi"])


@pytest.mark.parametrize("columns", ["text", ["text"]])
def test_post_vectors_feed_another_model(columns):
    pipeline = make_pipeline(make_column_transformer((eg.PostVectorizer("base"), columns)), LogisticRegression(C=10))
    assert cross_val_score(pipeline, POSTS, POSTS.sentiment, cv=2, error_score="raise").min() > 0.8
    assert len(pipeline.fit(POSTS, POSTS.sentiment)[0].get_feature_names_out()) == 2 * eg.load("base").width
