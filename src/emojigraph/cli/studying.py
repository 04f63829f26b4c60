"""The command that runs a paper's comparison."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import emojigraph
from emojigraph.cli import options
from emojigraph.cli.printing import print_table


def study(
    name: Annotated[str, Argument(metavar="NAME", help="baselines, ablation, lexicons, features or rankers.")],
    files: options.Files,
    output: options.Folder,
    overwrite: options.OverwriteFolder = False,
    target: Annotated[list[str] | None, Option(metavar="COLUMN", help="What to predict. Repeatable.")] = None,
    task: options.Task = None,
    runs: Annotated[int, Option(min=1, metavar="N", help="How many seeds.")] = 5,
    as_published: Annotated[
        bool, Option("--as-published", help="Pre-train once, for the paper's 15,000 steps.")
    ] = False,
    labels: Annotated[str, Option(metavar="N,...", help="How many labelled rows, such as 100,500,all.")] = "all",
    backbone: Annotated[
        list[str] | None, Option(metavar="NAME", help="A transformer. Repeatable. Default: the built-in text vectors.")
    ] = None,
    frozen: Annotated[bool, Option("--frozen", help="features and rankers: do not fine-tune the backbone.")] = False,
    corpus: options.Corpus = None,
    test: options.Test = None,
    vectors: Annotated[Path | None, Option(metavar="FILE", help="baselines: emoji2vec, in word2vec's format.")] = None,
    recipe: Annotated[str, Option(metavar="paper|default", help="ablation: the recipe to take apart.")] = "paper",
    steps: Annotated[int | None, Option(min=1, metavar="N", help="Of pre-training. Default: by the posts.")] = None,
    tune: options.Tune = 0,
    metric: Annotated[str | None, Option(metavar="NAME", help="Default: weighted_f1, or map@6 for a ranking.")] = None,
    reference: Annotated[str | None, Option(metavar="VARIANT", help="The variant to test the others against.")] = None,
    lexicon: options.LexiconFile = None,
    text: options.Text = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    timezone: options.Timezone = None,
    seed: options.Seed = 0,
    device: options.Device = None,
) -> None:
    """Run a paper's comparison on your posts. Run it again to resume."""
    table = emojigraph.study(**options.as_keywords(locals()))
    varied = [column for column in ("target", "backbone", "labels") if table[column].n_unique() > 1]
    shown = table.select(*varied, "variant", "score", "spread", "difference", "bootstrap_p", "p_value")
    print_table(shown.columns, shown.iter_rows())
