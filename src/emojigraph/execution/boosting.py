"""LightGBM, in a process of its own. On macOS its OpenMP and torch's crash a process that has both (LightGBM#6595).

Trees travel in LightGBM's text format.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from emojigraph.errors import InputError, require
from emojigraph.numeric import Flags, Floats


def check() -> None:
    """Stop with a hint unless LightGBM loads."""
    require("boosting")
    _apart(_load)


def grown(features: Floats, is_true: Flags, settings: dict[str, Any], rounds: int) -> str:
    """Trees that correct feature 0. features: (posts, classes, features); is_true: (posts, classes)."""
    return _apart(_grown, features, is_true, settings, rounds)


def boosted(trees: str, features: Floats, rounds: Sequence[int | None] = (None,)) -> Floats:
    """(rounds, posts, classes): feature 0 as so many of the trees correct it, or by default as all do."""
    return features[..., 0] + _apart(_corrections, trees, features, rounds)


def _apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """Unlike those of `multiprocessing`, loky's workers do not run the user's script again, which may import torch."""
    from joblib.externals.loky import get_reusable_executor

    return get_reusable_executor(max_workers=1, timeout=300).submit(function, *arguments).result()


def _load() -> None:
    try:
        import lightgbm  # noqa: F401
    except OSError as error:
        raise InputError(
            "LightGBM needs OpenMP. On macOS, run: brew install libomp. On Debian or Ubuntu: apt install libgomp1."
        ) from error


def _grown(features: Floats, is_true: Flags, settings: dict[str, Any], rounds: int) -> str:
    import lightgbm

    flat, groups = features.reshape(-1, features.shape[2]), np.full(len(features), features.shape[1])
    data = lightgbm.Dataset(flat, is_true.ravel().astype(int), group=groups, init_score=flat[:, 0])
    return lightgbm.train(settings, data, rounds).model_to_string()


def _corrections(trees: str, features: Floats, rounds: Sequence[int | None]) -> Floats:
    import lightgbm

    booster, flat = lightgbm.Booster(model_str=trees), features.reshape(-1, features.shape[2])
    added = [booster.predict(flat, num_iteration=count) for count in rounds]
    return np.reshape(added, (len(rounds), *features.shape[:2])).astype(np.float32)
