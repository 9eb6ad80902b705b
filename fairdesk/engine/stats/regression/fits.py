"""Least squares, and the logit by Newton's method, with or without Firth's penalty. Weights are frequencies."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import LinAlgError, cholesky, solve_triangular
from scipy.special import expit

from fairdesk.engine.base import Check
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.regression.terms import Design

COLLINEAR = 1e-10
"""A term is left out if the earlier ones leave less than this share of its sum of squares."""
MOST_STEPS, MOST_FIRTH_STEPS, MOST_HALVINGS = 50, 300, 30
SETTLED = 1e-7
"""A logit has converged once a step moves no coefficient by more than this share of its size or its error."""
MOST_INFLATION = 1e12
"""Of a coefficient's variance, by the other terms. Beyond it several terms together separate some rows, whose
chances will soon be lost in rounding: the steps would then stop, as if the logit had converged."""


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted regression. `loss` is the residual sum of squares, or minus the log-likelihood.

    `pull` is Newton's step on the likelihood alone, away from the coefficients that Firth's penalty holds.
    The separation is `complete` if every 1 is on one side of the fit, and every 0 on the other.
    """

    coefficients: Floats
    covariance: Floats
    loss: float
    pull: Floats | None = None
    complete: bool = False


def cross_products(design: Design) -> tuple[Floats, Floats]:
    """The weighted sums of each term times each other, and of each term times the values."""
    size = len(design.terms)
    squares, with_values = np.zeros((size, size)), np.zeros(size)
    for terms, values, weight in design.blocks():
        with_values += terms @ (weight * values)
        terms *= np.sqrt(weight)
        squares += terms @ terms.T
    return squares, with_values


def independent_terms(squares: Floats) -> tuple[list[int], dict[int, list[int]]]:
    """The places of the terms that add to the earlier ones; and for each other, the terms that it is made of."""
    sizes = np.sqrt(np.diag(squares))
    sizes = np.where(sizes > 0, sizes, 1)
    scaled, factor = squares / np.outer(sizes, sizes), np.eye(len(squares))
    kept, made_of = [0], {}
    for place in range(1, len(squares)):
        lower = factor[: len(kept), : len(kept)]
        along = solve_triangular(lower, scaled[kept, place], lower=True)
        if (rest := scaled[place, place] - along @ along) > COLLINEAR:
            factor[len(kept), : len(kept) + 1] = [*along, np.sqrt(rest)]
            kept.append(place)
        else:
            shares = np.abs(solve_triangular(lower.T, along))
            made_of[place] = [other for other, share in zip(kept, shares, strict=True) if share > 1e-6]
    return kept, made_of


def least_squares(design: Design, squares: Floats, with_values: Floats) -> Fit:
    root = _inverse_root(squares)
    coefficients = root.T @ (root @ with_values)
    loss = sum(float(weight @ (values - coefficients @ terms) ** 2) for terms, values, weight in design.blocks())
    return Fit(coefficients, root.T @ root * loss / (design.weight.sum() - len(squares)), loss)


@dataclass(frozen=True, eq=False)
class _Point:
    """The likelihood at some coefficients. `root` times its transpose is the inverse of the information."""

    coefficients: Floats
    loss: float
    score: Floats
    information: Floats
    root: Floats
    tells_all: bool

    @property
    def penalised_loss(self) -> float:
        return self.loss + float(np.log(np.diag(self.root)).sum())


def logit(design: Design, start: Floats, check: Check) -> Fit | None:
    """Fit a logit by maximum likelihood. None under separation, where the coefficients grow without end."""
    point = _at(design, start)
    for _ in range(MOST_STEPS):
        check()
        if point is None or point.tells_all:
            return None
        covariance = point.root.T @ point.root
        if (np.diag(covariance) * np.diag(point.information)).max() > MOST_INFLATION:
            return None
        step = covariance @ point.score
        # The error is no yardstick here, since it too grows under separation. No term is larger than 1.
        if (np.abs(step) <= SETTLED * np.maximum(np.abs(point.coefficients), 0.01)).all():
            return Fit(point.coefficients + step, covariance, point.loss)
        point = _descend(design, point, step, lambda each: each.loss)
    return None


def firth(design: Design, start: Floats, check: Check) -> Fit | None:
    """Firth's penalised likelihood (1993), which is finite under separation. None if it does not converge."""
    point = _at(design, start)
    for _ in range(MOST_FIRTH_STEPS):
        check()
        if point is None:
            return None
        score, curvature = point.score.copy(), point.information.copy()
        for terms, _, weight in design.blocks():
            chance = expit(np.clip(point.coefficients @ terms, -200, 200))
            spread = chance * (1 - chance)
            whitened = point.root @ terms
            leverage = weight * spread * np.einsum("ij,ij->j", whitened, whitened)
            score += terms @ (leverage * (0.5 - chance))
            terms *= np.sqrt(leverage * spread)
            curvature += terms @ terms.T
        try:
            root, covariance = _inverse_root(curvature), point.root.T @ point.root
        except (LinAlgError, ValueError):
            return None
        step = root.T @ (root @ score)
        if (np.abs(step) <= SETTLED * np.sqrt(np.diag(covariance))).all():
            return Fit(point.coefficients, covariance, point.loss, covariance @ point.score, point.tells_all)
        point = _descend(design, point, step, lambda each: each.penalised_loss)
    return None


def _descend(design: Design, point: _Point, step: Floats, loss: Callable[[_Point], float]) -> _Point | None:
    """Take a step, halved until the loss is no worse, but for rounding."""
    for halvings in range(MOST_HALVINGS):
        after = _at(design, point.coefficients + step / 2**halvings)
        if after and loss(after) <= loss(point) + 1e-11 * (1 + abs(loss(point))):
            return after
    return None


def _at(design: Design, coefficients: Floats) -> _Point | None:
    """The likelihood at those coefficients, or None where the information is singular."""
    size, loss, tells_all = len(coefficients), 0.0, True
    score, information = np.zeros(size), np.zeros((size, size))
    for terms, values, weight in design.blocks():
        log_odds = coefficients @ terms
        tells_all = tells_all and bool((np.sign(log_odds) == 2 * values - 1).all() and log_odds.all())
        # Worked from the smaller of the two chances, which keeps its digits where the larger rounds to 1.
        likely, odds = log_odds > 0, np.exp(-np.minimum(np.abs(log_odds), 200))
        smaller = odds / (1 + odds)
        loss += float(weight @ (np.log1p(odds) + (likely - values) * log_odds))
        score += terms @ (weight * (values - likely + np.where(likely, smaller, -smaller)))
        terms *= np.sqrt(weight * smaller * (1 - smaller))
        information += terms @ terms.T
    try:
        return _Point(coefficients, loss, score, information, _inverse_root(information), tells_all)
    except (LinAlgError, ValueError):
        return None


def _inverse_root(matrix: Floats) -> Floats:
    return np.asarray(solve_triangular(cholesky(matrix, lower=True), np.eye(len(matrix)), lower=True))
