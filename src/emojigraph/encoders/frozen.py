"""Any Hugging Face transformer, as published."""

from dataclasses import dataclass

from emojigraph.encoders.embeddings import Embeddings
from emojigraph.encoders.inputs import Inputs
from emojigraph.encoders.transformer import devices
from emojigraph.encoders.transformer.backbone import Backbone
from emojigraph.errors import InputError
from emojigraph.numeric import Floats
from emojigraph.storage.state import State


@dataclass(frozen=True, eq=False)
class FrozenEncoder:
    """As in the graph paper it reads only the words, and the head adds the emojis."""

    backbone: Backbone

    def encode(self, inputs: Inputs) -> Floats:
        replies = None if inputs.replies is None else inputs.replies.shown(lambda _: " ")
        return self.backbone.encode(inputs.shown(lambda _: " "), replies)

    def word_vectors(self, words: list[str]) -> Floats:
        return self.backbone.word_vectors(words)

    def state(self) -> State:
        return State({"kind": "frozen", "name": self.backbone.name, "identity": self.backbone.identity})


def restore(state: State, vectors: Embeddings, device: str | None) -> FrozenEncoder:
    backbone = Backbone(name := state.settings["name"], devices.choose(device))
    if backbone.identity != state.settings["identity"]:
        raise InputError(f'The backbone "{name}" has changed since this model was trained. Train again.')
    return FrozenEncoder(backbone)
