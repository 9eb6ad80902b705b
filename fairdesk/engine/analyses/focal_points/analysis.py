"""Where to look first: every segment, attribute, group and stage, in one ranked grid."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from fairdesk.engine.analyses.analysis import Analysis, gap_values
from fairdesk.engine.audit.findings import Finding, audit_findings, rank, stage_finding
from fairdesk.engine.audit.results import Audit, Groups, Results
from fairdesk.engine.audit.rows import EXAMINATION_SETTINGS, StudyRows
from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.exhibits.exhibit import Exhibit, Focus, GridCell, GridPlot, Printed
from fairdesk.engine.exhibits.finding_words import elders_note
from fairdesk.engine.exhibits.gap_units import GapUnit, stage_title
from fairdesk.engine.exhibits.phrases import Headline, joined, lacking_score, missing_factor, money_words
from fairdesk.engine.exhibits.sheet import ResultTable, cells
from fairdesk.engine.exhibits.view import Entry, View, figure, finding_entry, headings
from fairdesk.engine.policies.records import list_of_records
from fairdesk.engine.policies.rule import Line
from fairdesk.engine.stats.intervals import Estimate, is_discovery, q_values
from fairdesk.engine.stats.judgements import Judgement, find
from fairdesk.engine.stats.prices import in_money
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE
from fairdesk.engine.stats.stages import PRICE, Stage
from fairdesk.engine.study.cells import UNKNOWN

MOST_STATED, MOST_DRAWN, MOST_PANELS, MOST_SHOWN = 3, 18, 4, 500


@dataclass(frozen=True)
class FocalPoint:
    """One group's gap at one stage, in one segment or in all.

    `adjusted` is None for a stage with no control. `money` is on the group's loans, for a gap in price."""

    segment: str | None
    attribute: str
    group: str
    stage: str
    n: float
    raw: Estimate
    adjusted: Estimate | None
    money: float | None = None
    q_value: float | None = None
    finding: Judgement | None = None
    allowed: bool = False

    @property
    def tested(self) -> Estimate:
        return self.adjusted or self.raw

    def applicants(self, stage: Stage) -> float | None:
        """How many more of the group are denied or withdraw than at the reference's rate. For a price, all pay it."""
        if self.tested.value is None:
            return None
        return self.tested.value * self.n if stage.is_binary else self.n


def _points(audit: Audit, groups: Groups, stage: Stage) -> Iterator[FocalPoint]:
    """An audit's focal points at one stage, each with the finding that it has if it survives the correction."""
    judged = (each for each in audit.disparities if each.group not in (UNKNOWN, *audit.not_judged))
    for raw in (each for each in judged if each.metric == stage.raw):
        n = audit.behind(raw.group, stage)
        # An estimated group with no gap in price has no credible number of loans either.
        if not n or (not stage.is_binary and audit.counts[raw.group].products and raw.estimate.value is None):
            continue
        lead = audit.disparity(raw.group, stage.adjusted) or raw
        gap, threshold = lead.estimate.value, lead.threshold
        finding = None if threshold is None and gap is not None else find(lead.metric, lead.estimate, 0, threshold or 0)
        if lead is raw and _ratio_is_past(audit, stage, raw.group):
            finding = "material"
        if finding == "material" and min(n, audit.behind(audit.reference, stage)) < FEWEST_TO_JUDGE:
            finding = "inconclusive"
        money = None
        if stage.name == PRICE.name and gap is not None:
            money = in_money(gap, audit.price_unit, audit.loans[raw.group])
        allowed = bool(gap) and finding != "below_threshold" and groups.favours_elders(raw.group, (gap or 0) > 0)
        adjusted = None if lead is raw else lead.estimate
        place = audit.segment, audit.attribute, raw.group, stage.name
        # A gap that was named in advance, with its direction, has a one-sided test of its own.
        q_value = (lead.p_holm or 0.0) / 2 if lead.named else None
        yield FocalPoint(*place, n, raw.estimate, adjusted, money, q_value, finding, allowed)


def focal_points(
    audits: Sequence[Audit], groups: Mapping[str, Groups], stages: Collection[Stage]
) -> tuple[FocalPoint, ...]:
    """Every point of these audits, judged at one false discovery rate."""
    # With one segment, its cells would be those of all the segments again.
    if len({audit.segment for audit in audits}) == 2:
        audits = [audit for audit in audits if audit.segment is None]
    points = [x for audit in audits for stage in stages for x in _points(audit, groups[audit.attribute], stage)]
    return tuple(map(_corrected, points, q_values([each.tested.p_value for each in points])))


def _ratio_is_past(audit: Audit, stage: Stage, group: str) -> bool:
    """Whether a ratio is material. Where nearly everyone is approved, or nobody, a small gap is a large ratio."""
    ratios = (audit.disparity(group, metric) for metric in stage.ratios)
    return any(each and each.finding == "material" for each in ratios)


def _corrected(point: FocalPoint, q_value: float | None) -> FocalPoint:
    q_value = q_value if point.q_value is None else point.q_value
    by_chance = point.finding == "material" and not is_discovery(q_value)
    return replace(point, q_value=q_value, finding="inconclusive" if by_chance else point.finding)


def _judged(finding: Finding, point: FocalPoint) -> Finding:
    """The finding, judged as its point is. One with no figure after controls is no discovery, whatever its raw gap."""
    if point.tested.value is not None:
        needed = finding.needed if point.finding == "inconclusive" else None
        return replace(finding, judgement=point.finding, needed=needed)
    return replace(finding, judgement="inconclusive") if finding.is_material else finding


def without_chance_findings(results: Results, findings: Iterable[Finding]) -> Iterator[Finding]:
    """The whole file's findings. A test, or a gap after controls, is material only if its focal point is too."""
    stages = results.stages
    by_chance = {
        (x.attribute, x.group, stages[x.stage].adjusted if x.adjusted else stages[x.stage].raw)
        for x in FocalPointAnalysis.of(results)
        if x.segment is None and (x.adjusted or stages[x.stage].is_test) and not is_discovery(x.q_value) and x.q_value
    }
    for each in findings:
        is_chance = each.is_material and (each.attribute, each.group, each.measure) in by_chance
        yield replace(each, judgement="inconclusive") if is_chance else each


def finding_at(results: Results, point: FocalPoint) -> Finding | None:
    """The point's finding, if it has a figure. The audits are those of one policy."""
    audit = results.audit(results.audits[0].policy, point.attribute, point.segment)
    finding = stage_finding(results, audit, results.stages[point.stage], point.group)
    return _judged(finding, point) if finding and point.tested.value is not None else None


def _in_order(results: Results, points: Iterable[FocalPoint]) -> tuple[FocalPoint, ...]:
    """The points in the order of the findings, with those that have no figure last."""
    found = [(point, finding_at(results, point)) for point in points]
    findings = [finding for _, finding in found if finding]
    found.sort(key=lambda pair: (False, *rank(pair[1], findings)) if pair[1] else (True, -pair[0].n))
    return tuple(point for point, _ in found)


def _is_notable(point: FocalPoint) -> bool:
    return point.finding == "material" or (point.finding is None and is_discovery(point.q_value))


def _note(results: Results, point: FocalPoint) -> Message | None:
    caveat = lacking_score(results, point.stage) if point.adjusted else say("headline.raw")
    return joined([point.tested.reason, caveat, elders_note(results, point.allowed)])


def _sentence(results: Results, point: FocalPoint) -> Message:
    stage, gap, title = results.stages[point.stage], point.tested, stage_title(point.stage, point.segment)
    values = gap_values(results, point.stage, point.attribute, point.group, gap)
    raw = GapUnit.of(stage).words(point.raw.value)
    sentences = [say("focal.adjusted" if point.adjusted else "focal.raw", stage=title, raw=raw, **values)]
    if _is_notable(point) and (gap.value or 0) > 0:
        if stage.is_binary:
            sentences.append(say(f"focal.more_{stage.kind}", n=round(point.applicants(stage) or 0)))
        elif point.money is not None:
            key = "focal.charges" if results.price_unit == "money" else "focal.interest"
            sentences.append(say(key, money=money_words(results, point.money), n=point.n))
    if (gap.value or 0) < 0:
        sentences.append(say("focal.in_favour"))
    caveat = missing_factor(results, point.stage) if point.adjusted else None
    return joined([*sentences, elders_note(results, point.allowed), caveat]) or sentences[0]


class FocalPointAnalysis(Analysis[tuple[FocalPoint, ...]]):
    """Every segment, group and stage, in the order of their rank."""

    name, page, section, empty = "focal_points", "examination", "examination", ()
    on_pooled_rows, by_attribute, depends_on = True, False, (*EXAMINATION_SETTINGS, "money")
    hidden_if_empty = True
    stored = list_of_records(FocalPoint, "attribute group stage segment finding money q_value n raw adjusted allowed")

    def compute(self, rows: StudyRows) -> tuple[FocalPoint, ...]:
        groups, stages = rows.context.groups(), rows.adjusted.stages.values() if rows.adjusted else ()
        points = focal_points(rows.own_audits, groups, stages)
        return _in_order(replace(rows.context.first_results(), audits=tuple(rows.own_audits)), points)

    def tables(self, results: Results) -> Iterator[ResultTable]:
        heading = "rank segment attribute group stage n raw adjusted low high q_value affected finding"
        yield ResultTable("tests", _TESTS, _test_lines(results))
        yield ResultTable(self.name, f"{heading} affected_unit p_value note", _point_lines(results))

    def findings(self, results: Results, policy: str) -> Iterator[Finding]:
        """The findings within each segment. On the lender's own policy, they are judged as their focal points are."""
        points = {(x.segment, x.attribute, x.group, x.stage): x for x in self.of(results) if policy == "existing"}
        for name in results.attributes if len(results.segments) > 1 else ():
            for audit in results.within_segments(results.audit(policy, name)):
                for each in (each for each in audit_findings(results, audit) if each.group != UNKNOWN):
                    point = points.get((each.segment, name, each.group, each.kind))
                    yield _judged(each, point) if point else each

    def notes(self, results: Results) -> Iterator[Message]:
        measured = [each for each in self.of(results) if each.tested.value is not None and not each.allowed]
        if len(measured) > MOST_STATED and all(each.adjusted and not _is_notable(each) for each in measured):
            yield say("focal.none_after_controls", cells=len(measured))

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterator[Exhibit]:
        if not (points := self.of(results)):
            return
        conventions = results.profile.threshold_basis == "convention"
        remark = joined([say("focal.method"), say("report.conventions") if conventions else None])
        yield Exhibit(
            _view(results, points),
            list(_sentences(results, [each for each in points if each.tested.value is not None])),
            joined([say("focal.none_measurable"), points[0].tested.reason]),
            _plot(results, points, translator),
            remark,
            terms=headings("q_value affected"),
            printed=Printed(say("focal.table"), note=remark, first_lines=True, lines=len(points)),
        )


_TESTS = "test segment attribute group reference n raw adjusted low high q_value finding unit threshold note"


def _figures(results: Results, point: FocalPoint) -> Line:
    """The cells that the two tables share."""
    line = cells(point, "segment attribute group stage n q_value finding") | cells(point.tested, "low high p_value")
    adjusted = point.adjusted.value if point.adjusted else None
    return line | {"raw": point.raw.value, "adjusted": adjusted, "note": _note(results, point)}


def _point_lines(results: Results) -> Iterator[Line]:
    for place, each in enumerate(FocalPointAnalysis.of(results), 1):
        affected = each.applicants(results.stages[each.stage]) if each.money is None else each.money
        unit = None if affected is None else "applicants" if each.money is None else "money"
        yield _figures(results, each) | {"rank": place, "affected": affected, "affected_unit": unit}


def _test_lines(results: Results) -> Iterator[Line]:
    stages, segments = results.stages, (None, *results.segments)
    points = [each for each in FocalPointAnalysis.of(results) if stages[each.stage].is_test]
    points.sort(key=lambda x: ([*stages].index(x.stage), segments.index(x.segment), x.attribute, x.group))
    for each in points:
        line = _figures(results, each) | {"test": each.stage, "reference": results.attributes[each.attribute].reference}
        yield line | {"unit": stages[each.stage].unit, "threshold": results.provenance.tests[each.stage]}
    for why in (each for each in results.warnings if each.kind == "test_not_made"):
        yield {"test": str(why.values["test"]), "finding": "not_measurable", "note": why}


def _sentences(results: Results, measured: list[FocalPoint]) -> Iterator[Headline]:
    notable = [each for each in measured if _is_notable(each) and not each.allowed]
    for place, point in enumerate(notable[:MOST_STATED]):
        lead = say("focal.first", n=len(notable), cells=len(measured)) if not place else None
        yield Headline(joined([lead, _sentence(results, point)]) or say("focal.none_measurable"), point.finding)
    if measured and not notable:
        key = "focal.only_allowed" if any(map(_is_notable, measured)) else "focal.none"
        message = say("then", first=say(key, cells=len(measured)), second=_sentence(results, measured[0]))
        yield Headline(message, measured[0].finding)


def _affected(results: Results, point: FocalPoint) -> Entry:
    """The figure with its unit."""
    if point.money is not None:
        key = "affected.charges" if results.price_unit == "money" else "affected.interest"
        return Entry(say(key, money=money_words(results, point.money)), point.money)
    count = round(point.applicants(results.stages[point.stage]) or 0)
    return Entry(say(f"affected.{results.stages[point.stage].kind}", n=count), count)


def _stage_name(results: Results, stage: str) -> Message:
    return say(f"focal.stage.{GapUnit.of(results.stages[stage]).name}", stage=stage_title(stage))


def _entries(results: Results, point: FocalPoint) -> Iterator[Entry]:
    unit = GapUnit.of(results.stages[point.stage])
    note = _note(results, point) if point.allowed else point.tested.reason
    yield replace(finding_entry(point.finding), note=note) if note else finding_entry(point.finding)
    yield Entry(say("focal.all_segments") if point.segment is None else point.segment)
    yield Entry(say("focal.group", attribute=point.attribute, group=point.group))
    yield Entry(_stage_name(results, point.stage))
    yield figure("count", point.n)
    yield unit.entry(replace(point.raw, low=None) if point.adjusted else point.raw)
    yield unit.entry(point.adjusted) if point.adjusted else Entry("")
    yield Entry("") if point.q_value is None else figure("chance", point.q_value)
    yield _affected(results, point) if _is_notable(point) else Entry("")


def _view(results: Results, points: tuple[FocalPoint, ...]) -> View:
    lines = [(figure("count", place), *_entries(results, each)) for place, each in enumerate(points[:MOST_SHOWN], 1)]
    names = "rank finding segment focal_group stage applicants raw_gap gap_after_controls q_value affected"
    return View(headings(names), lines).without(*(() if results.segments else headings("segment")))


def _plot(results: Results, points: tuple[FocalPoint, ...], translator: Translator) -> GridPlot | None:
    """The best-ranked groups and stages across the segments or, with no segment, the groups across the stages."""
    render, tr, as_bars = translator.render, translator.tr, all(each.segment is None for each in points)
    everyone, cells = render(say("focal.all_segments")), {}
    for each in (x for x in points if x.tested.value is not None):
        unit, stage = GapUnit.of(results.stages[each.stage]), _stage_name(results, each.stage)
        words: dict[str, str | Message] = {"group": each.group, "attribute": each.attribute, "stage": stage}
        row = tr("{group} ({attribute})" if as_bars else "{group} ({attribute}): {stage}", **words)
        column = render(stage) if as_bars else each.segment or everyone
        cells[row, column] = render(unit.bare(each.tested.value)), each.finding, unit.scaled(each.tested)
    names, across = (list(dict.fromkeys(place[side] for place in cells)) for side in (0, 1))
    columns = across[:MOST_PANELS] if as_bars else [x for x in (everyone, *results.segments) if x in across]
    shown = product(enumerate(rows := names[:MOST_DRAWN]), enumerate(columns))
    drawn = [GridCell(down, at, *cells[row, column]) for (down, row), (at, column) in shown if (row, column) in cells]
    raw = all(each.adjusted is None for each in points)
    title = translator.tr("Raw gaps, in order of rank" if raw else "Gaps after controls, in order of rank")
    return GridPlot(title, rows, columns, drawn, render(say("focal.grid")), as_bars) if drawn else None
