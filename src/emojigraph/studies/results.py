"""A study's table: each variant's mean score, and two tests of its difference from the reference."""

import re
from typing import Any

import numpy as np
from scipy import stats

from emojigraph.analysis.evaluation import TOP, Answers
from emojigraph.errors import InputError
from emojigraph.numeric import Floats

_LABEL_METRICS = ("weighted_f1", "macro_f1", "accuracy")


def metric_for(name: str | None, ranked: bool) -> tuple[str, int]:
    """The metric, and how many categories of a ranking it looks at."""
    name = name.lower() if name else f"map@{TOP}" if ranked else _LABEL_METRICS[0]
    if not (re.fullmatch(r"(map|recall)@[1-9]\d*", name) if ranked else name in _LABEL_METRICS):
        raise InputError(
            f'--metric cannot be "{name}" here. Use {"map@K or recall@K" if ranked else ", ".join(_LABEL_METRICS)}.'
        )
    return name, int(name.partition("@")[2] or 1)


class Measured:
    """One variant's runs on the same held-out rows."""

    def __init__(self, answers: Answers, metric: str, runs: list[Floats]) -> None:
        self._answers = answers
        self.draws = np.stack([answers.draws(scores)[metric] for scores in runs])
        """(runs, 1 + resamples)."""
        counts = answers.truth.sum(0)
        weights = counts > 0 if metric == "macro_f1" else counts
        by_class = [answers.by_class(scores) for scores in runs]
        self.precision, self.recall = (
            np.mean([np.average(parts[name], weights=weights) for parts in by_class])
            for name in ("precision", "recall")
        )

    @property
    def score(self) -> float:
        return round(float(self.draws[:, 0].mean()), 4)

    def lead_over(self, other: "Measured") -> dict[str, Any]:
        """It is real if it holds over resampled posts, and over the seeds: in every run, or by the t-test."""
        lead = self._answers.interval(self.draws.mean(0) - other.draws.mean(0), -1)
        own, others = self.draws[:, 0], other.draws[:, 0]
        is_real = bool(lead.low > 0 and (own.min() > others.max() or (_t_test(own, others) or 1) < 0.05))
        return {"lead": lead.value, "lead_low": lead.low, "lead_high": lead.high, "is_behind": is_real}

    def beside(self, reference: "Measured") -> dict[str, Any]:
        own, other = self.draws[:, 0], reference.draws[:, 0]
        score, gains = self._answers.interval(self.draws.mean(0)), self.draws.mean(0) - reference.draws.mean(0)
        row: dict[str, Any] = {"score": score.value, "precision": self.precision, "recall": self.recall}
        row |= {
            "spread": own.std(ddof=1) if len(own) > 1 else None,
            "p_value": None,
            "low": score.low,
            "high": score.high,
        }
        row |= dict.fromkeys(["difference", "difference_low", "difference_high", "bootstrap_p"])
        if reference is not self:
            gain, rarer = self._answers.interval(gains, -1), min((gains[1:] <= 0).sum(), (gains[1:] >= 0).sum())
            row |= {"difference": gain.value, "difference_low": gain.low, "difference_high": gain.high}
            row |= {"p_value": _t_test(own, other), "bootstrap_p": min(2 * (rarer + 1) / len(gains), 1.0)}
        return {name: value if value is None else round(float(value), 4) for name, value in row.items()}


def _t_test(own: Floats, other: Floats) -> float | None:
    """Welch's two-sample test. Runs that never differ give it nothing to go on."""
    if len(own) < 2 or not (np.ptp(own) or np.ptp(other)):
        return None
    summaries = (part for runs in (own, other) for part in (runs.mean(), runs.std(ddof=1), len(runs)))
    return float(stats.ttest_ind_from_stats(*summaries, equal_var=False).pvalue)
