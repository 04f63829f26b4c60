"""The call that runs a paper's comparison."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from emojigraph.api.arguments import RoleColumns, names_in, other_tables, table_of
from emojigraph.errors import InputError, require
from emojigraph.progress import log
from emojigraph.storage.files import Output, PathLike
from emojigraph.tables.lexicon_file import LexiconSource, as_lexicon
from emojigraph.tables.reading import Source
from emojigraph.tables.roles.options import ReadOptions


def study(
    name: str,
    posts: Source,
    target: str | Sequence[str] | None = None,
    *,
    output: PathLike,
    overwrite: bool = False,
    task: str | None = None,
    runs: int = 5,
    as_published: bool = False,
    labels: str | int | Sequence[int | str] = "all",
    backbone: str | Sequence[str] | None = None,
    frozen: bool = False,
    corpus: Source | None = None,
    test: Source | None = None,
    vectors: PathLike | None = None,
    recipe: str = "paper",
    steps: int | None = None,
    tune: int = 0,
    metric: str | None = None,
    reference: str | None = None,
    lexicon: LexiconSource = None,
    text: str | None = None,
    columns: RoleColumns = None,
    encoding: str | None = None,
    timezone: str | None = None,
    seed: int = 0,
    device: str | None = None,
) -> pl.DataFrame:
    """Run a paper's comparison, write `results.csv` and `report.html` in `output`, and return the table.

    Finished runs are kept there too, so an interrupted study goes on when it is called again.
    """
    require("studies")
    from emojigraph.reports.study import render
    from emojigraph.studies.study import cautions, run_study
    from emojigraph.studies.variants import Options, label_counts
    from emojigraph.tables.writers import write
    from emojigraph.training.dataset import prepare
    from emojigraph.training.settings import BUILT_IN, Settings

    backbones, file = names_in(backbone) or (BUILT_IN,), None if vectors is None else str(vectors)
    options = Options(
        name, backbones, label_counts(labels), runs, steps, recipe, file, frozen, tune, metric, reference, as_published
    )
    reading = ReadOptions.of(text, columns, encoding, timezone)
    folder, table = Path(output).expanduser(), table_of(posts, reading)
    kept = folder / "runs"
    results, report = (Output(folder / file, overwrite, receipts=kept) for file in ("results.csv", "report.html"))
    for written in () if kept.exists() else (results, report):  # no study was here, so no result will be the same
        if not written.is_free():
            raise InputError(written.refusal)
    settings = Settings(task=task, lexicon=as_lexicon(lexicon), seed=seed, device=device, parts=table.parts)
    others = other_tables([corpus, test], reading)
    targets = [target] if isinstance(target, str | None) else target
    sets = [prepare(table, replace(settings, target=one), *others) for one in dict.fromkeys(targets or [None])]
    for data in sets:
        log.info("Predicting %s, on %s held-out posts", data.target.describe(), f"{len(data.held):,}")
        data.notes.extend(cautions(data, options))
        for note in data.notes:
            log.warning("%s", note)
    outcome = run_study(sets, settings, options, kept)
    _write_each(
        lambda: write(outcome.table, results, mark=False),
        lambda: report.write_text(render(options, outcome, table, sets[0])),
    )
    return outcome.table


def _write_each(*writers: Callable[[], None]) -> None:
    """A file that cannot take its name does not keep the next from being written."""
    refusals = []
    for write in writers:
        try:
            write()
        except InputError as refusal:
            refusals.append(str(refusal))
    if refusals:
        raise InputError("\n".join(refusals))
