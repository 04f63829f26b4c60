"""What the service says of its models, and the emoji map."""

import json
from functools import cache

from emojigraph.analysis.usefulness import usefulness
from emojigraph.models.model import Model
from emojigraph.serve.answers import Point, Served
from emojigraph.storage.folder import SHIPPED
from emojigraph.text import catalogue


def served(name: str, model: Model) -> Served:
    card = model.card or {}
    return Served(
        name=name,
        task=model.target.task,
        classes=list(model.classes),
        parts=list(model.reader.parts),
        columns=list(model.reader.columns),
        predicts=card.get("predicts") or model.target.describe(),
        languages=card.get("languages", []),
        trust=_trust(model),
        card=model.card,
    )


def _trust(model: Model) -> list[str]:
    if model.card:
        scores = [model.card["score"]] if isinstance(model.card["score"], str) else model.card["score"]
        return [*model.card["limits"], *scores]
    if not (held_out := model.held_out):
        return [usefulness(None)]
    metric, score = next(iter(held_out.metrics.items()))
    by_frequency = f"The commonest answer alone scores {held_out.by_frequency[metric].value:.3f}."
    return [usefulness(held_out), f"Its {metric} is {score} on {held_out.rows:,} held-out posts. {by_frequency}"]


@cache
def map_points() -> list[Point]:
    def point(emoji: str, x: float, y: float) -> Point:
        keywords = ", ".join(catalogue.keywords().get(emoji, "")[1:])
        return Point(emoji=emoji, x=x, y=y, name=catalogue.name(emoji), keywords=keywords)

    return [point(*place) for place in json.loads((SHIPPED / "map.json").read_bytes())]
