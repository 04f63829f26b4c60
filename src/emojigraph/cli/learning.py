"""Commands that train."""

from pathlib import Path
from typing import Annotated

from typer import Option

from emojigraph.cli.options import (
    Column,
    Corpus,
    Device,
    Encoding,
    Files,
    Folder,
    LexiconFile,
    OverwriteFolder,
    Ray,
    RecipeName,
    Seed,
    Task,
    Test,
    Text,
    Timezone,
    Tune,
    roles_of,
)
from emojigraph.cluster import on_ray


def train(
    files: Files,
    output: Folder,
    overwrite: OverwriteFolder = False,
    target: Annotated[
        str | None, Option(metavar="COLUMN", help="What to predict: a column, or a role such as likes.")
    ] = None,
    task: Task = None,
    preset: Annotated[
        str | None,
        Option(metavar="fast|accurate", help="accurate adds a transformer, and takes minutes. Default: fast."),
    ] = None,
    backbone: Annotated[
        str | None, Option(metavar="NAME", help="The accurate preset's transformer. Default: by the posts' language.")
    ] = None,
    frozen: Annotated[bool, Option("--frozen", help="Use the backbone as it is, with no fine-tuning.")] = False,
    ranker: Annotated[
        str | None,
        Option(metavar="pointwise|pairwise|lightgbm", help="One transformer ranker. Default: what measures best."),
    ] = None,
    tune: Tune = 0,
    with_columns: Annotated[
        list[str] | None, Option("--with", metavar="COLUMN,...", help="Other columns to use, such as followers,time.")
    ] = None,
    corpus: Corpus = None,
    embeddings: Annotated[
        str | None, Option(metavar="VECTORS", help="Use these vectors instead of pre-training.")
    ] = None,
    test: Test = None,
    recipe: RecipeName = "default",
    lexicon: LexiconFile = None,
    text: Text = None,
    column: Column = None,
    encoding: Encoding = None,
    timezone: Timezone = None,
    seed: Seed = 0,
    device: Device = None,
    ray: Ray = None,
) -> None:
    """Train a predictor, and write it with a report on how much the emojis helped."""
    from emojigraph import api
    from emojigraph.models.model import REPORT

    with on_ray(ray):
        api.train(
            [Path(file) for file in files],
            target,
            task=task,
            preset=preset,
            backbone=backbone,
            frozen=frozen,
            ranker=ranker,
            tune=tune,
            corpus=corpus or None,
            embeddings=embeddings,
            test=test,
            with_columns=",".join(with_columns or []),
            recipe=recipe,
            lexicon=lexicon,
            text=text,
            columns=roles_of(column),
            encoding=encoding,
            timezone=timezone,
            seed=seed,
            device=device,
            output=output,
            overwrite=overwrite,
        )
    print(f"Report: {Path(output) / REPORT}")


def pretrain(
    files: Files,
    output: Folder,
    overwrite: OverwriteFolder = False,
    recipe: RecipeName = "default",
    backbone: Annotated[str | None, Option(metavar="NAME", help="A transformer to start posts and words from.")] = None,
    steps: Annotated[int | None, Option(metavar="N", help="Default: the recipe's, sized to the corpus.")] = None,
    objectives: Annotated[
        str | None, Option(metavar="NAME,...", help="Some of post,word,emoji,post-emoji,post-word,word-emoji.")
    ] = None,
    max_emojis: Annotated[int | None, Option(metavar="K", help="Keep the K most frequent emojis.")] = None,
    window: Annotated[int | None, Option(metavar="N", help="Link an emoji to N words on each side.")] = None,
    lexicon: LexiconFile = None,
    text: Text = None,
    column: Column = None,
    encoding: Encoding = None,
    seed: Seed = 0,
    device: Device = None,
    ray: Ray = None,
) -> None:
    """Learn emoji, word and text vectors from unlabelled posts. Run it again to resume."""
    from emojigraph import api

    with on_ray(ray):
        vectors = api.pretrain(
            [Path(file) for file in files],
            recipe=recipe,
            backbone=backbone,
            steps=steps,
            objectives=objectives,
            max_emojis=max_emojis,
            window=window,
            lexicon=lexicon,
            text=text,
            columns=roles_of(column),
            encoding=encoding,
            seed=seed,
            device=device,
            output=output,
            overwrite=overwrite,
        )
    print(f"Saved vectors of your {vectors.emojis_seen:,} emojis and {len(vectors.words):,} words in {output}")
