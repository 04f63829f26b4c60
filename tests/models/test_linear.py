import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from emojigraph.models.predictor import linear_scores
from emojigraph.numeric.dense import softmax
from emojigraph.training.logistic import Problem


def test_the_fit_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    left, right = (
        sparse.random_array(shape, density=0.1, format="csr", dtype=np.float32, rng=random)
        for shape in ((300, 40), (40, 60))
    )
    dense = random.standard_normal((300, 4), np.float32)
    labels = (dense[:, :3] + random.standard_normal((300, 3))).argmax(1)
    weights = Problem([[left, right], [dense]]).fit(np.eye(3, dtype=np.float32)[labels], penalty=2.0)
    ours = softmax(linear_scores([[left, right], [dense]], [weights[:60], weights[60:64]], weights[64]))
    whole = np.hstack([(left @ right).toarray(), dense])
    assert np.abs(ours - LogisticRegression(C=0.5).fit(whole, labels).predict_proba(whole)).mean() < 0.012
