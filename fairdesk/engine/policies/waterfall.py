"""One applicant's score, input by input."""

from typing import Literal, NamedTuple

from scipy.special import logit

from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.scores import Score


class Waterfall(NamedTuple):
    """A score as a `start` and each input's step. It is in a card's points, a model's log-odds, or money."""

    unit: Literal["points", "log_odds", "money"]
    start: float
    steps: dict[str, float]
    cutoff: float | None
    higher_is_better: bool = True


def waterfall_of(score: Score, applicant: Applicants, cutoff: float | None) -> Waterfall:
    if card := score.card:
        points = card.points(card.encode(applicant.model_table))[0].tolist()
        start, steps = card.base, dict(zip(card.names, points, strict=True))
    elif model := score.model:
        *parts, start = applicant.contributions(model)[0].tolist()
        steps, edge = dict(zip(model.names, parts, strict=True)), float(logit(cutoff)) if cutoff else None
        return Waterfall("log_odds", start, steps, edge, score.higher_is_better)
    else:
        start, steps = 0.0, dict.fromkeys(score.columns(), float(score.values(applicant)[0]))
    return Waterfall("points", start, steps, cutoff, score.higher_is_better)
