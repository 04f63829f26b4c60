"""LightGBM under LambdaRank, a pairwise objective, with its settings chosen by cross-validation."""

from typing import Any, NamedTuple

import lightgbm
import numpy as np

from emojigraph.arrays import Floats, Ints
from emojigraph.models.evaluation import TOP
from emojigraph.models.fitting import Examples
from emojigraph.models.metrics import ranking_scores, top
from emojigraph.models.splits import folds
from emojigraph.progress import Progress, log

_FIXED = {"objective": "lambdarank", "deterministic": True, "force_col_wise": True, "verbosity": -1, "bagging_freq": 1}
_USUAL = {
    "learning_rate": 0.03,
    "num_leaves": 8,
    "min_data_in_leaf": 40,
    "feature_fraction": 0.4,
    "bagging_fraction": 0.8,
    "lambda_l2": 10.0,
}
_RANGES = {
    "learning_rate": (0.005, 0.2),
    "num_leaves": (3, 64),
    "min_data_in_leaf": (5, 200),
    "feature_fraction": (0.1, 1.0),
    "bagging_fraction": (0.5, 1.0),
    "lambda_l2": (0.01, 100.0),
}
_ROUNDS = (10, 25, 50, 100, 200)
_FOLDS = 4


class Grown(NamedTuple):
    trees: lightgbm.Booster
    settings: dict[str, Any]
    scores: Floats
    """Each row's scores from trees that did not learn from it."""


def boosted(trees: lightgbm.Booster, features: Floats, rounds: int | None = None) -> Floats:
    """The trees correct the first stage, whose score is feature 0. features: (posts, classes, features)."""
    added = trees.predict(features.reshape(-1, features.shape[2]), num_iteration=rounds)
    return features[..., 0] + np.reshape(added, features.shape[:2]).astype(np.float32)


def precisions(targets: Floats, scores: Floats) -> Floats:
    return ranking_scores(targets > 0, top(scores, TOP), TOP)[f"map@{TOP}"]


def grow(features: Floats, examples: Examples, trials: int, seed: int) -> Grown:
    """Trees fitted to all the rows. With `trials`, Optuna searches for their settings, starting from the usual ones."""
    pairs, seed = folds(examples.groups, examples.targets.argmax(1), _FOLDS, seed), seed % 2**31

    def train(rows: Ints, settings: dict[str, Any], rounds: int) -> lightgbm.Booster:
        flat, groups = features[rows].reshape(-1, features.shape[2]), np.full(len(rows), features.shape[1])
        data = lightgbm.Dataset(
            flat, (examples.targets[rows] > 0).ravel().astype(int), group=groups, init_score=flat[:, 0]
        )
        return lightgbm.train(_FIXED | settings | {"seed": seed}, data, rounds)

    tried: list[tuple[float, int, dict[str, Any], Floats]] = []
    progress = Progress("Tuning LightGBM", trials)

    def attempt(settings: dict[str, Any]) -> float:
        scores = np.stack([features[..., 0]] * len(_ROUNDS))
        for rows, held in pairs:
            trees = train(rows, settings, _ROUNDS[-1])
            scores[:, held] = [boosted(trees, features[held], rounds) for rounds in _ROUNDS]
        means = [float(precisions(examples.targets, part).mean()) for part in scores]
        best = int(np.argmax(means))
        tried.append((means[best], _ROUNDS[best], settings, scores[best]))
        progress.at(len(tried))
        return means[best]

    if trials:
        import optuna

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        search = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
        search.enqueue_trial(_USUAL)
        search.optimize(lambda trial: attempt(_suggested(trial)), trials)
        log.info("Tried %d settings of LightGBM", len(tried))
    else:
        attempt(_USUAL)
    _, rounds, settings, scores = max(tried, key=lambda result: result[0])
    return Grown(train(np.arange(len(features)), settings, rounds), settings | {"rounds": rounds}, scores)


def _suggested(trial: Any) -> dict[str, Any]:
    return {
        name: (trial.suggest_int if isinstance(low, int) else trial.suggest_float)(name, low, high, log=True)
        for name, (low, high) in _RANGES.items()
    }
