"""A recipe is a row of settings for the one trainer."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

from emojigraph.errors import InputError
from emojigraph.pretraining.graph import EDGE_TYPES, NODE_TYPES

OBJECTIVES = NODE_TYPES + EDGE_TYPES

_LONG_POST = 30  # terms


@dataclass(frozen=True)
class Recipe:
    name: str = "default"

    # The graph
    max_emojis: int = 2000
    max_words: int = 30_000
    min_word_posts: int = 3
    window: int = 2
    keywords: int = 8

    # Where nodes start
    start: str | None = "base"
    """Vectors to adapt. With none, text vectors come from the corpus's own co-occurrence counts."""
    text_width: int = 160
    """The width of text vectors made from counts."""
    max_grams: int = 80_000
    """How many words, word pairs and Chinese characters the corpus may add to the text vectors."""
    backbone: str | None = None
    """A transformer that gives posts and words their features, in place of the text vectors."""
    random_emojis: bool = False
    node_rate: float = 0.05
    """Adagrad's rate for the text vectors and the nodes' own. At 0, only the encoder learns."""

    # The encoder
    width: int | None = None
    """The encoder's width. With none, it has the features' width and adds its output to them."""
    fanouts: tuple[int, int] = (3, 2)
    alone: float = 0.75
    """The share of posts that are encoded with no neighbours, as a new post is."""

    # The objectives
    objectives: tuple[str, ...] = EDGE_TYPES
    """The contrastive ones add nothing measurable to these on any benchmark, and are left to the paper's recipe."""
    node_batch: int = 32
    queue: int = 1024
    momentum: float = 0.99
    temperature: float = 0.07
    node_weight: float = 0.1
    link_batch: int = 512
    link_loss: Literal["softmax", "binary"] = "softmax"
    link_temperature: float = 0.2
    damping: float = 0.15
    """Links are drawn less often, the commoner their word or emoji: by its degree to this power."""

    # The run
    steps: int | None = None
    """With none, the run makes `passes` over the posts, within `step_range`, but never under `least_passes`."""
    passes: float = 4.0
    least_passes: float = 1.0
    step_range: tuple[int, int] = (40, 3000)
    rate: float = 0.002
    weight_decay: float = 0.0
    warm_up: int = 20
    seed: int = 0

    def __post_init__(self) -> None:
        if unknown := [name for name in self.objectives if name not in OBJECTIVES] or not self.objectives:
            named = f'"{unknown[0]}" is not an objective' if isinstance(unknown, list) else "No objective was given"
            raise InputError(f"{named}. Choose from: {','.join(OBJECTIVES)}.")
        for name, least in (("steps", 0), ("seed", 0), ("max_emojis", 1), ("window", 1)):
            if (value := getattr(self, name)) is not None and value < least:
                raise InputError(f"--{name.replace('_', '-')} must be {least} or more, not {value}.")

    def steps_for(self, posts: int, terms: int) -> int:
        """A step on long posts takes longer and teaches more, so there may be fewer."""
        least, most = self.step_range
        most = max(
            round(most * min(_LONG_POST * posts / max(terms, 1), 1)),
            math.ceil(self.least_passes * posts / self.link_batch),
        )
        least = min(least, posts // 16 + 1)  # a few dozen posts would only be learned by heart
        return min(max(round(self.passes * posts / self.link_batch), least), most) if self.steps is None else self.steps


RECIPES = {
    "default": Recipe(),
    # Section 4.1 of the paper. It leaves open the fan-outs, the window, the node limits and the length of the run.
    "paper": Recipe(
        name="paper",
        max_words=200_000,
        min_word_posts=1,
        keywords=1,
        random_emojis=True,
        node_rate=0.0,
        width=768,
        fanouts=(5, 5),
        alone=0.0,
        objectives=OBJECTIVES,
        node_batch=32,
        queue=16_384,
        momentum=0.999,
        temperature=0.07,
        node_weight=1.0,
        link_batch=32,
        link_loss="binary",
        damping=0.0,
        steps=15_000,
        least_passes=0.0,
        rate=0.005,
        weight_decay=1e-4,
        warm_up=7_500,
    ),
}


def recipe_named(name: "str | Recipe", **changes: Any) -> Recipe:
    """A recipe, with each of `changes` that is not None."""
    if isinstance(name, str) and name not in RECIPES:
        raise InputError(f'There is no recipe "{name}". Choose from: {", ".join(RECIPES)}.')
    recipe = RECIPES[name] if isinstance(name, str) else name
    return replace(recipe, **{key: value for key, value in changes.items() if value is not None})
