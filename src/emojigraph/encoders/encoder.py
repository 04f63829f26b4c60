"""What an encoder is. A new one is a file in this folder: a class that meets the protocol, and its makers."""

import pkgutil
from importlib import import_module
from types import ModuleType
from typing import Protocol

from emojigraph import encoders
from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.errors import InputError, require
from emojigraph.numeric import Floats
from emojigraph.progress import log
from emojigraph.storage.state import State

INT8 = "cpu-int8"
"""The device on which a fine-tuned transformer is quantized."""


class Encoder(Protocol):
    def encode(self, inputs: Inputs) -> Floats:
        """(posts, width)."""

    def word_vectors(self, words: list[str]) -> Floats:
        """(words, any width)."""

    def state(self) -> State:
        """Its `kind` names its file, whose `restore(state, vectors, device)` makes it again."""


def named_encoder(name: str, vectors: Embeddings) -> Encoder | None:
    """One that needs no training. `--backbone` gives its file's name, and that file has a `create(vectors)`."""
    create = getattr(_file(name.replace("-", "_")), "create", None)
    return create(vectors) if create else None


def restore_encoder(state: State, vectors: Embeddings, device: str | None) -> Encoder:
    if not (file := _file(kind := state.settings["kind"])):
        raise InputError(f'This release has no encoder "{kind}". Upgrade emojigraph.')
    if device == INT8 and kind != "tuned":
        log.warning("%s speeds up only a fine-tuned transformer, so this model runs as usual.", INT8)
        device = "cpu"
    return file.restore(state, vectors, device)


def _file(kind: str) -> ModuleType | None:
    """A file is imported only when a model needs it, and with it any package such as torch."""
    if kind not in (module.name for module in pkgutil.iter_modules(encoders.__path__)):
        return None
    try:
        return import_module(f"{__package__}.{kind}")
    except ModuleNotFoundError:
        require("transformers")
        raise
