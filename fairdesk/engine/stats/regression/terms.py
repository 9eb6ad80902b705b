"""The terms of a regression: a line for each number, and an indicator for each group, category and band."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairdesk.engine.base import Message, say
from fairdesk.engine.portfolio.banding import weighted_median
from fairdesk.engine.portfolio.grouping import Grouping
from fairdesk.engine.portfolio.privacy import nameable_keys
from fairdesk.engine.reading.table import Codes, Column, Flags, Floats
from fairdesk.engine.stats.regression.results import Label
from fairdesk.engine.study.cells import cell_key, cell_text

MANY_LEVELS, MOST_LEVELS, RARE_LEVEL = 20, 60, 30
"""Of more than `MANY_LEVELS` categories, at most `MOST_LEVELS` have a term: those of `RARE_LEVEL` applicants."""
CELLS_AT_ONCE = 2**18


@dataclass(frozen=True, eq=False)
class Term:
    """One term's values. A number's are less its `centre` and over its `scale`, which keeps the sums exact enough."""

    label: Label
    values: NDArray[Any]
    note: Message | None = None
    centre: float = 0.0
    scale: float = 1.0


@dataclass(frozen=True, eq=False)
class Design:
    """The terms, the intercept first, on the rows of `values`. The matrix is only ever held a block at a time."""

    terms: Sequence[Term]
    values: Floats
    weight: Floats

    def blocks(self) -> Iterator[tuple[Floats, Floats, Floats]]:
        """Some rows' terms (a line for each term), values and weights."""
        size = max(CELLS_AT_ONCE // len(self.terms), 2048)
        for start in range(0, len(self.values), size):
            rows = slice(start, start + size)
            yield np.array([term.values[rows] for term in self.terms], float), self.values[rows], self.weight[rows]

    def only(self, places: Sequence[int]) -> "Design":
        return replace(self, terms=[self.terms[place] for place in places])

    def to_own_units(self) -> Floats:
        """The matrix that turns the terms' coefficients into those of the controls as the file has them."""
        matrix = np.diag([1 / term.scale for term in self.terms])
        matrix[0] -= [term.centre / term.scale for term in self.terms]
        return matrix


def group_terms(grouping: Grouping) -> list[Term]:
    others = (group for group in grouping.names if group != grouping.reference)
    note = say("regression.against", level=grouping.reference)
    return [Term(Label("group", level=group), grouping.weights(group).astype(np.float32), note) for group in others]


def control_terms(column: Column, weight: Floats, bands: Sequence[float]) -> list[Term]:
    """A control's terms. One with a single value gets a term of zeros, which is left out as any other constant."""
    name, terms = column.name, []
    missing = np.ones(len(weight), bool)
    if column.numbers is not None and (filled := np.isfinite(column.numbers)).any():
        numbers, missing = np.where(filled, column.numbers, np.nan), ~filled
        terms += _bands(name, numbers, bands) if bands else [_line(name, numbers, weight)]
    if column.text is not None and (column.text.codes >= 0).any():
        levels = _levels(name, column.text.codes, column.text.categories.tolist(), weight, nameable_keys(column))
        terms += _against_first(levels) if missing.all() else levels
        missing &= column.text.codes < 0
    if missing.any() and not missing.all():
        median = next((term.centre for term in terms if term.label.kind == "number"), None)
        note = None if median is None else say("regression.against_median", median=median)
        terms.append(Term(Label("missing", name), missing, note))
    return terms or [Term(Label("number", name), np.zeros(len(weight), bool))]


def _line(name: str, numbers: Floats, weight: Floats) -> Term:
    """A number's term. A missing one is set to the median, so its indicator compares it with a middling applicant."""
    centre = weighted_median(numbers, weight) if np.isnan(numbers).any() else float(np.median(numbers))
    assert centre is not None
    centred = np.nan_to_num(numbers - centre)
    scale = float(np.abs(centred).max()) or 1.0
    return Term(Label("number", name), centred / scale, None, centre, scale)


def _bands(name: str, numbers: Floats, bands: Sequence[float]) -> list[Term]:
    """The indicators of a number's bands. A number that equals a cut-off is in the band above it."""
    terms = []
    for low, high in pairwise(sorted({-np.inf, np.inf, *(edge for edge in bands if np.isfinite(edge))})):
        if (members := (numbers >= low) & (numbers < high)).any():
            ends = (f"{sign}{cell_text(edge)}" for sign, edge in (("≥", low), ("<", high)) if np.isfinite(edge))
            terms.append(Term(Label("level", name, ", ".join(ends)), members))
    return _against_first(terms)


def _levels(name: str, codes: Codes, categories: list[str], weight: Floats, nameable: Container[str]) -> list[Term]:
    """The categories' indicators: by the alphabet, then those that may not be named, and last the pooled ones."""
    sizes = np.bincount(codes[codes >= 0], weight[codes >= 0])
    kept = present = np.flatnonzero(sizes).tolist()
    if len(present) > MANY_LEVELS:
        common = (code for code in present if sizes[code] >= RARE_LEVEL)
        kept = sorted(common, key=lambda code: (-sizes[code], categories[code]))[:MOST_LEVELS]
    if len(kept) + 1 >= len(present):
        kept = present
    kept = sorted(kept, key=categories.__getitem__)
    named = [code for code in kept if cell_key(categories[code]) in nameable]
    terms = [Term(Label("level", name, categories[code]), codes == code) for code in named]
    terms += [Term(Label("rare", name, str(code)), codes == code) for code in kept if code not in named]
    if pooled := len(present) - len(kept):
        members: Flags = (codes >= 0) & ~np.isin(codes, kept)
        terms.append(Term(Label("pooled", name), members, say("regression.pooled", control=name, levels=pooled)))
    return terms


def _against_first(levels: list[Term]) -> list[Term]:
    """The levels without the first, which is the base. If it pools every category, it stays to say so."""
    base = levels[0]
    if base.label.kind == "pooled":
        return [replace(base, values=np.zeros_like(base.values))]
    note = say("regression.against", level=base.label.level) if base.label.kind == "level" else None
    return [replace(term, note=term.note or note) for term in levels[1:]]
