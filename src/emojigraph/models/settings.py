"""Every setting of a training run. They are saved with the model."""

from dataclasses import dataclass, field

from emojigraph.errors import InputError
from emojigraph.features.blocks import BLOCKS, DEFAULT_BLOCKS
from emojigraph.pretraining.recipes import Recipe
from emojigraph.text.lexicon import Lexicon


@dataclass(frozen=True)
class Settings:
    target: str
    task: str | None = None
    blocks: tuple[str, ...] = DEFAULT_BLOCKS
    recipe: Recipe = field(default_factory=Recipe)
    lexicon: Lexicon = field(default_factory=Lexicon)
    seed: int = 0
    device: str | None = None

    def __post_init__(self) -> None:
        if not self.blocks or set(self.blocks) - set(BLOCKS):
            raise InputError(f"Blocks must be some of: {', '.join(BLOCKS)}.")
