"""The lender's own mix of races, from the applicants who declared theirs or from the study's `shares`.

Names cannot settle it: in much of the South, White people bear the surnames that Black people bear nationally.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import chdtri, log_softmax, softmax

from fairdesk.engine.base import Message, say
from fairdesk.engine.portfolio.estimation.probabilities import Doubt, Probabilities, for_certain
from fairdesk.engine.reading.table import Codes, Floats
from fairdesk.engine.study.estimation import RACES, census_group

_CLASSES = np.array([*RACES, "unknown"])
_NONE = np.zeros(len(_CLASSES))
_SETTLED = np.eye(len(_CLASSES))[:, np.isin(_CLASSES, RACES[2:4])]
UNKNOWN_MIX = Doubt(_SETTLED, np.isin(_CLASSES, ["Black", *RACES[4:]]), _NONE)
"""Names settle the shares of Hispanic and Asian applicants alone."""
KNOWN_MIX = Doubt(np.empty((len(_CLASSES), 0)), _NONE > 0, _NONE)
ERROR_OF_MIX, ERROR_OF_NAMES = 0.4, 1.5
"""A gap's relative error, times the root of the group's declared rows: as the mix is corrected, or the names too."""
ENOUGH_DECLARED, FEWEST_DECLARED, BY_CHANCE = 300, 30, 0.005
LEAST_CHANCE, LEAST_SHARE = 1e-4, 1e-4
PRIORS = np.array([0.5, 2.0, 4.0])
"""The precision of a normal prior on each coefficient, which steadies a race that few declared."""


@dataclass(frozen=True, eq=False)
class Mix:
    """A correction of the probabilities, and of those from the place alone.

    Each has a line for each race, with what is added to its log-odds: a constant, another for the rows with no place,
    and a multiple of what the names add. `doubt` is what then remains in doubt.
    """

    of_names: Floats
    of_places: Floats
    doubt: Doubt = KNOWN_MIX

    @property
    def is_known(self) -> bool:
        return not self.doubt.unsettled.any()

    def after(self, first: "Mix | None") -> "Mix":
        """Both corrections in one. This one must not weigh the names."""
        if first is None:
            return self
        of_names = first.of_names + np.pad(self.of_names, ((0, 0), (0, first.of_names.shape[1] - 2)))
        return Mix(of_names, first.of_places + self.of_places, replace(self.doubt, errors=first.doubt.errors))

    def applied(self, rows: Probabilities) -> Probabilities:
        at, lines = np.flatnonzero(~rows.certain), []
        terms = _terms(rows.take(at))
        for chances, coefficients in ((rows.chances, self.of_names), (rows.from_place, self.of_places)):
            lines.append(chances.copy())
            lines[-1][:-1, at] = softmax(_logs(chances[:, at]) + _added(coefficients, terms), axis=0)
        rows = replace(rows, chances=lines[0], by_place=lines[1], doubt=self.doubt, uncorrected=rows.chances)
        return replace(rows, usual=lines[0] @ ~rows.certain / max(1, len(at)))


def mix_of_declared(rows: Probabilities, declared: Codes, weight: Floats) -> tuple[Mix | None, Message | None]:
    """The correction that the declared rows teach, if they are enough or disagree with the estimate; and how they do.

    `rows` are their probabilities as if they had not declared.
    """
    if weight.sum() < FEWEST_DECLARED:
        return None, None
    truth, terms = for_certain(declared, len(RACES)), _terms(rows)
    of_mix, mix_gain = _fit(_logs(rows.chances), terms[:2], truth, weight, PRIORS[:2])
    of_names, names_gain = _fit(_logs(rows.chances), terms, truth, weight, PRIORS)
    of_places, _ = _fit(_logs(rows.from_place), terms[:2], truth, weight, PRIORS[:2])
    beyond_chance = chdtri(len(RACES) - 1, BY_CHANCE) / 2
    names_differ, known = names_gain - mix_gain > beyond_chance, weight.sum() >= ENOUGH_DECLARED
    errors = (ERROR_OF_NAMES if names_differ else ERROR_OF_MIX) / np.sqrt(np.append(truth @ weight, np.inf) + 10)
    doubt = replace(KNOWN_MIX if known else UNKNOWN_MIX, errors=errors)
    mix = Mix(of_names if names_differ else of_mix, of_places, doubt)
    if not names_differ and mix_gain < beyond_chance:
        return mix if known else None, None
    found, expected = truth @ weight, rows.chances[:-1] @ weight
    worst = int(np.argmax(np.abs(found - expected) / np.sqrt(found + expected + 1)))
    shares = {"found": found[worst] / weight.sum(), "expected": expected[worst] / weight.sum()}
    return mix, say("mix.counts", rows=round(weight.sum()), group=RACES[worst], **shares)


def mix_of_shares(rows: Probabilities, shares: Mapping[str, float], weight: Floats) -> Mix:
    """The correction under which the races add up to their shares of the applicants whose race is not unknown.

    What the shares leave goes to the other races, in proportion to their probabilities.
    """
    given = {census_group(name): share for name, share in shares.items()}
    wanted, sizes = np.array([given.get(race, np.nan) for race in RACES]), rows.chances[:-1] @ weight
    others = (sizes + LEAST_SHARE) * np.isnan(wanted)
    wanted = np.nan_to_num(wanted) + max(1 - np.nansum(wanted), 0) * others / (others.sum() or 1)
    left = np.maximum(wanted / wanted.sum() * sizes.sum() - rows.chances[:-1] @ (weight * rows.certain), 0)
    left = np.maximum(left / (left.sum() or 1), LEAST_SHARE)
    own = rows.take(at := np.flatnonzero(~rows.certain & (weight > 0)))
    terms, truth = _terms(own)[:2], (left / left.sum())[:, None]
    fits = [_fit(_logs(each), terms, truth, weight[at], np.full(2, 1e-6))[0] for each in (own.chances, own.from_place)]
    return Mix(fits[0], fits[1])


def doubt_of_given(groups: Iterable[str]) -> Doubt | None:
    """The file's own probabilities of race come of names too, and at the neighbours' mix."""
    unsettled = np.array([*(census_group(name) in RACES[1:] for name in groups), False])
    return Doubt(np.empty((len(unsettled), 0)), unsettled, np.zeros(len(unsettled))) if unsettled.any() else None


def _logs(chances: Floats) -> Floats:
    return np.log(np.maximum(chances[:-1], LEAST_CHANCE**2))


def _terms(rows: Probabilities) -> list[Floats]:
    """What a correction's coefficients multiply: each is for all the races, or has a line for each."""
    of_names = np.log((rows.chances[:-1] + LEAST_CHANCE) / (rows.from_place[:-1] + LEAST_CHANCE))
    return [np.ones(len(rows)), rows.unplaced.astype(float), of_names - of_names[0]]


def _added(coefficients: Floats, terms: list[Floats]) -> Floats:
    return np.asarray(sum(own[:, None] * term for own, term in zip(coefficients.T, terms, strict=False)))


def _fit(logs: Floats, terms: list[Floats], truth: Floats, weight: Floats, priors: Floats) -> tuple[Floats, float]:
    """A multinomial logistic regression that starts from `logs`, and its gain in log-likelihood."""
    total = max(float(weight.sum()), 1.0)

    def loss(flat: Floats) -> tuple[float, Floats]:
        coefficients = flat.reshape(len(RACES), -1)
        fitted = log_softmax(logs + _added(coefficients, terms), axis=0)
        excess, pull = np.exp(fitted) - truth, priors * coefficients
        slopes = np.transpose([(excess * term) @ weight for term in terms]) + pull
        return ((pull * coefficients).sum() / 2 - (truth * fitted).sum(axis=0) @ weight) / total, slopes.ravel() / total

    start = np.zeros(len(RACES) * len(terms))
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-13, "gtol": 1e-7})
    return found.x.reshape(len(RACES), -1), (loss(start)[0] - found.fun) * total
