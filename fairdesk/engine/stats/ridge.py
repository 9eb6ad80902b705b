"""The linear or logistic regression from which the trees start. Its penalty keeps it finite on separated rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from fairdesk.engine.base import Check
from fairdesk.engine.reading.table import Codes, Floats
from fairdesk.engine.stats.features import Encoded, Feature

MOST_STEPS, MOST_HALVINGS = 50, 30
CONVERGED = 0.05
"""A step that promises less than this in log-likelihood is the last."""


@dataclass(frozen=True, eq=False)
class Ridge:
    """A fitted ridge regression. `effects` has each feature's effect at each of its codes."""

    intercept: float
    effects: list[Floats]

    def margins(self, encoded: Encoded) -> Floats:
        parts = (effect[codes] for effect, codes in zip(self.effects, encoded, strict=True))
        return sum(parts, np.full(encoded.shape[1], self.intercept))


def loss(margins: Floats, values: Floats, weight: Floats, binary: bool) -> float:
    """Minus the log-likelihood."""
    if not binary:
        return float(weight @ (values - margins) ** 2) / 2
    return float(weight @ (np.log1p(np.exp(-np.abs(margins))) + np.maximum(margins, 0) - values * margins))


class RidgeProblem:
    """A ridge regression, set up to be solved.

    The coefficients are the intercept, the features' terms, and then the levels of the categories that have many.
    """

    def __init__(self, features: list[Feature], encoded: Encoded, values: Floats, binary: bool) -> None:
        self._features, self._values, self._binary = features, values, binary
        terms = (each.terms[codes] for each, codes in zip(features, encoded, strict=True))
        self._terms = np.hstack([np.ones((len(values), 1)), *terms])
        self._levels: list[Codes] = []
        self._dense = size = self._terms.shape[1]
        for each, codes in zip(features, encoded, strict=True):
            if not each.terms.size:
                self._levels.append(codes.astype(np.intp) + size)
                size += len(each.terms)
        self._penalty = np.full(size, 1.0 if binary else 0.2)
        self._penalty[0] = 1e-4

    def solve(self, weight: Floats, check: Check, start: Floats | None = None) -> Floats:
        """Newton's method, with each step halved until it lowers the penalised loss."""
        coefficients = np.zeros(len(self._penalty)) if start is None else start
        margins, lowest = self._tried(coefficients, weight)
        for _ in range(MOST_STEPS):
            check()
            fitted = expit(margins) if self._binary else margins
            gradient = self._summed(weight * (self._values - fitted)) - self._penalty * coefficients
            step = self._step(weight * fitted * (1 - fitted) if self._binary else weight, gradient)
            if not self._binary or step @ gradient / 2 < CONVERGED:
                return coefficients + step
            for _ in range(MOST_HALVINGS):
                margins, reached = self._tried(coefficients + step, weight)
                if reached < lowest:
                    break
                step = step / 2
            else:
                break
            coefficients, lowest = coefficients + step, reached
        return coefficients

    def fitted(self, coefficients: Floats) -> Ridge:
        effects, term, level = [], 1, self._dense
        for each in self._features:
            codes, terms = each.terms.shape
            effects.append(each.terms @ coefficients[term : term + terms] if terms else coefficients[level:][:codes])
            term, level = term + terms, level + (0 if terms else codes)
        return Ridge(float(coefficients[0]), effects)

    def _tried(self, coefficients: Floats, weight: Floats) -> tuple[Floats, float]:
        margins = self._margins(coefficients)
        return margins, loss(margins, self._values, weight, self._binary) + float(self._penalty @ coefficients**2) / 2

    def _margins(self, coefficients: Floats) -> Floats:
        return sum((coefficients[codes] for codes in self._levels), self._terms @ coefficients[: self._dense])

    def _summed(self, values: Floats) -> Floats:
        sums = np.zeros(len(self._penalty))
        sums[: self._dense] = values @ self._terms
        return sum((np.bincount(codes, values, len(sums)).astype(float) for codes in self._levels), sums)

    def _step(self, curvature: Floats, gradient: Floats) -> Floats:
        """Thousands of levels make too large a matrix to invert, so with them the step is by conjugate gradients."""
        dense, scaled = self._dense, self._terms * np.sqrt(curvature)[:, None]
        # Under very heavy weights the penalty alone would be lost in rounding.
        penalty = self._penalty + 1e-12 * curvature.sum()
        hessian = scaled.T @ scaled + np.diag(penalty[:dense])
        if not self._levels:
            return np.asarray(np.linalg.solve(hessian, gradient), float)
        from scipy.sparse.linalg import LinearOperator, cg

        inverse, diagonal = np.linalg.inv(hessian), (self._summed(curvature) + penalty)[dense:]
        shape = len(gradient), len(gradient)
        whole = LinearOperator(shape, lambda x: self._summed(curvature * self._margins(x)) + penalty * x, dtype=float)
        rough = LinearOperator(shape, lambda x: np.append(inverse @ x[:dense], x[dense:] / diagonal), dtype=float)
        return np.asarray(cg(whole, gradient, rtol=1e-4, maxiter=100, M=rough)[0])
