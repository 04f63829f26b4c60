"""Coordinates for the report's figures. The browser draws them, since it has the fonts for emojis and Chinese."""

from typing import NamedTuple

import numpy as np

from emojigraph.numeric import Floats

MAP_SIZE = (560, 520)
CURVE_SIZE = (240, 90)


class Label(NamedTuple):
    text: str
    x: float
    y: float


def emoji_map(names: list[str], vectors: Floats, size: tuple[int, int] = MAP_SIZE) -> list[Label]:
    """A t-SNE map, on which emojis that are used alike lie close together."""
    from sklearn.manifold import TSNE

    if len(names) < 5:
        return []
    method = TSNE(
        perplexity=min(15, (len(names) - 1) / 3),
        metric="cosine",
        method="exact",
        init="random",
        random_state=0,
        max_iter=500,
    )
    points = method.fit_transform(vectors)
    margin = np.array([50, 20])
    points = margin + (points - points.min(0)) / np.maximum(np.ptp(points, axis=0), 1e-9) * (size - 2 * margin)
    boxes = np.array([(_width(name), 24) for name in names])
    return [
        Label(name, round(x, 1), round(y, 1))
        for name, (x, y) in zip(names, _spread(points, boxes, size).tolist(), strict=True)
    ]


def is_picture(name: str) -> bool:
    """Whether an emoji shows as one picture, rather than as a code's or a face's letters."""
    return ord(name[0]) > 0x2000 or name.endswith(("\ufe0f", "\u20e3"))


def _width(name: str) -> int:
    return 26 if is_picture(name) else 4 + sum(6 if c.isascii() else 12 for c in name[:16])


def _spread(points: Floats, boxes: Floats, size: tuple[int, int]) -> Floats:
    """Nudge labels apart until they no longer cover each other."""
    room = (boxes[:, None] + boxes[None]) / 2
    for _ in range(200):
        apart = points[:, None] - points[None]
        overlap = room - np.abs(apart)
        covered = (overlap > 0).all(2, keepdims=True)
        points = points + 0.3 * (np.sign(apart) * overlap * covered * (overlap == overlap.min(2, keepdims=True))).sum(1)
        points = points.clip(boxes / 2, size - boxes / 2)
    return points


def curve(values: list[list[float]]) -> str:
    """The points of an SVG line through (step, loss) pairs."""
    points = np.array(values, float)
    scaled = (points - points.min(0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    width, height = CURVE_SIZE
    return " ".join(f"{4 + x * (width - 8):.1f},{height - 4 - y * (height - 8):.1f}" for x, y in scaled)
