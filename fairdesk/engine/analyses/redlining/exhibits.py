"""The redlining analysis in sentences, tables and plots."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fairdesk.engine.analyses.redlining.comparison import Comparison
from fairdesk.engine.analyses.redlining.screening import BANDS, Screening
from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.exhibits.exhibit import Exhibit, ForestPlot, FunnelPlot, MapPlot, MapTract, Printed
from fairdesk.engine.exhibits.phrases import Headline, joined
from fairdesk.engine.exhibits.view import Entry, View, figure, finding_entry, headings, with_interval
from fairdesk.engine.stats.counts import Share
from fairdesk.engine.stats.intervals import Z95, Estimate, wilson

MOST_LISTED, MOST_NAMED = 50, 6


def leading(found: Screening) -> Comparison | None:
    """Over all the years, the first comparison that is material, or else the first that has a figure."""
    whole = [x for x in (*found.comparisons, *found.wider) if x.year is None and x.odds.value is not None]
    return min(whole, key=lambda each: each.finding != "material", default=None)


def shares(found: Screening, line: Comparison) -> Message:
    names = {"records": say(f"redlining.{line.records}"), "tracts": say(f"redlining.{line.tracts}")}
    key = "redlining.shares" if line in found.comparisons else "redlining.shares_wider"
    return line.odds.reason or say(key, share=line.share, peer_share=line.peer_share, **names)


def cautions(line: Comparison) -> Iterator[Message]:
    if line.whole_market:
        yield say("redlining.whole_market")
    if line.odds.value == math.inf:
        yield say("redlining.reason.unbounded")


def _odds(line: Comparison) -> Entry:
    if line.odds.value == math.inf:
        return Entry(None, note=say("redlining.reason.unbounded"))
    return with_interval("hundredths", line.odds)


def judged(line: Comparison) -> Message | None:
    """The examiner's test, the odds ratio with its judgement, and how many lenders that test flags."""
    way, odds = "short" if (line.shortfall or 0) > 0 else "ahead", _odds(line).text
    verdict = "may_ask" if line.is_short and line.finding == "below_threshold" else line.finding
    test = say(f"redlining.{way}", records=round(abs(line.shortfall or 0)), p=line.odds.p_value)
    after = [say("redlining.odds", odds=odds) if odds else None, say(f"redlining.is_{verdict}")]
    flagged = say("redlining.flagged", flagged=line.flagged, lenders=line.lenders, below=line.below)
    return joined([test, *after, *cautions(line), flagged if line.lenders else None])


def _named(places: Sequence[str]) -> tuple[str | Message, ...]:
    more = len(places) - MOST_NAMED
    return (*places[:MOST_NAMED], *([say("values.more", count=more)] if more > 0 else []))


def beside(found: Screening) -> Message | None:
    """The test of the area together with the counties beside it."""
    if not found.wider or (line := found.wider[0]).odds.reason:
        return None
    key = "redlining.elsewhere" if found.no_map else "redlining.beside"
    figures = {"share": line.share, "peer_share": line.peer_share, "odds": _odds(line).text}
    return say(key, counties=_named(found.beside), finding=say(f"finding.{line.finding}"), **figures)


def _table(lines: Sequence[Comparison], by_year: bool) -> View:
    def entries(x: Comparison) -> Iterator[Entry]:
        kind = say("redlining.kind", tracts=say(f"redlining.{x.tracts}"), records=say(f"redlining.{x.records}"))
        yield Entry(x.year or say("redlining.all_years") if by_year else kind)
        yield from (figure("count", x.n), figure("percent", x.share), figure("count", x.peers))
        yield from (figure("percent", x.peer_share), figure("count", x.shortfall), figure("chance", x.odds.p_value))
        yield from (_odds(x), Entry((x.rank and say("redlining.rank", rank=x.rank, lenders=x.lenders)) or None, x.rank))
        yield finding_entry(x.finding)

    names = "records own_share peers peer_share short_by examiner after_mix place finding"
    return View(headings(f"{'year' if by_year else 'compared'} {names}"), [tuple(entries(x)) for x in lines])


def _forest(title: str, rows: list[str], pairs: list[list[tuple[int, int]]], translator: Translator) -> ForestPlot:
    """The lender's and then the peers' shares, each given as a part and a whole."""
    own, peers = (
        [
            Estimate(*(100 * x for x in (part / whole, *wilson(Share(part, whole))))) if whole else Estimate()
            for part, whole in side
        ]
        for side in pairs
    )
    tr = translator.tr
    return ForestPlot(title, tr("Share of applications, %"), rows, {tr("its peers"): peers, tr("this lender"): own})


def _maps(found: Screening, translator: Translator) -> tuple[list[MapPlot | None], View]:
    tr, area = translator.tr, [each for each in found.tracts if each.in_area]
    own, peers = sum(each.own for each in area), sum(each.peers for each in area)
    inside = [each for each in area if (each.minority or 0) > 50]
    short = sorted(((own * x.peers / peers - x.own, x) for x in inside if peers), key=lambda each: -each[0])
    lines = [
        (Entry(x.code), figure("percent", (x.minority or 0) / 100), figure("count", x.own), figure("count", lack))
        for lack, x in short[:MOST_LISTED]
        if lack > 0
    ]
    view = View(headings("tract minority applications short_by"), list(lines))
    if found.no_map or not peers:
        return [None, None], view
    tracts = [MapTract(x.code, x.shape, x.in_area, x.minority, x.own, x.market) for x in found.tracts if x.shape]
    shown = sum(each.own for each in inside) / own, sum(each.peers for each in inside) / peers
    titles = tr("Where the lender's applications come from"), tr("The lender's share of each tract's applications")
    years = translator.listed(found.mapped)
    return [MapPlot(f"{x}, {years}".rstrip(", "), tracts, shown, bool(at)) for at, x in enumerate(titles)], view


def _funnel(found: Screening, translator: Translator) -> FunnelPlot:
    tr, centre = translator.tr, found.comparisons[0].peer_share or 0.0
    points = {x: (float(x.n), 100 * x.inside / x.n) for x in found.lenders}
    dots = {
        name: [point for x, point in points.items() if x.is_peer == is_peer and x.lei != found.lender]
        for name, is_peer in ((tr("other lenders"), False), (tr("its peers"), True))
    }
    sizes = (1.08 * max(found.lenders[0].n, 30) * (step / 60) ** 2 for step in range(1, 61))
    limits = [
        (n, 100 * x) for n in sizes if (x := Z95 * math.sqrt(centre * (1 - centre) / n)) <= min(centre, 1 - centre)
    ]
    return FunnelPlot(
        *(tr("Every lender's share of applications from majority-minority tracts"), tr("Applications")),
        *(tr("Share of applications, %"), dots, [(x.lei, *at) for x, at in points.items() if x.lei == found.lender], 1),
        *(100 * centre, {tr("the range of chance (95%)"): limits}, (tr("this lender"), tr("the peers' share"))),
    )


def of(found: Screening, translator: Translator) -> Iterator[Exhibit]:
    """The map, the same by market share, every lender, the years and the bands."""
    tr, first, lead = translator.tr, found.comparisons[0], leading(found)
    stated = Headline(joined([shares(found, lead), judged(lead)]) or say("as.text"), lead.finding) if lead else None
    sentences = [stated or Headline(shares(found, first)), *map(Headline, filter(None, [beside(found)]))]
    scope = say("redlining.scope", lender=found.lender, area=_named(found.area))
    (plot, by_share), shortest = _maps(found, translator)
    printed = Printed(say("redlining.shortest"), View(shortest.headings, shortest.lines[:10]), found.no_map)
    introduction = joined([scope, *found.notes, say("redlining.screening")])
    yield Exhibit(shortest, sentences, plot=plot, stage="map", introduction=introduction, printed=printed)
    yield Exhibit(View((), []), plot=by_share, stage="share")
    whole = _table([each for each in found.comparisons if each.year is None], False)
    terms = headings("short_by examiner after_mix place")
    yield Exhibit(whole, plot=_funnel(found, translator) if first.peers else None, stage="lenders", terms=terms)
    years = [x for x in found.comparisons if (x.tracts, x.records) == (first.tracts, first.records) and x.year] or [
        first
    ]
    pairs = [[(x.inside, x.n) for x in years], [(x.peer_inside, x.peer_n) for x in years]]
    names = [x.year or translator.render(say("redlining.all_years")) for x in years]
    forest = _forest(tr("Applications from majority-minority tracts, by year"), names, pairs, translator)
    yield Exhibit(_table(years, True), plot=forest, stage="years", printed=Printed() if years[1:] else None)
    names = [tr("{low}% to {high}%", low=low, high=high) for low, high in pairwise(BANDS)]
    pairs = [[(part, sum(side)) for part in side] for side in found.bands]
    forest = _forest(tr("Applications, by the tract's minority population"), names, pairs, translator)
    yield Exhibit(View((), []), plot=forest, stage="bands")
