"""The examiner's test of a lender against its peers, and its odds ratio after product mix."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import erfc

from fairdesk.engine.base import say
from fairdesk.engine.reading.table import Flags, Floats
from fairdesk.engine.stats.counts import Share
from fairdesk.engine.stats.intervals import ALPHA, Estimate, parity_test, wilson
from fairdesk.engine.stats.judgements import Judgement
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE, SMALL_GROUP

MATERIAL_ODDS, FEWEST_PEERS, ROUNDING = 0.5, 3, 1e-12


@dataclass(frozen=True)
class Comparison:
    """A line of `redlining.csv`. `odds` has the examiner's p-value, and the reason for any figure that is absent."""

    year: str | None
    tracts: str
    records: str
    own: Share
    theirs: Share
    peers: int
    whole_market: bool
    lenders: tuple[int, ...]
    """Those with 30 records, those of them that the examiner's test flags, and those that it flags downwards."""
    odds: Estimate
    rank: int | None = None
    finding: Judgement = "not_measurable"

    @property
    def shortfall(self) -> float | None:
        return self.own.whole * self.theirs.rate - self.own.part if self.theirs.whole else None


def peers_of(sizes: Floats, lender: int, named: Flags) -> tuple[Flags, bool]:
    """A lender's peers in one year: those named, or of half to twice its size. And whether they are all the others."""
    others = (sizes > 0) & (np.arange(len(sizes)) != lender) & (sizes[lender] > 0)
    peers = others & (named if named.any() else (2 * sizes >= sizes[lender]) & (sizes <= 2 * sizes[lender]))
    return (peers, False) if peers.sum() >= FEWEST_PEERS else (others, bool(others.any()))


def tally(rows: pd.DataFrame, inside: Flags, lender: int, named: Flags) -> Floats:
    """One year's figures for every lender, which add up over the years. `compare` names them."""
    shape = len(named), int(rows.mix.to_numpy().max(initial=0)) + 1
    cell = rows.lei.cat.codes.to_numpy(int) * shape[1] + rows.mix.to_numpy()
    records, within = (np.bincount(x, minlength=math.prod(shape)).reshape(shape) for x in (cell, cell[inside]))
    # A product that no other lender has takes their share of all products.
    others, theirs = records.sum(0) - records, within.sum(0) - within
    others, theirs = (np.where(others > 0, x, x.sum(1, keepdims=True)) for x in (others, theirs))
    with np.errstate(all="ignore"):
        expected, spread = (np.where(records > 0, records * x / others, 0).sum(1) for x in (theirs, records))
    own = np.array([records.sum(1), within.sum(1)], float)
    pooled = [own @ peers_of(own[0], each, named & (each == lender))[0] for each in range(len(named))]
    peers, whole_market = peers_of(own[0], lender, named)
    return np.vstack([own, np.transpose(pooled), expected, spread, peers, np.full(len(named), whole_market)])


def compare(year: str | None, tracts: str, records: str, tallies: list[Floats], lender: int) -> Comparison:
    n, inside, peer_n, peer_inside, expected, spread, is_peer, whole_market = np.sum(tallies, axis=0)
    with np.errstate(all="ignore"):
        pooled, gap = (inside + peer_inside) / (n + peer_n), inside / n - peer_inside / peer_n
        p_values = erfc(np.abs(gap) / np.sqrt(2 * pooled * (1 - pooled) * (1 / n + 1 / peer_n)))
        odds, chance = inside / (n - inside) * (n - expected) / expected, float(expected[lender] / n[lender])
    large, flagged, p_value = n >= SMALL_GROUP, p_values < ALPHA, float(p_values[lender])
    own, theirs = (Share(float(x[lender]), float(y[lender])) for x, y in ((inside, n), (peer_inside, peer_n)))
    lenders = tuple(int(x.sum()) for x in (large, large & flagged, large & flagged & (gap < 0)))
    line = year, tracts, records, own, theirs, int((is_peer > 0).sum()), bool(whole_market[0]), lenders
    tested, ratio = None if math.isnan(p_value) else p_value, float(odds[lender])
    if not ROUNDING < chance < 1 - ROUNDING:
        cause = "no_records" if math.isnan(chance) else "all_inside" if chance > 0.5 else "none_inside"
        reason = say(f"redlining.{cause}", tracts=say(f"redlining.{tracts}"))
        return Comparison(*line, Estimate(p_value=tested, reason=reason))
    # Wilson's interval, on as many fewer records as the doubt about the expected share comes to.
    size = own.whole / (1 + float(spread[lender]) / own.whole)
    limits = wilson(Share(size * own.rate, size))
    low, high = (x / (1 - x) * (1 - chance) / chance if x < 1 else math.inf for x in limits)
    # The pooled test overstates what a few records prove, so Fisher's must then agree.
    sure = flagged[lender] and (large[lender] or (own.whole >= FEWEST_TO_JUDGE and parity_test(own, theirs) < ALPHA))
    finding: Judgement = "below_threshold" if sure or low > MATERIAL_ODDS else "inconclusive"
    finding = "material" if sure and gap[lender] < 0 and ratio <= MATERIAL_ODDS + ROUNDING else finding
    rank = int((large & (odds < ratio)).sum()) + 1 if large[lender] else None
    return Comparison(*line, Estimate(ratio, low, high, tested), rank, finding)
