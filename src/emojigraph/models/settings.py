"""Every setting of a training run. They are saved with the model."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from emojigraph.errors import InputError
from emojigraph.features.blocks import PRESET_BLOCKS, TEXT_BLOCKS
from emojigraph.pretraining.recipes import Recipe
from emojigraph.text.lexicon import Lexicon


@dataclass(frozen=True)
class Settings:
    target: str | None
    task: str | None = None
    blocks: tuple[str, ...] = ()
    """With none, the preset's."""
    columns: tuple[str, ...] = ()
    """Other columns that count as features."""
    recipe: Recipe = field(default_factory=Recipe)
    lexicon: Lexicon = field(default_factory=Lexicon)
    seed: int = 0
    device: str | None = None
    text: str | None = None
    """The text column, if the user had to name it."""
    preset: str = "fast"
    backbone: str | None = None
    """With none, the accurate preset chooses by the posts' language."""
    frozen: bool = False
    emoji_tokens: bool = True

    def __post_init__(self) -> None:
        if self.preset not in PRESET_BLOCKS:
            raise InputError(f'There is no preset "{self.preset}". Choose from: {", ".join(PRESET_BLOCKS)}.')
        if self.preset == "fast" and (self.backbone or self.frozen):
            raise InputError("--backbone and --frozen belong to --preset accurate. Add that, or drop them.")
        object.__setattr__(self, "blocks", self.blocks or PRESET_BLOCKS[self.preset])
        if set(self.blocks) - set(TEXT_BLOCKS):
            raise InputError(f"Blocks must be some of: {', '.join(TEXT_BLOCKS)}.")

    @property
    def all_blocks(self) -> tuple[str, ...]:
        return (*self.blocks, "columns") if self.columns else self.blocks

    def to_dict(self) -> dict[str, Any]:
        """For the manifest. The lexicon is saved with the vectors."""
        return {name: value for name, value in asdict(replace(self, lexicon=Lexicon())).items() if name != "lexicon"}
