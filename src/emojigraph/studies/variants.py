"""Each study as a table: a row of settings for each variant."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

from emojigraph.errors import InputError, require
from emojigraph.features.blocks import preset_blocks
from emojigraph.pretraining.recipes import OBJECTIVES, RECIPES, Recipe, recipe_named
from emojigraph.studies.classic import CLASSIFIERS
from emojigraph.training.settings import BUILT_IN, RANKERS

_LEAST_LABELS = 10
_HEAD = ("backbone_head",)
_LEXICONS = {"neither": (), "slang": ("slang",), "emoticons": ("emoticons",), "both": ("emoticons", "slang")}


@dataclass(frozen=True)
class Options:
    """What the user may set, beside the data."""

    study: str
    backbones: tuple[str, ...] = (BUILT_IN,)
    labels: tuple[int | None, ...] = (None,)
    """How many labelled rows to learn from; None is all."""
    runs: int = 5
    steps: int | None = None
    recipe: str = "paper"
    """The one that `ablation` takes apart."""
    vectors: str | None = None
    """A file of emoji2vec vectors."""
    frozen: bool = False
    tune: int = 0
    metric: str | None = None
    reference: str | None = None
    as_published: bool = False
    """The graph paper's protocol: its recipe takes all its steps, and the runs share one pre-training."""

    def __post_init__(self) -> None:
        if self.study not in STUDIES:
            raise InputError(f'There is no study "{self.study}". Choose from: {", ".join(STUDIES)}.')
        if self.runs < 1:
            raise InputError(f"--runs must be 1 or more, not {self.runs}.")
        recipe_named(self.recipe, steps=self.steps)
        if self.vectors and self.study != "baselines":
            raise InputError("--vectors belongs to the baselines study. Drop it.")
        if set(self.backbones) != {BUILT_IN}:
            require("transformers")


def label_counts(labels: str | int | Sequence[int | str]) -> tuple[int | None, ...]:
    """From `100,500,all`, or a list of the same."""
    parts = [
        str(part).strip().lower() for part in (str(labels).split(",") if isinstance(labels, str | int) else labels)
    ]
    if not parts or not all(part == "all" or (part.isdecimal() and int(part) >= _LEAST_LABELS) for part in parts):
        raise InputError(f"--labels takes numbers from {_LEAST_LABELS} up, and all, such as 100,500,all.")
    return tuple(None if part == "all" else int(part) for part in parts)


@dataclass(frozen=True)
class Variant:
    """A linear model over `blocks`, unless it names a `stage` or a `classifier`."""

    name: str
    reference: str
    """The variant that it is tested against."""
    backbone: str = BUILT_IN
    recipe: Recipe | None = None
    emoji_vectors: str | None = None
    """A baseline's, in place of the recipe's."""
    hide_emojis: bool = False
    blocks: tuple[str, ...] = ()
    tuned_as: tuple[str, ...] = ()
    """The blocks on which regularisation is chosen, if not its own."""
    stage: str | None = None
    """A member of the accurate preset, its vote, or "last"; or "standard", for that preset."""
    ranker: str | None = None
    lexicons: tuple[str, ...] = ()
    classifier: str | None = None

    @property
    def has_paper_loss(self) -> bool:
        """Whether it is the graph paper's head, which learns by that paper's equation 8."""
        return set(self.blocks) <= {*_HEAD, "emoji_head"}

    @property
    def has_map(self) -> bool:
        """Whether it has emoji vectors of its own to show."""
        return self.emoji_vectors != "zeros" and not self.stage


def _scratch(name: str, options: Options, backbone: str = BUILT_IN) -> Recipe:
    """A recipe that knows only the user's posts, and is sized to them: the paper's 15,000 steps were for millions."""
    recipe = replace(RECIPES[name], start=None, steps=options.steps)
    if name != "paper":
        return recipe
    if options.as_published:
        recipe = replace(recipe, steps=options.steps or RECIPES[name].steps)
    return replace(recipe, step_range=(40, 15_000), backbone=None if backbone == BUILT_IN else backbone)


def _baselines(options: Options, backbone: str, task: str) -> list[Variant]:
    default = _scratch("default", options)
    row = Variant("", "default recipe", backbone, replace(default, steps=0), blocks=_HEAD)
    predictor = replace(default, objectives=("post-emoji",), alone=1.0)
    with_predictor = ("emoji_head",) if backbone == BUILT_IN else (*_HEAD, "emoji_head")
    return [
        replace(row, name="emojis removed", emoji_vectors="zeros", hide_emojis=True),
        *(replace(row, name=name, emoji_vectors=name) for name in ("random 1", "random 2", "translated")),
        replace(row, name="emoji2vec", emoji_vectors="file" if options.vectors else "emoji2vec"),
        replace(row, name="co-occurrence", emoji_vectors="co-occurrence"),
        replace(row, name="emoji predictor", recipe=predictor, hide_emojis=True, blocks=with_predictor),
        replace(row, name="paper recipe", recipe=_scratch("paper", options, backbone)),
        replace(row, name="default recipe", recipe=default),
        replace(row, name="from base", recipe=replace(default, start="base")),
        replace(row, name="standard preset", recipe=replace(default, start="base"), stage="standard"),
    ]


def _ablation(options: Options, backbone: str, task: str) -> list[Variant]:
    recipe = replace(_scratch(options.recipe, options, backbone), objectives=OBJECTIVES)
    full = Variant("full", "full", backbone, recipe, blocks=_HEAD)
    rest = {left_out: tuple(name for name in OBJECTIVES if name != left_out) for left_out in OBJECTIVES}
    return [
        full,
        *(
            replace(full, name=f"without {name}", recipe=replace(recipe, objectives=kept))
            for name, kept in rest.items()
        ),
    ]


def _lexicons(options: Options, backbone: str, task: str) -> list[Variant]:
    if backbone != BUILT_IN or task in ("ranking", "emoji"):
        raise InputError("The lexicons study needs one label a post, and takes no --backbone.")
    return [
        Variant(f"{name}, {classifier}", f"neither, {classifier}", "word2vec", lexicons=lists, classifier=classifier)
        for classifier, (name, lists) in product(CLASSIFIERS, _LEXICONS.items())
    ]


def _features(options: Options, backbone: str, task: str) -> list[Variant]:
    blocks = preset_blocks("accurate", task)
    full = Variant("feature model", "feature model", backbone, _scratch("default", options), blocks=blocks)
    rest = {left_out: tuple(name for name in blocks if name != left_out) for left_out in blocks}
    stages = {"neural model": "neural", "combined model": "combined", "vote": "vote"}
    return [
        full,
        *(replace(full, name=f"without {name}", blocks=kept, tuned_as=blocks) for name, kept in rest.items()),
        *(replace(full, name=name, stage=stage) for name, stage in stages.items()),
    ]


def _rankers(options: Options, backbone: str, task: str) -> list[Variant]:
    if task not in ("ranking", "emoji"):
        raise InputError("The rankers study needs lists of categories. To rank single labels, add --task ranking.")
    row = Variant("", "pairwise", backbone, _scratch("default", options), stage="last")
    rows = {name: replace(row, name=name, ranker=name) for name in RANKERS}
    # The pairwise row is LightGBM's own first stage, which spares a second fine-tuning.
    return list((rows | {"pairwise": replace(rows["lightgbm"], name="pairwise", stage="neural")}).values())


STUDIES: dict[str, Callable[[Options, str, str], list[Variant]]] = {
    "baselines": _baselines,
    "ablation": _ablation,
    "lexicons": _lexicons,
    "features": _features,
    "rankers": _rankers,
}


def variants_of(options: Options, task: str) -> list[Variant]:
    variants = [
        variant for backbone in options.backbones for variant in STUDIES[options.study](options, backbone, task)
    ]
    if options.reference is None:
        return variants
    if options.reference not in (names := dict.fromkeys(variant.name for variant in variants)):
        raise InputError(f'--reference has no variant "{options.reference}". Choose from: {"; ".join(names)}.')
    return [replace(variant, reference=options.reference) for variant in variants]
