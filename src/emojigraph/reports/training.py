"""The report that `train` writes."""

import numpy as np

from emojigraph.analysis.associations import Association
from emojigraph.analysis.usefulness import usefulness
from emojigraph.models.model import Model
from emojigraph.progress import log
from emojigraph.reports import plots
from emojigraph.reports.meanings import meanings_shown
from emojigraph.reports.pages import page
from emojigraph.tables.table import Table
from emojigraph.training.findings import Findings

_MAP_EMOJIS, _OF_EACH_KIND = 120, 5


def chance_verdict(findings: Findings) -> str:
    """Whether the model is of any use: beside guessing, and for a ranking also beside one fixed order."""
    if not (held_out := findings.held_out):
        return (
            "There is no score: rows that were picked, or that a model labelled, are no fair test. For one, label some "
            "posts drawn at random, and give them as --test."
        )
    fixed = findings.comparisons["majority"]
    guessing = f"guessing ({next(iter(held_out.chance.values())).value:.3f})"
    if findings.too_few:
        return f"That is too few posts to tell it from {guessing}."
    if not held_out.beats_chance:
        return f"There is no measurable difference from {guessing}."
    if not findings.data.target.ranked:
        return f"That is better than {guessing}."
    beside = "which is worse" if fixed.gain.low > 0 else "and the model is not measurably better than that"
    return f"That is better than {guessing}. Ranking by frequency scores {fixed.score.value:.3f}, {beside}."


def emoji_verdict(findings: Findings) -> str:
    """One sentence on what the emojis were worth, or for a corrected model, the corrections."""
    comparison = findings.comparisons.get("plain")
    if not findings.held_out:
        return ""
    if start := findings.comparisons.get("start"):
        change = f"{start.gain.value:+.3f}, 95% interval {start.gain.low:+.3f} to {start.gain.high:+.3f}"
        measurable = "a" if start.gain.excludes_zero else "no"
        return (
            f"The model that it started from scores {start.score.value:.3f}: {measurable} measurable change ({change})."
        )
    if findings.data.target.task == "emoji":
        return "The posts’ emojis were the answers, and were hidden from the model."
    if comparison is None:
        return "The model saw no emojis, so there is nothing to compare."
    if findings.too_few:
        return "Too few posts were held out to tell whether emojis help."
    gain = comparison.gain
    interval = f"95% interval {gain.low:+.3f} to {gain.high:+.3f}"
    if "features" in findings.comparisons:
        interval += ", measured on the feature model"
    if not gain.excludes_zero:
        return f"Emojis made no measurable difference ({gain.value:+.3f}, {interval})."
    return f"Emojis {'raised' if gain.value > 0 else 'lowered'} the score by {abs(gain.value):.3f} ({interval})."


def _clear(findings: Findings, band: str) -> list[tuple[str, Association]]:
    """The traits that clearly go with a band of popularity, with their kinds."""
    kinds = findings.drivers | {"emoji": findings.associations} if findings.drivers else {}
    clear = {kind: [one for one in found.by_class[band] if one.clear] for kind, found in kinds.items()}
    return [(kind, one) for kind, found in clear.items() for one in found[:_OF_EACH_KIND]]


def log_findings(findings: Findings) -> None:
    """Log the report's headlines."""
    for note in findings.notes:
        log.warning("%s", note)
    log.info("%s", usefulness(findings.held_out))
    if findings.held_out:
        log.info("Held out: %s", findings.held_out)
    log.info("%s %s", chance_verdict(findings), emoji_verdict(findings))
    if findings.data.target.task == "popularity":
        clear = " ".join(findings.popular_emojis)
        log.info('Emojis that clearly go with "high", as an association and not a cause: %s', clear or "none")


def render(model: Model, findings: Findings, table: Table) -> str:
    data, vectors = findings.data, model.embeddings
    emojis = data.inputs.terms.take(data.final).emojis
    counts = emojis.post_counts()
    common = emojis.commonest_emojis(_MAP_EMOJIS) or list(model.classes if model.target.task == "emoji" else ())
    return page(
        "training.html",
        table,
        model=model,
        backbone=model.settings["backbone"],
        findings=findings,
        data=data,
        usefulness=usefulness(findings.held_out),
        drivers={band: _clear(findings, band) for band in ("high", "low")},
        chance_verdict=chance_verdict(findings),
        verdict=emoji_verdict(findings),
        with_emojis=int((np.diff(emojis.offsets) > 0).sum()),
        distinct_emojis=int((counts > 0).sum()),
        authors=table.parsed["author"].drop_nulls().n_unique() if "author" in table.roles else None,
        labels=plots.emoji_map(common, vectors.emoji_vectors(common)),
        record=None if model.settings["start"] else vectors.record,
        meanings=meanings_shown(vectors.meanings, data.inputs.terms),
    )
