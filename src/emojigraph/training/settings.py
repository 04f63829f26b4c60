"""Every setting of a training run. They are saved with the model."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from emojigraph.errors import InputError
from emojigraph.features.blocks import PRESET_BLOCKS, REPLY_BLOCKS, TEXT_BLOCKS
from emojigraph.pretraining.recipes import Recipe
from emojigraph.text.lexicon import Lexicon

RANKERS = ("pointwise", "pairwise", "lightgbm")
BUILT_IN = "built-in"
"""The backbone that is no transformer: the pre-trained text vectors."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    target: str | None = None
    task: str | None = None
    blocks: tuple[str, ...] = ()
    """With none, the preset's for the task."""
    columns: tuple[str, ...] = ()
    """Other columns that count as features."""
    recipe: Recipe = field(default_factory=Recipe)
    lexicon: Lexicon = field(default_factory=Lexicon)
    seed: int = 0
    device: str | None = None
    roles: dict[str, str | None] = field(default_factory=dict)
    """The columns that the user had to name."""
    timezone: str | None = None
    preset: str = "fast"
    backbone: str | None = None
    """With none, the accurate preset chooses by the posts' language."""
    frozen: bool = False
    emoji_tokens: bool = True
    ranker: str | None = None
    """One of the GIF paper's three rankers on its own. With none, a ranking gets the stages that measure best."""
    start: bool = False
    """Whether another model was corrected."""
    tune: int = 0
    """How many settings of LightGBM to try."""
    parts: tuple[str, ...] = ("text",)
    """The parts that the posts have."""

    def __post_init__(self) -> None:
        if self.preset not in PRESET_BLOCKS:
            raise InputError(f'There is no preset "{self.preset}". Choose from: {", ".join(PRESET_BLOCKS)}.')
        if self.preset != "accurate" and (self.backbone or self.frozen or self.ranker or self.tune):
            raise InputError("--backbone, --frozen, --ranker and --tune belong to --preset accurate. Drop them, or it.")
        if self.ranker not in (None, *RANKERS):
            raise InputError(f'There is no ranker "{self.ranker}". Choose from: {", ".join(RANKERS)}.')
        if self.tune and self.ranker not in (None, "lightgbm"):
            raise InputError(f"--tune searches LightGBM's settings, which --ranker {self.ranker} does not use.")
        if set(self.blocks) - set(TEXT_BLOCKS):
            raise InputError(f"Blocks must be some of: {', '.join(TEXT_BLOCKS)}.")

    @property
    def all_blocks(self) -> tuple[str, ...]:
        return (*self.blocks, *(REPLY_BLOCKS if "reply" in self.parts else ()), *(["columns"] if self.columns else ()))

    def to_dict(self) -> dict[str, Any]:
        """For the manifest. The lexicon is saved with the vectors."""
        return {name: value for name, value in asdict(replace(self, lexicon=Lexicon())).items() if name != "lexicon"}
