"""What an encoder is. A new one is a file in this folder, with a class that meets the protocol and a `restore`."""

import pkgutil
from importlib import import_module
from pathlib import Path
from typing import Protocol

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


def restore_encoder(state: State, vectors: Embeddings, device: str | None) -> Encoder:
    """A file is imported only when a model needs it, and with it any package such as torch."""
    kind = state.settings["kind"]
    if kind not in (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])):
        raise InputError(f'This release has no encoder "{kind}". Upgrade emojigraph.')
    if device == INT8 and kind != "tuned":
        log.warning("%s speeds up only a fine-tuned transformer, so this model runs as usual.", INT8)
        device = "cpu"
    try:
        return import_module(f"{__package__}.{kind}").restore(state, vectors, device)
    except ModuleNotFoundError:
        require("transformers")
        raise
