"""From a saved folder to a model or vectors."""

from functools import cache
from typing import Any

from emojigraph.errors import InputError, require
from emojigraph.models.evaluation import Evaluation
from emojigraph.models.model import KIND, Model
from emojigraph.models.predictor import Predictor, Scorer
from emojigraph.models.ready import Ready
from emojigraph.models.targets import Target
from emojigraph.models.vocabulary import Vocabulary
from emojigraph.pretraining.embeddings import Embeddings, as_embeddings, vectors_in
from emojigraph.storage import folder
from emojigraph.storage.files import PathLike
from emojigraph.storage.folder import State, unpack_strings


def _restore_predictor(state: State, device: str | None) -> Scorer:
    if "blocks" in state.settings:
        return Predictor.restore(state)
    if "languages" in state.settings:
        return Ready.restore(state)
    require("train")
    from emojigraph.models.accurate.vote import Vote

    if "vote" in state.settings:
        return Vote.restore(state, device)
    require("boosting")
    from emojigraph.models.accurate.booster import Booster

    return Booster.restore(state, device)


def load(path: PathLike, device: str | None = None) -> Model | Embeddings:
    """A saved model or saved vectors, from a folder or by the name of something that ships."""
    state = folder.load(path)
    saved = state.settings
    if saved["kind"] != KIND:
        return as_embeddings(path)
    return Model(
        Target.restore(saved["target"]),
        vectors_in(state),
        _restore_predictor(state.part("predictor"), device),
        _of_format_1(saved) | saved["settings"],
        saved["held_out"] and Evaluation.restore(saved["held_out"]),
        unpack_strings(state.arrays["report"])[0],
        tuple(saved["emojis"]),
        saved["card"],
        tuple(saved.get("calibration", ())),
        Vocabulary.restore(state.part("vocabulary")) if "vocabulary" in saved else None,
    )


def _of_format_1(saved: dict[str, Any]) -> dict[str, Any]:
    text, kinds = saved["settings"].get("text"), _column_kinds(saved["predictor"])
    return {"column_kinds": kinds, "roles": {"text": text} if text else {}, "timezone": "UTC"}


def _column_kinds(predictor: dict[str, Any]) -> dict[str, str]:
    """Format 1 has them only in the block that reads them, within whichever stage has that."""
    if "columns" in predictor.get("blocks", ()):
        return {name: described["kind"] for name, described in predictor["columns"].items()}
    stages = [predictor[name] for name in ("first", "features", "combined") if name in predictor]
    return next(map(_column_kinds, stages), {})


@cache
def shipped_model(name: str) -> Model:
    return load_model(folder.SHIPPED / name)


def load_model(path: PathLike, device: str | None = None) -> Model:
    model = load(path, device)
    if not isinstance(model, Model):
        raise InputError(f"{path} holds vectors, not a model. Make one with: emojigraph train FILE --embeddings {path}")
    return model
