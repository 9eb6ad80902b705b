"""The examiner's test of a lender against its peers, and its odds ratio after product mix."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import erfc

from fairdesk.engine.base import say
from fairdesk.engine.reading.table import Flags, Floats
from fairdesk.engine.stats.counts import Share
from fairdesk.engine.stats.intervals import ALPHA, Estimate, parity_test, wilson
from fairdesk.engine.stats.judgements import Judgement
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE, SMALL_GROUP

MATERIAL_ODDS, FEWEST_PEERS = 0.5, 3


@dataclass(frozen=True)
class Comparison:
    """A line of `redlining.csv`. `odds` has the examiner's p-value, and the reason for any figure that is absent.

    Of the `lenders` with 30 records, the examiner's test sets so many apart from their peers: `flagged`, and `below`.
    """

    year: str | None
    tracts: str
    records: str
    n: int = 0
    inside: int = 0
    peers: int = 0
    peer_n: int = 0
    peer_inside: int = 0
    whole_market: bool = False
    lenders: int = 0
    flagged: int = 0
    below: int = 0
    odds: Estimate = field(default_factory=Estimate)
    rank: int | None = None
    finding: Judgement = "not_measurable"

    @property
    def share(self) -> float | None:
        return self.inside / self.n if self.n else None

    @property
    def peer_share(self) -> float | None:
        return self.peer_inside / self.peer_n if self.peer_n else None

    @property
    def shortfall(self) -> float | None:
        return self.n * self.peer_inside / self.peer_n - self.inside if self.peer_n else None

    @property
    def is_short(self) -> bool:
        """Whether the examiner's test finds it below its peers."""
        return self.odds.p_value is not None and self.odds.p_value < ALPHA and (self.shortfall or 0) > 0


def peers_of(sizes: Floats, lender: int, named: Flags) -> tuple[Flags, bool]:
    """A lender's peers in one year: those named, or of half to twice its size. And whether they are all the others."""
    others = (sizes > 0) & (np.arange(len(sizes)) != lender) & (sizes[lender] > 0)
    peers = others & (named if named.any() else (2 * sizes >= sizes[lender]) & (sizes <= 2 * sizes[lender]))
    return (peers, False) if peers.sum() >= FEWEST_PEERS else (others, bool(others.any()))


def tally(rows: pd.DataFrame, inside: Flags, lender: int, named: Flags) -> Floats:
    """One year's figures for every lender, which add up over the years.

    They are its records and those inside, its peers', those expected inside and their spread, whether it is a peer
    of `lender`, and whether that one has the whole market for peers.
    """
    shape = len(named), int(rows["product"].to_numpy().max(initial=0)) + 1
    cell = rows.lei.cat.codes.to_numpy(int) * shape[1] + rows["product"].to_numpy()
    records, within = (np.bincount(x, minlength=math.prod(shape)).reshape(shape) for x in (cell, cell[inside]))
    # A product that no other lender has takes their share of all products.
    others, theirs = records.sum(0) - records, within.sum(0) - within
    others, theirs = (np.where(others > 0, x, x.sum(1, keepdims=True)) for x in (others, theirs))
    with np.errstate(all="ignore"):
        expected, spread = (np.where(records > 0, records * x / others, 0).sum(1) for x in (theirs, records))
    own = np.array([records.sum(1), within.sum(1)], float)
    pooled = [own @ peers_of(own[0], each, named & (each == lender))[0] for each in range(len(named))]
    peers, whole = peers_of(own[0], lender, named)
    return np.vstack([own, np.transpose(pooled), expected, spread, peers, np.full(len(named), whole)])


def compare(line: Comparison, years: Sequence[Floats], lender: int) -> Comparison:
    """The line, filled from the tallies of its years."""
    n, inside, peer_n, peer_inside, expected, spread, is_peer, whole = np.sum(years, axis=0)
    with np.errstate(all="ignore"):
        pooled, gap = (inside + peer_inside) / (n + peer_n), inside / n - peer_inside / peer_n
        p_values = erfc(np.abs(gap) / np.sqrt(2 * pooled * (1 - pooled) * (1 / n + 1 / peer_n)))
        odds = inside / (n - inside) * (n - expected) / expected
    large = n >= SMALL_GROUP
    flagged, counts = large & (p_values < ALPHA), (n, inside, peer_n, peer_inside)
    own, own_inside, theirs, their_inside = (int(each[lender]) for each in counts)
    line = replace(line, n=own, inside=own_inside, peers=int((is_peer > 0).sum()), whole_market=bool(whole[0]))
    line = replace(line, peer_n=theirs, peer_inside=their_inside, lenders=int(large.sum()))
    line = replace(line, flagged=int(flagged.sum()), below=int((flagged & (gap < 0)).sum()))
    p_value, chance = None if np.isnan(p_values[lender]) else float(p_values[lender]), expected[lender] / max(own, 1)
    if not 1e-12 < chance < 1 - 1e-12:
        cause = "no_records" if not own else "no_others" if np.isnan(chance) else "all" if chance > 0.5 else "none"
        reason = say(f"redlining.reason.{cause}", tracts=say(f"redlining.{line.tracts}"))
        return replace(line, odds=Estimate(p_value=p_value, reason=reason))
    # Wilson's interval, on as many fewer records as the doubt about the expected share comes to.
    size, ratio = own / (1 + spread[lender] / own), float(odds[lender])
    limits = wilson(Share(size * (own_inside / own), size))
    low, high = (float(x / (1 - x) * (1 - chance) / chance) if x < 1 else math.inf for x in limits)
    rank = int((large & (odds < ratio)).sum()) + 1 if large[lender] else None
    line = replace(line, odds=Estimate(ratio, low, high, p_value), rank=rank)
    # The pooled test overstates what a few records prove, so Fisher's must then agree.
    sure = large[lender] or parity_test(Share(own_inside, own), Share(their_inside, theirs)) < ALPHA
    if line.is_short and ratio <= MATERIAL_ODDS + 1e-12:
        return replace(line, finding="material" if sure and own >= FEWEST_TO_JUDGE else "inconclusive")
    settled = low > MATERIAL_ODDS or (sure and p_values[lender] < ALPHA)
    return replace(line, finding="below_threshold" if settled else "inconclusive")
