"""The redlining analysis in sentences, tables and plots."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fairdesk.engine.analyses.redlining.comparison import Comparison
from fairdesk.engine.analyses.redlining.screening import Screening
from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.exhibits.exhibit import BANDS, Exhibit, ForestPlot, FunnelPlot, MapPlot, Printed, Tract
from fairdesk.engine.exhibits.phrases import Headline, joined
from fairdesk.engine.exhibits.view import Entry, View, figure, finding_entry, headings, with_interval
from fairdesk.engine.stats.counts import Share
from fairdesk.engine.stats.intervals import ALPHA, Z95, Estimate, wilson


def rate(share: Share) -> float | None:
    return share.rate if share.whole else None


def leading(found: Screening) -> Comparison | None:
    """Over all the years, the first comparison that is material, or else the first that has a figure."""
    whole = [x for x in (*found.comparisons, *found.wider) if x.year is None and x.odds.value is not None]
    return min(whole, key=lambda each: each.finding != "material", default=None)


def shares(found: Screening, line: Comparison) -> Message:
    names = {"records": say(f"redlining.{line.records}"), "tracts": say(f"redlining.{line.tracts}")}
    said = line.odds.reason or say("redlining.shares", own=line.own.rate, peers=line.theirs.rate, **names)
    where = "redlining.elsewhere" if found.no_map else "redlining.beside"
    return said if line in found.comparisons else say(where, shares=said)


def cautions(line: Comparison) -> Message | None:
    unbounded = say("redlining.unbounded") if line.odds.value == math.inf else None
    return joined([line.odds.reason, unbounded, say("redlining.whole_market") if line.whole_market else None])


def _odds(line: Comparison) -> Entry:
    return Entry(None, note=cautions(line)) if line.odds.value == math.inf else with_interval("ratio", line.odds)


def judged(line: Comparison) -> Message | None:
    """The examiner's test, the odds ratio with its judgement, and how many lenders that test flags."""
    short, p_value, odds = line.shortfall or 0, line.odds.p_value, _odds(line).text
    may_ask = line.finding == "below_threshold" and short > 0 and p_value is not None and p_value < ALPHA
    test = say("redlining.short" if short > 0 else "redlining.ahead", records=round(abs(short)), p=p_value)
    after, (lenders, flagged, below) = say("redlining.odds", odds=odds) if odds else None, line.lenders
    if may_ask and line.odds.value and 0 < line.own.rate < 1:
        expected = line.own.part / (line.own.part + line.odds.value * (line.own.whole - line.own.part))
        after = joined([say("redlining.expected", share=expected), after])
    others = say("redlining.flagged", flagged=flagged, lenders=lenders, below=below) if lenders else None
    return joined([test, after, say(f"redlining.is_{'asked' if may_ask else line.finding}"), cautions(line), others])


def beside(found: Screening) -> Iterator[Message]:
    """Whichever of the area and the wider one the finding is not on."""
    line = (found.comparisons if leading(found) in found.wider else found.wider)[:1]
    for x in (x for x in line if found.wider and _odds(x).text):
        yield say("redlining.also", shares=shares(found, x), odds=_odds(x).text, finding=say(f"finding.{x.finding}"))


def _table(first: str, lines: Sequence[tuple[Message | str, Comparison]]) -> View:
    def entries(name: Message | str, x: Comparison) -> Iterator[Entry]:
        yield from (Entry(name), figure("count", x.own.whole), figure("percent", rate(x.own)), figure("count", x.peers))
        short = figure("count", x.shortfall and round(x.shortfall))
        yield from (figure("percent", rate(x.theirs)), short, figure("chance", x.odds.p_value))
        rank = say("redlining.rank", rank=x.rank, lenders=x.lenders[0]) if x.rank else None
        yield from (_odds(x), Entry(rank, x.rank), finding_entry(x.finding))

    names = headings(f"{first} records own_share peers peer_share short_by examiner after_mix rank finding")
    return View(names, [tuple(entries(*each)) for each in lines])


def _forest(title: str, rows: dict[str, Sequence[Share]], translator: Translator) -> ForestPlot:
    """Each row has the peers' share and the lender's."""
    tr, series = translator.tr, dict[str, list[Estimate]]()
    for own, name in enumerate((tr("its peers"), tr("this lender"))):
        ends = ([100 * y for y in (x.rate, *wilson(x))] if (x := row[own]).whole else None for row in rows.values())
        series[name] = [Estimate(x[0], x[1], x[2]) if x else Estimate() for x in ends]
    return ForestPlot(title, tr("Share of applications, %"), list(rows), series)


def _funnel(found: Screening, translator: Translator) -> FunnelPlot:
    tr, centre = translator.tr, rate(found.comparisons[0].theirs) or 0.0
    points = {lei: (float(n), 100 * inside / n) for lei, (n, inside, _) in found.lenders.items()}
    most, own = max(points.values())[0], [(found.lender, *points.pop(found.lender))]
    names = enumerate((tr("other lenders"), tr("its peers")))
    dots = {name: [at for lei, at in points.items() if found.lenders[lei][2] == is_peer] for is_peer, name in names}
    sizes, title = (10 + most * (x / 50) ** 2 for x in range(53)), tr("Each lender's share in majority-minority tracts")
    limits = {tr("the range of chance (95%)"): [(n, 100 * Z95 * math.sqrt(centre * (1 - centre) / n)) for n in sizes]}
    keys, axes = (tr("this lender"), tr("the peers' share")), (tr("Applications"), tr("Share of applications, %"))
    return FunnelPlot(title, *axes, dots, own, 1, 100 * centre, limits, keys)


def _shortest(area: list[Tract], own: int, peers: int) -> View:
    """The majority-minority tracts where the lender has the most applications fewer than at its peers' share."""
    short = [(own * x.peers / peers - x.own, x, y / 100) for x in area if peers and (y := x.minority or 0) > 50]
    short = sorted((each for each in short if each[0] > 0.5), key=lambda each: -each[0])[:50]
    lines = [
        (Entry(x.code), figure("percent", y), figure("count", x.own), figure("count", round(n))) for n, x, y in short
    ]
    return View(headings("tract minority records short_by"), list(lines))


def of(found: Screening, translator: Translator) -> Iterator[Exhibit]:
    """The map, the same by market share, every lender, the years and the bands."""
    tr, first, area = translator.tr, found.comparisons[0], [x for x in found.tracts if x.in_area and x.market]
    own, peers = sum(x.own for x in area), sum(x.peers for x in area)
    years = f" · {translator.listed(found.mapped)}" if any(found.mapped) else ""

    def within(low: float, high: float) -> Sequence[Share]:
        tracts = [x for x in area if (low or -1) < (x.minority or 0) <= high]
        return Share(sum(x.peers for x in tracts), peers), Share(sum(x.own for x in tracts), own)

    view, line, inside = _shortest(area, own, peers), leading(found) or first, tuple(map(rate, within(50, 100)))
    said = line.odds.reason or say("then", first=shares(found, line), second=judged(line))
    sentences = [Headline(said, line.finding), *map(Headline, beside(found))]
    more = [say("values.more", count=len(found.area) - 6)] if found.area[6:] else []
    places: tuple[str | Message, ...] = (*found.area[:6], *more)
    scope = joined([say("redlining.scope", lender=found.lender, area=places), *found.notes, say("redlining.screening")])
    titles = tr("Where the lender's applications come from"), tr("The lender's share of each tract's applications")
    maps = [None if found.no_map else MapPlot(x + years, found.tracts, inside, x != titles[0]) for x in titles]
    printed = Printed(say("redlining.shortest"), View(view.headings, view.lines[:10]), found.no_map)
    yield Exhibit(view, sentences, plot=maps[0], stage="map", introduction=scope, printed=printed)
    yield Exhibit(view, plot=maps[1], stage="share", printed=Printed(view=View((), [])))
    whole, terms = [x for x in found.comparisons if not x.year], headings("short_by after_mix")
    kinds = [(say(f"redlining.{x.records}_in", tracts=say(f"redlining.{x.tracts}")), x) for x in whole]
    yield Exhibit(_table("compared", kinds), plot=_funnel(found, translator), stage="lenders", terms=terms)
    yearly = {x.year: x for x in found.comparisons if x.year and (x.tracts, x.records) == (first.tracts, first.records)}
    title, view = tr("Applications from majority-minority tracts, by year"), _table("year", [*yearly.items()])
    plot = _forest(title, {year: (x.theirs, x.own) for year, x in yearly.items()}, translator) if yearly else None
    yield Exhibit(view, plot=plot, stage="years", printed=Printed() if len(yearly) > 1 else None)
    bands = {tr("{low}% to {high}%", low=low, high=high): within(low, high) for low, high in pairwise(BANDS)}
    title = tr("Applications, by the tract's minority population") + years
    yield Exhibit(View((), []), plot=_forest(title, bands, translator), stage="bands")
