"""LightGBM under LambdaRank, a pairwise objective, with its settings chosen by cross-validation."""

from dataclasses import replace
from typing import Any

import numpy as np

from emojigraph.analysis.evaluation import TOP
from emojigraph.analysis.metrics import ranking_scores, top
from emojigraph.encoders.embeddings import Embeddings
from emojigraph.execution.boosting import boosted, grown
from emojigraph.features.correlation import Correlation
from emojigraph.features.distances import Distances
from emojigraph.models.booster import Booster
from emojigraph.models.vote import Vote
from emojigraph.numeric import Floats, Ints
from emojigraph.progress import Progress, log
from emojigraph.training.examples import Examples
from emojigraph.training.fitting import calibrated
from emojigraph.training.splits import folds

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
_AXES = 16


def fit_booster(
    first: Vote, train: Examples, dev: Examples, vectors: Embeddings, trials: int, seed: int
) -> tuple[Booster, bool]:
    """The booster, and whether it beats the first stage by more than a standard error.

    The trees learn from the dev rows alone, so every feature that was fitted on labels is out of fold.
    """
    assert train.inputs.encoded is not None
    axes = np.linalg.eigh(np.cov(train.inputs.encoded.T))[1][:, -_AXES:].astype(np.float32)
    booster = Booster(
        first, *_statistics(first, Distances.unlabelled(train.inputs, vectors, seed), axes, train, vectors)
    )
    features = booster.features(dev.inputs, vectors)
    trees, scores = _grow(features, dev, trials, seed)
    before, after = precisions(dev.targets, features[..., 0]), precisions(dev.targets, scores)
    log.info("Dev MAP: first stage %.3f, with LightGBM %.3f", before.mean(), after.mean())
    helps = bool((after - before).mean() > (after - before).std() / len(dev) ** 0.5)
    return replace(booster, trees=trees, inverse_temperature=calibrated(scores, dev.targets)[1]), helps


def with_first_stage(booster: Booster, first: Vote, examples: Examples, vectors: Embeddings) -> Booster:
    """The same trees, over a first stage that has since learned from more rows."""
    statistics = _statistics(first, booster.distances, booster.axes, examples, vectors)
    return Booster(first, *statistics, booster.trees, booster.inverse_temperature)


def _statistics(
    first: Vote, distances: Distances, axes: Floats, rows: Examples, vectors: Embeddings
) -> tuple[Distances, Correlation, Floats, Floats]:
    assert first.encoder
    distances = distances.with_means(rows.inputs, rows.targets, vectors, first.encoder)
    keywords = Correlation.fit(rows.inputs, rows.targets, vectors)[0]
    return distances, keywords, axes, (rows.targets > 0).mean(0, dtype=np.float32)


def precisions(targets: Floats, scores: Floats) -> Floats:
    return ranking_scores(targets > 0, top(scores, TOP), TOP)[f"map@{TOP}"]


def _grow(features: Floats, examples: Examples, trials: int, seed: int) -> tuple[str, Floats]:
    """Trees fitted to all the rows, and each row's scores from trees that did not learn from it.

    With `trials`, Optuna searches for their settings, starting from the usual ones.
    """
    pairs, seed = folds(examples.groups, examples.targets.argmax(1), _FOLDS, seed), seed % 2**31

    def train(rows: Ints, settings: dict[str, Any], rounds: int) -> str:
        return grown(features[rows], examples.targets[rows] > 0, _FIXED | settings | {"seed": seed}, rounds)

    tried: list[tuple[float, int, dict[str, Any], Floats]] = []
    progress = Progress("Tuning LightGBM", trials)

    def attempt(settings: dict[str, Any]) -> float:
        scores = np.stack([features[..., 0]] * len(_ROUNDS))
        for rows, held in pairs:
            scores[:, held] = boosted(train(rows, settings, _ROUNDS[-1]), features[held], _ROUNDS)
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
    return train(np.arange(len(features)), settings, rounds), scores


def _suggested(trial: Any) -> dict[str, Any]:
    return {
        name: (trial.suggest_int if isinstance(low, int) else trial.suggest_float)(name, low, high, log=True)
        for name, (low, high) in _RANGES.items()
    }
