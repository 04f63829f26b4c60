"""Run a study, keeping each finished run on disk."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from emojigraph.numeric import Floats
from emojigraph.progress import Progress, log
from emojigraph.storage.files import atomic, digest
from emojigraph.studies.results import Measured, metric_for
from emojigraph.studies.runs import Known, Run
from emojigraph.studies.variants import Options, Variant, variants_of
from emojigraph.training.dataset import Dataset
from emojigraph.training.settings import Settings

_MAP_EMOJIS = 80
_FEW_POSTS = 100


@dataclass(frozen=True)
class Outcome:
    table: pl.DataFrame
    leads: pl.DataFrame
    """For each of its rows: how far the best variant of those with the same data leads it."""
    emojis: list[str]
    """The most used."""
    vectors: dict[str, Floats]
    """Their vectors in the first run, for each set that is compared."""


def run_study(sets: list[Dataset], settings: Settings, options: Options, folder: Path) -> Outcome:
    """`sets` has one data set for each target."""
    metrics = {data: metric_for(options.metric, data.target.ranked) for data in sets}
    cells = [
        (data, labels, variant)
        for data in sets
        for labels, variant in product(_sizes(options, data), variants_of(options, data.target.task))
    ]
    digests = {data: _digest(data, settings, options) for data in sets}
    found: dict[tuple[Dataset, int | None, Variant], list[Floats]] = {cell: [] for cell in cells}
    emojis, maps = sets[0].inputs.terms.commonest_emojis(_MAP_EMOJIS), {}
    shared: Known = {}
    progress = Progress(f"Study {options.study}", options.runs * len(cells))
    for number in range(options.runs):
        seed = (settings.seed + number) % 2**32
        run = Run(
            replace(settings, seed=seed), options, folder, settings.seed if options.as_published else seed, shared
        )
        for done, (data, labels, variant) in enumerate(cells, number * len(cells) + 1):
            key = (digests[data], replace(variant, reference=""), seed)
            found[data, labels, variant].append(
                _kept(folder, (*key, labels), partial(run.scores, data, variant, labels))
            )
            if options.study == "baselines" and not number and data is sets[0] and variant.has_map:
                title = variant.name if len(options.backbones) == 1 else f"{variant.name}, {variant.backbone}"
                maps[title] = _kept(folder, (*key, emojis), partial(_emoji_vectors, run, data, variant, emojis))
            progress.at(done)
    measured = {}
    for (data, labels, variant), runs in found.items():
        answers = replace(data.answers(data.scored_target, data.held), top=metrics[data][1])
        measured[data, labels, variant.backbone, variant.name] = Measured(answers, metrics[data][0], runs)
    rows = [
        {"variant": variant.name}
        | measured[data, labels, variant.backbone, variant.name].beside(
            measured[data, labels, variant.backbone, variant.reference]
        )
        | {"reference": variant.reference, "metric": metrics[data][0], "target": data.target.column}
        | {"backbone": variant.backbone, "labels": labels or len(data.train), "runs": options.runs}
        for data, labels, variant in cells
    ]
    leads = []
    for cell, own in measured.items():
        rivals = (other for its_cell, other in measured.items() if its_cell[:3] == cell[:3])
        leads.append(max(rivals, key=lambda other: other.score).lead_over(own))
    table = pl.DataFrame(rows, infer_schema_length=None).cast({pl.Null: pl.Float64})
    return Outcome(table, pl.DataFrame(leads), emojis, maps)


def cautions(data: Dataset, options: Options) -> list[str]:
    """What could make a table mislead."""
    found = {
        f"Only {len(data.held)} posts are held out, so most differences will be chance.": len(data.held) < _FEW_POSTS,
        "The models see no emojis, so no difference here is due to them.": options.study in ("baselines", "ablation")
        and not len(data.inputs.terms.emojis.ids),
        "One run cannot tell a variant's effect from its seed's. Add --runs.": options.runs == 1,
        f"--labels stops at the {len(data.train):,} training rows.": any(
            len(data.train) < (n or 0) for n in options.labels
        ),
    }
    return [note for note, holds in found.items() if holds]


def _emoji_vectors(run: Run, data: Dataset, variant: Variant, emojis: list[str]) -> Floats:
    return run.vectors(data, variant).emoji_vectors(emojis)


def _sizes(options: Options, data: Dataset) -> list[int | None]:
    """A size that the training rows do not exceed is all of them."""
    sizes = sorted({min(labels or len(data.train), len(data.train)) for labels in options.labels})
    return [size if size < len(data.train) else None for size in sizes]


def _digest(data: Dataset, settings: Settings, options: Options) -> str:
    """All that a run depends on, but its variant, seed and size."""
    rows = [part.tolist() for part in (data.train, data.held, data.graph_rows, data.groups.units)]
    files = [Path(options.vectors)] if options.vectors else []
    files += [file for name in options.backbones for file in sorted(Path(name).expanduser().glob("*.safetensors"))]
    given = (data.target, data.texts.to_list(), data.values.to_list(), rows, settings.lexicon, settings.parts)
    chosen = (
        options.frozen,
        options.tune,
        options.as_published and settings.seed + 1,
        list(map(digest, files)),
        version("emojigraph"),
    )
    return hashlib.sha256(repr((given, chosen)).encode()).hexdigest()


def _kept(folder: Path, key: object, make: Callable[[], Floats]) -> Floats:
    path = folder / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.npy"
    if not path.exists():
        with _steps_untold():
            values = make()
        with atomic(path) as part, part.open("wb") as file:
            np.save(file, values)
    return np.load(path)


@contextmanager
def _steps_untold() -> Iterator[None]:
    """Hundreds of fits would each log their results. Only warnings and the time left get through."""

    def is_wanted(record: logging.LogRecord) -> bool:
        return record.levelno > logging.INFO or record.module == "progress"

    log.addFilter(is_wanted)
    try:
        yield
    finally:
        log.removeFilter(is_wanted)
