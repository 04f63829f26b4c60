"""Reads format 1, that of release 0.1, as the next format."""

import re
from typing import Any

import numpy as np

from emojigraph.storage.state import State, pack_strings

_BASE = "weights-6099031edbf64e6d.safetensors"  # the only vectors that a folder of this format could name
_RENAMED = (
    (r"^predictor\.linear\.", "predictor."),
    (r"^predictor\.(?=simplified$|languages\.|negation\.)", "reader."),
    (r"\.keys$", ".index.keys"),
    (r"\.english$", ".english.keys"),
)


def upgrade(state: State) -> State:
    arrays: dict[str, Any] = {}
    for name, array in state.arrays.items():
        for old, new in _RENAMED:
            name = re.sub(old, new, name)
        block, _, last = name.rpartition(".")
        arrays |= {f"{block}.idf": array[0], f"{block}.boost": array[1]} if last == "weights" else {name: array}
    if state.settings["kind"] != "model":
        return State(state.settings, arrays)
    added: dict[str, Any] = {"reader.simplified": pack_strings([]), "labelled": np.zeros(0, np.uint32)}
    return State(_model(state.settings), added | arrays)


def _model(saved: dict[str, Any]) -> dict[str, Any]:
    settings, predictor = saved["settings"], saved["predictor"]
    # A ready model learned from whole posts, and so takes a title as text.
    titles, kinds = bool(saved["card"] or settings.get("titles", True)), _column_kinds(predictor)
    reader = {
        "parts": ["text", *["title"] * titles, *["reply"] * settings["replies"]],
        "hides_emojis": saved["target"]["task"] == "emoji",
        "columns": {name: kinds.get(name, "category") for name in settings["columns"]},
        "roles": {"text": settings["text"]} if settings["text"] else {},
        "timezone": "UTC",
        "languages": predictor.get("languages"),
        "negation": predictor.get("negation"),
        "vocabulary": None,
        "scripts": None,
    }
    return saved | {
        "reader": reader,
        "predictor": _predictor(predictor.get("linear", predictor)),
        "embeddings": {"digest": _BASE} | saved["embeddings"],
        "calibration": [],
        "popular_emojis": [emoji for emoji in settings.get("clear_emojis", ()) if emoji in saved["emojis"]],
        "held_out": saved["held_out"] and saved["held_out"] | {"chance": {}, "beats_chance": None},
    }


def _predictor(saved: dict[str, Any]) -> dict[str, Any]:
    """Format 1 names no kinds, so they follow from the keys."""
    if "blocks" in saved:
        return saved | {"kind": "linear", "columns": {"described": saved.get("columns")}}
    if "vote" not in saved:
        first, inverse_temperature = _predictor(saved["first"]), saved["lightgbm"]["sharpness"]
        return saved | {"kind": "booster", "first": first, "inverse_temperature": inverse_temperature}
    if encoder := saved["encoder"]:
        kind = "built_in" if encoder.get("name") == "built-in" else "frozen" if encoder["frozen"] else "tuned"
        encoder = encoder | {"kind": kind}
    return saved | {name: _predictor(saved[name]) for name in saved["vote"]} | {"kind": "vote", "encoder": encoder}


def _column_kinds(predictor: dict[str, Any]) -> dict[str, str]:
    """They stand only in the block that reads the columns, within whichever stage has that."""
    if "columns" in predictor.get("blocks", ()):
        return {name: described["kind"] for name, described in predictor["columns"].items()}
    stages = [predictor[name] for name in ("first", "features", "combined") if name in predictor]
    return next(map(_column_kinds, stages), {})
