"""Learn what emojis mean in your posts, and predict with them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from emojigraph import forks, spinning
from emojigraph.errors import InputError, require

if TYPE_CHECKING:
    from emojigraph.api import add_emoji_tokens, emojis, inspect, load, pretrain, read, report, study, tokenize, train
    from emojigraph.cluster import on_ray
    from emojigraph.estimators import PostClassifier, PostVectorizer
    from emojigraph.models.model import Model
    from emojigraph.pretraining.embeddings import Embeddings
    from emojigraph.pretraining.recipes import Recipe

__all__ = [
    "Embeddings",
    "InputError",
    "Model",
    "PostClassifier",
    "PostVectorizer",
    "Recipe",
    "add_emoji_tokens",
    "emojis",
    "inspect",
    "load",
    "on_ray",
    "pretrain",
    "read",
    "report",
    "study",
    "tokenize",
    "train",
]

_HOMES = {
    "on_ray": "cluster",
    "PostClassifier": "estimators",
    "PostVectorizer": "estimators",
    "Model": "models.model",
    "Embeddings": "pretraining.embeddings",
    "Recipe": "pretraining.recipes",
}

forks.watch()
spinning.shorten()


def __getattr__(name: str) -> Any:
    """Names load on first use, so that `import emojigraph` costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module 'emojigraph' has no attribute {name!r}")
    if _HOMES.get(name) == "estimators":
        require("train")
    return getattr(import_module(f"emojigraph.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
