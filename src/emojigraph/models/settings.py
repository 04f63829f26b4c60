"""Every setting of a training run. They are saved with the model."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from emojigraph.errors import InputError
from emojigraph.features.blocks import DEFAULT_BLOCKS, TEXT_BLOCKS
from emojigraph.pretraining.recipes import Recipe
from emojigraph.text.lexicon import Lexicon


@dataclass(frozen=True)
class Settings:
    target: str | None
    task: str | None = None
    blocks: tuple[str, ...] = DEFAULT_BLOCKS
    columns: tuple[str, ...] = ()
    """Other columns that count as features."""
    recipe: Recipe = field(default_factory=Recipe)
    lexicon: Lexicon = field(default_factory=Lexicon)
    seed: int = 0
    device: str | None = None
    text: str | None = None
    """The text column, if the user had to name it."""

    def __post_init__(self) -> None:
        if not self.blocks or set(self.blocks) - set(TEXT_BLOCKS):
            raise InputError(f"Blocks must be some of: {', '.join(TEXT_BLOCKS)}.")

    @property
    def all_blocks(self) -> tuple[str, ...]:
        return (*self.blocks, "columns") if self.columns else self.blocks

    def to_dict(self) -> dict[str, Any]:
        """For the manifest. The lexicon is saved with the vectors."""
        return {name: value for name, value in asdict(replace(self, lexicon=Lexicon())).items() if name != "lexicon"}
