"""From a saved folder to a model or vectors."""

from dataclasses import fields
from functools import cache
from typing import Any

from emojigraph.encoders.embeddings import as_embeddings, vectors_in
from emojigraph.errors import InputError
from emojigraph.models.booster import Booster
from emojigraph.models.model import KIND, Model
from emojigraph.models.predictor import Linear
from emojigraph.models.vote import Vote
from emojigraph.storage import folder
from emojigraph.storage.files import PathLike
from emojigraph.storage.state import restored, unpack_strings

_PREDICTORS: dict[str, Any] = {"linear": Linear, "vote": Vote, "booster": Booster}


def load(path: PathLike, *, device: str | None = None) -> Any:
    """A saved `Model` or saved `Embeddings`, from a folder or by the name of something that ships."""
    state = folder.load(path)
    if state.settings["kind"] != KIND:
        return as_embeddings(path)
    vectors, kind = vectors_in(state), _PREDICTORS[state.settings["predictor"]["kind"]]
    parts = {
        "embeddings": vectors,
        "predictor": kind.restore(state.part("predictor"), vectors, device),
        "report": unpack_strings(state.arrays["report"])[0],
    }
    others = {each.name: restored(state, each.name, each.type) for each in fields(Model) if each.name not in parts}
    return Model(**parts, **others)


def load_model(path: PathLike, device: str | None = None, embeddings: PathLike | None = None) -> Model:
    model = load(path, device=device)
    if not isinstance(model, Model):
        raise InputError(f"{path} holds vectors, not a model. Make one with: emojigraph train FILE --embeddings {path}")
    return model.with_embeddings(embeddings) if embeddings else model


@cache
def ready_model(name: str) -> Model:
    return load_model(folder.SHIPPED / name)


def cards() -> dict[str, dict[str, Any]]:
    """Each ready model's card, by its name."""
    return {name: manifest["card"] for name, manifest in folder.shipped().items() if manifest.get("card")}
