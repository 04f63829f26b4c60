"""The main job, from a table of posts to a model and its report."""

from dataclasses import replace
from pathlib import Path

from emojigraph.models import dataset, training
from emojigraph.models.model import Model
from emojigraph.models.settings import Settings
from emojigraph.pretraining.embeddings import Embeddings
from emojigraph.progress import log
from emojigraph.reports.training import render, tell
from emojigraph.tables.names import TEXT_ROLES
from emojigraph.tables.table import Table


def train(
    table: Table,
    settings: Settings,
    corpus: Table | None,
    test: Table | None,
    given: Embeddings | None,
    destination: Path | None,
) -> Model:
    data = dataset.prepare(table, settings, corpus, test)  # tokenizes, and splits before anything learns
    columns = " and ".join(f'"{table.roles[role]}"' for role in TEXT_ROLES if role in table.roles)
    log.info("Reading the posts in %s, and predicting %s", columns, data.target.describe())
    settings = training.settled(settings, data)
    vectors = training.vectors_for(data, settings, given, corpus is not None, destination)  # the graph, pre-trained
    model, findings = training.fit_and_score(data, settings, vectors, destination)  # features and a predictor
    model = replace(model, report=render(model, findings, table))
    tell(findings)
    return model
