"""Today's score without some of its inputs: a card loses their lines, and a column of scores gets a correction."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.scorecard import DECIMALS, Bin, Bins, Scorecard, bin_places, read_values
from fairdesk.engine.policies.models.usual_values import round_edges
from fairdesk.engine.policies.scores import CardScore, Score
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Floats

BANDS = np.array([0.02, 0.05, *np.arange(1, 10) / 10, 0.95, 0.98])
MOST_CATEGORIES = 30


def without(score: Score, names: Collection[str]) -> Score | None:
    """The score with those inputs held at their best points. None if it is no card, or has no other input."""
    if not (dropped := set(names) & set(score.columns())) or score.column:
        return score
    if not (card := score.card) or len(dropped) == len(card.names):
        return None
    held = sum(best for name, best in card.best_points(score.higher_is_better).items() if name in dropped)
    kept = {column: bins for column, bins in zip(card.inputs, card.bins, strict=True) if column.name not in dropped}
    shorter = Scorecard.of(list(kept), list(kept.values()), card.base + held, card.base)
    return CardScore(shorter, score.higher_is_better)


def reweighted(score: Score, weights: Mapping[str, float]) -> Score | None:
    """A card on which what each input loses against its best points is multiplied by its weight."""
    if not (card := score.card) or not weights:
        return score
    lines = []
    for (name, best), bins in zip(card.best_points(score.higher_is_better).items(), card.bins, strict=True):
        weight = weights.get(name, 1.0)
        moved = (replace(x, points=round(best + weight * (x.points - best), DECIMALS), before=x.points) for x in bins)
        lines.append(bins if weight == 1 else tuple(moved))
    weighted = CardScore(Scorecard.of(card.inputs, lines, card.base, card.base_before), score.higher_is_better)
    return without(weighted, [name for name, weight in weights.items() if not weight])


@dataclass(frozen=True)
class Imitation:
    """A card that imitates a column of scores, and the share of their variance that it accounts for.

    A probability is imitated in log-odds, and is corrected by as much as would be right `around` today's cut-off.
    """

    score: Score
    card: Scorecard
    fit: float
    around: float | None

    def without(self, names: Collection[str], weights: Mapping[str, float] | None = None) -> Score:
        """The column, plus the points that bring each of those inputs up to its best, or down to its weight."""
        assert self.score.column
        inputs = [Input(self.score.column, "number")]
        lines: list[Bins] = [(Bin("range", label=self.score.column, share=1.0), Bin("missing"))]
        for column, bins in zip(self.card.inputs, self.card.bins, strict=True):
            if column.name in names:
                parts = np.array([each.points for each in bins])
                moves = (parts.max() if self.score.higher_is_better else parts.min()) - parts
                moves *= 1 - (weights or {}).get(column.name, 0.0)
                if self.around is not None:
                    moves = self.around - expit(logit(self.around) - moves)
                moves = np.round(moves, min(6, 2 - math.floor(math.log10(np.abs(moves).max() or 1.0)))) + 0.0
                inputs.append(column)
                lines.append(tuple(replace(x, points=move) for x, move in zip(bins, moves.tolist(), strict=True)))
        return CardScore(Scorecard.of(inputs, lines, 0.0, corrects=True), self.score.higher_is_better)


def imitate(score: Score, values: Floats, cutoff: float, rows: Portfolio, inputs: Collection[Input]) -> Imitation:
    """By least squares on bands of each input. It needs no outcome."""
    is_chance = np.nanmin(values) >= 0 and np.nanmax(values) <= 1 and 0 < cutoff < 1
    target = logit(np.clip(values, 1e-4, 1 - 1e-4)) if is_chance else values
    weight = rows.weight * np.isfinite(target) / rows.weight.mean()
    target = np.where(weight > 0, target, 0.0)
    target = target - weight @ target / weight.sum()
    columns = [replace(each, fill=None) for each in inputs]
    by_input = [bands_of(each, rows, BANDS) for each in columns]
    starts = np.cumsum([0, *map(len, by_input)])
    lines = zip(columns, by_input, starts.tolist(), strict=False)
    places = np.column_stack([at + bin_places(x, bins, read_values(x, rows.table)) for x, bins, at in lines])
    ends = np.arange(0, places.size + 1, len(columns))
    design = csr_array((np.ones(places.size), places.ravel(), ends), (len(rows), starts[-1]))
    products = (design.T @ design.multiply(weight[:, None])).toarray()
    points = np.linalg.solve(products + np.eye(starts[-1]), design.T @ (weight * target))
    fit = 1 - weight @ (target - design @ points) ** 2 / (weight @ target**2 or 1.0)
    shares = products.diagonal() / weight.sum()
    scored = [
        tuple(replace(each, points=float(points[at]), share=float(shares[at])) for at, each in enumerate(bins, start))
        for bins, start in zip(by_input, starts.tolist(), strict=False)
    ]
    return Imitation(score, Scorecard.of(columns, scored, 0.0), float(fit), cutoff if is_chance else None)


def bands_of(column: Input, rows: Portfolio, quantiles: Floats) -> Bins:
    """Bins that no outcome shapes: between the quantiles of a number, or for each of the commonest categories."""
    values = read_values(column, rows.table)
    if column.type == "text":
        source, sizes = rows.table.column(column.name), np.bincount(values[values >= 0].astype(np.intp))
        shown = dict(zip(source.keys, source.cells.categories.tolist(), strict=True))
        commonest = sorted(x for x in np.argsort(-sizes, kind="stable")[:MOST_CATEGORIES].tolist() if sizes[x])
        listed = (Bin("values", values=(shown[column.categories[place]],)) for place in commonest)
        return *listed, Bin("other"), Bin("missing")
    filled = np.isfinite(values)
    edges = round_edges(values[filled], rows.weight[filled], quantiles) if filled.any() else []
    return *(Bin("range", low, high) for low, high in pairwise([None, *edges, None])), Bin("missing")
