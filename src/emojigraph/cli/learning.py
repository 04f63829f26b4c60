"""Commands that train."""

from pathlib import Path
from typing import Annotated

from typer import Option

import emojigraph
from emojigraph.cli import options
from emojigraph.execution.cluster import on_ray


def train(
    files: options.Files,
    output: options.Folder,
    overwrite: options.OverwriteFolder = False,
    target: Annotated[str | None, Option(metavar="COLUMN", help="A column or a role to predict.")] = None,
    task: options.Task = None,
    preset: Annotated[
        str | None,
        Option(
            metavar="fast|standard|accurate",
            help="fast only counts words; accurate fine-tunes a downloaded transformer. Default: standard.",
        ),
    ] = None,
    start: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Correct this model, and keep what it knows.")
    ] = None,
    backbone: Annotated[
        str | None, Option(metavar="NAME", help="The accurate preset's transformer. Default: by the posts' language.")
    ] = None,
    frozen: Annotated[bool, Option("--frozen", help="Use the backbone as it is, with no fine-tuning.")] = False,
    ranker: Annotated[
        str | None,
        Option(metavar="pointwise|pairwise|lightgbm", help="One transformer ranker. Default: what measures best."),
    ] = None,
    tune: options.Tune = 0,
    with_columns: Annotated[
        list[str] | None, Option("--with", metavar="COLUMN,...", help="Other columns to use, such as followers,time.")
    ] = None,
    corpus: options.Corpus = None,
    embeddings: Annotated[str | None, Option(metavar="VECTORS", help="Use these, and skip pre-training.")] = None,
    test: options.Test = None,
    recipe: options.RecipeName = "default",
    lexicon: options.LexiconFile = None,
    text: options.Text = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    timezone: options.Timezone = None,
    seed: options.Seed = 0,
    device: options.Device = None,
    ray: options.Ray = None,
) -> None:
    """Train a predictor, and write it with a report on how much the emojis helped."""
    keywords = options.as_keywords(locals())
    keywords["with_columns"] = ",".join(with_columns or [])
    with on_ray(ray):
        emojigraph.train(**keywords)
    print(f"Report: {Path(output) / 'report.html'}")


def pretrain(
    files: options.Files,
    output: options.Folder,
    overwrite: options.OverwriteFolder = False,
    recipe: options.RecipeName = "default",
    backbone: Annotated[str | None, Option(metavar="NAME", help="A transformer to start posts and words from.")] = None,
    steps: Annotated[int | None, Option(metavar="N", help="Default: the recipe's, sized to the corpus.")] = None,
    objectives: Annotated[
        str | None, Option(metavar="NAME,...", help="Some of post,word,emoji,post-emoji,post-word,word-emoji.")
    ] = None,
    max_emojis: Annotated[int | None, Option(metavar="K", help="Keep the K most frequent emojis.")] = None,
    window: Annotated[int | None, Option(metavar="N", help="Link an emoji to N words on each side.")] = None,
    lexicon: options.LexiconFile = None,
    text: options.Text = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    seed: options.Seed = 0,
    device: options.Device = None,
    ray: options.Ray = None,
) -> None:
    """Learn emoji, word and text vectors from unlabelled posts. Run it again to resume."""
    keywords = options.as_keywords(locals())
    with on_ray(ray):
        vectors = emojigraph.pretrain(**keywords)
    print(f"Saved vectors of your {vectors.emojis_seen:,} emojis and {len(vectors.words):,} words in {output}")
    if vectors.meanings:
        print(f"{len(vectors.meanings):,} have a meaning of their own here. Add --embeddings {output} to predict.")
