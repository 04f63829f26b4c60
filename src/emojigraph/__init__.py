"""Learn what emojis mean in your posts, and predict with them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from emojigraph.errors import InputError as InputError, require
from emojigraph.execution import forks, spinning

if TYPE_CHECKING:
    from emojigraph.api.estimators import PostClassifier as PostClassifier, PostVectorizer as PostVectorizer
    from emojigraph.api.learning import add_emoji_tokens as add_emoji_tokens, pretrain as pretrain, train as train
    from emojigraph.api.reading import emojis as emojis, inspect as inspect, read as read, tokenize as tokenize
    from emojigraph.api.reporting import report as report, themes as themes
    from emojigraph.api.studying import study as study
    from emojigraph.encoders.embeddings import Embeddings as Embeddings
    from emojigraph.execution.cluster import on_ray as on_ray
    from emojigraph.models.loading import load as load
    from emojigraph.models.model import Model as Model
    from emojigraph.pretraining.recipes import Recipe as Recipe

_NAMES = {
    "api.estimators": ("PostClassifier", "PostVectorizer"),
    "api.learning": ("add_emoji_tokens", "pretrain", "train"),
    "api.reading": ("emojis", "inspect", "read", "tokenize"),
    "api.reporting": ("report", "themes"),
    "api.studying": ("study",),
    "encoders.embeddings": ("Embeddings",),
    "errors": ("InputError",),
    "execution.cluster": ("on_ray",),
    "models.loading": ("load",),
    "models.model": ("Model",),
    "pretraining.recipes": ("Recipe",),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_HOMES)

forks.watch()
spinning.shorten()


def __getattr__(name: str) -> Any:
    """Names load on first use, so that `import emojigraph` costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module 'emojigraph' has no attribute {name!r}")
    if _HOMES[name] == "api.estimators":
        require("train")
    return globals().setdefault(name, getattr(import_module(f"emojigraph.{_HOMES[name]}"), name))


def __dir__() -> list[str]:
    return __all__
