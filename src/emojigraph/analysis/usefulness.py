"""Whether a model is any use, in plain words."""

from emojigraph.analysis.evaluation import FEW_ROWS, Evaluation

_WEAK, _GOOD = 0.25, 0.65  # of the way from guessing to no mistakes


def usefulness(held_out: Evaluation | None) -> str:
    if held_out is None or held_out.beats_chance is None:
        return "There is no telling yet whether this model is any use."
    if held_out.rows < FEW_ROWS:
        return "Too few posts were held out to tell whether this model is any use."
    metric, score = next(iter(held_out.metrics.items()))
    guessing = max(held_out.chance[metric].value, held_out.by_frequency[metric].value)
    if not held_out.beats_chance:
        return "Do not rely on this model: guessing does about as well."
    if score.low <= held_out.by_frequency[metric].value:
        return "Do not rely on this model: giving every post the commonest answer does about as well."
    skill = (score.value - guessing) / (1 - guessing)
    if skill < _WEAK:
        return "This model is of little use for one post. It beats guessing only by enough to show trends in many."
    if skill < _GOOD:
        return "This model is useful, but makes many mistakes. Check any single answer that matters."
    return "This model is useful: it gets most posts right."
