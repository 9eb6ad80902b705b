"""Where to look first: every segment, attribute, group and stage, in one ranked grid."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.analyses.gap_units import GapUnit, stage_title
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.display.document import Block
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.phrases import Headline, joined, lacking_score, missing_factor, money_words
from fairdesk.engine.display.plot import GridCell, GridPlot
from fairdesk.engine.display.sheet import ResultTable, cells
from fairdesk.engine.display.view import Entry, View, figure, finding_entry, headings
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.examination.false_discovery import is_discovery, q_values
from fairdesk.engine.examination.prices import in_basis_points, in_money
from fairdesk.engine.examination.sample import ADJUSTED, RAW, Target
from fairdesk.engine.i18n import Message, Translator, say
from fairdesk.engine.measure.findings import SEVERITY, Finding, find
from fairdesk.engine.measure.intervals import Estimate
from fairdesk.engine.measure.sizes import FEWEST_TO_JUDGE
from fairdesk.engine.results import Audit, Groups, Results
from fairdesk.engine.storage import schema as s
from fairdesk.engine.storage.records import ESTIMATE
from fairdesk.engine.study.cells import UNKNOWN

MOST_STATED, MOST_DRAWN, MOST_SHOWN = 3, 18, 500


@dataclass(frozen=True)
class FocalPoint:
    """`adjusted` is None for a stage with no control. `money` is on the group's loans, for a gap in price."""

    segment: str | None
    attribute: str
    group: str
    stage: Target
    n: float
    raw: Estimate
    adjusted: Estimate | None
    money: float | None = None
    q_value: float | None = None
    finding: Finding | None = None
    allowed: bool = False

    @property
    def tested(self) -> Estimate:
        return self.adjusted or self.raw

    @property
    def applicants(self) -> float | None:
        """How many more of the group are denied or withdraw than at the reference's rate. For a price, all pay it."""
        if self.tested.value is None:
            return None
        return self.n if self.stage == "price" else self.tested.value * self.n


def _points(audit: Audit, groups: Groups, target: Target) -> Iterator[FocalPoint]:
    """Each with the finding that it has if it survives the correction."""
    for raw in (each for each in audit.disparities if each.metric == RAW[target] and each.group != UNKNOWN):
        n = audit.behind(raw.group, target)
        # An estimated group with no gap in price has no credible number of loans either.
        if not n or (target == "price" and audit.counts[raw.group].products and raw.estimate.value is None):
            continue
        lead = audit.disparity(raw.group, ADJUSTED[target]) or raw
        gap, threshold = lead.estimate.value, lead.threshold
        finding = None if threshold is None and gap is not None else find(lead.metric, lead.estimate, 0, threshold or 0)
        if lead is raw and target == "denial" and _ratio_is_past(audit, raw.group):
            finding = "material"
        if finding == "material" and min(n, audit.behind(audit.reference, target)) < FEWEST_TO_JUDGE:
            finding = "inconclusive"
        money = None
        if target == "price" and gap is not None:
            money = in_money(gap, audit.price_unit, audit.loans[raw.group])
        allowed = bool(gap) and finding != "below_threshold" and groups.favours_elders(raw.group, (gap or 0) > 0)
        adjusted = None if lead is raw else lead.estimate
        place = audit.segment, audit.attribute, raw.group, target
        yield FocalPoint(*place, n, raw.estimate, adjusted, money, None, finding, allowed)


def _ratio_is_past(audit: Audit, group: str) -> bool:
    """Where nearly everyone is approved, or nearly nobody, a small gap is a large ratio."""
    ratios = (audit.disparity(group, metric) for metric in ("denial_ratio", "impact_ratio"))
    return any(each and each.finding == "material" for each in ratios)


def _corrected(point: FocalPoint, q_value: float | None) -> FocalPoint:
    by_chance = point.finding == "material" and not is_discovery(q_value)
    return replace(point, q_value=q_value, finding="inconclusive" if by_chance else point.finding)


def _rank(point: FocalPoint, rows: StudyRows) -> tuple[object, ...]:
    """Discoveries go by the people affected, where a point of interest counts as a denial. The rest go by evidence."""
    gap, sure = point.tested.value or 0.0, is_discovery(point.q_value)
    if point.stage == "price":
        points = in_basis_points(abs(gap), rows.context.everyone.price_unit)
        gap = min(1.0, abs(gap) if points is None else points / 100) * (1 if gap > 0 else -1)
    standing = 0.5 if sure and point.finding is None else SEVERITY.index(point.finding)
    chance = 0.0 if sure else 1.0 if point.tested.p_value is None else point.tested.p_value
    return point.allowed, standing, not sure, gap < 0, chance, -abs(gap) * point.n, -point.n


def _segments_first(points: list[FocalPoint]) -> list[FocalPoint]:
    """A gap that is clearer in one segment than in all together lies there, so that segment is moved before them."""

    def clearness(point: FocalPoint) -> float:
        return (point.tested.value or 0.0) / ((point.tested.high or 0.0) - (point.tested.low or 0.0) or 1.0)

    notable = [each for each in points if _is_notable(each) and not each.allowed and clearness(each) > 0]
    overall = {(x.attribute, x.group, x.stage): x for x in notable if x.segment is None}
    places: dict[int, float] = {id(each): place for place, each in enumerate(points)}
    for each in notable:
        whole = overall.get((each.attribute, each.group, each.stage), each)
        if clearness(each) > clearness(whole):
            places[id(each)] = min(places[id(each)], places[id(whole)] - 0.5)
    return sorted(points, key=lambda each: places[id(each)])


def _is_notable(point: FocalPoint) -> bool:
    return point.finding == "material" or (point.finding is None and is_discovery(point.q_value))


def _note(results: Results, point: FocalPoint) -> Message | None:
    allowed = say("note.elders", age=results.profile.elder_age) if point.allowed else None
    return joined([point.tested.reason, lacking_score(results) if point.adjusted else say("headline.raw"), allowed])


def _sentence(results: Results, point: FocalPoint) -> Message:
    unit, gap = GapUnit.of(results, point.stage), point.tested
    sentences = [
        say(
            "focal.adjusted" if point.adjusted else "focal.raw",
            stage=stage_title(point.stage, point.segment),
            attribute=point.attribute,
            group=point.group,
            reference=results.attributes[point.attribute].reference,
            gap=unit.words(gap.value),
            low=unit.bare(gap.low),
            high=unit.bare(gap.high),
            raw=unit.words(point.raw.value),
        )
    ]
    if _is_notable(point) and (gap.value or 0) > 0:
        if point.stage != "price":
            sentences.append(say(f"focal.more_{point.stage}", n=round(point.applicants or 0)))
        elif point.money is not None:
            key = "focal.charges" if results.price_unit == "money" else "focal.interest"
            sentences.append(say(key, money=money_words(results, point.money), n=point.n))
    if (gap.value or 0) < 0:
        sentences.append(say("focal.in_favour"))
    allowed = say("note.elders", age=results.profile.elder_age) if point.allowed else None
    return joined([*sentences, allowed, missing_factor(results) if point.adjusted else None]) or sentences[0]


class FocalPointAnalysis(Analysis[tuple[FocalPoint, ...]]):
    """Its points are in the order of their rank."""

    name, page, section, empty = "focal_points", "examination", "examination", ()
    on_pooled_rows, in_summary, by_attribute = True, False, False
    stored = s.list_of(
        s.record(
            FocalPoint,
            **s.each(s.TEXT, "attribute group stage"),
            **s.each(s.MAYBE_TEXT, "segment finding"),
            **s.each(s.MAYBE_NUMBER, "money q_value"),
            n=s.NUMBER,
            raw=ESTIMATE,
            adjusted=s.optional(ESTIMATE),
            allowed=s.FLAG,
        )
    )

    def compute(self, rows: StudyRows) -> tuple[FocalPoint, ...]:
        groups, targets = rows.context.groups(), rows.adjusted.controls if rows.adjusted else {}
        audits = rows.own_audits
        # With one segment, its cells would be those of all the segments again.
        if len({audit.segment for audit in audits}) == 2:
            audits = [audit for audit in audits if audit.segment is None]
        points = [x for audit in audits for target in targets for x in _points(audit, groups[audit.attribute], target)]
        corrected = map(_corrected, points, q_values([each.tested.p_value for each in points]))
        return tuple(_segments_first(sorted(corrected, key=lambda each: _rank(each, rows))))

    def tables(self, results: Results) -> Iterator[ResultTable]:
        lines = (
            cells(each, "segment attribute group stage n q_value finding")
            | cells(each.tested, "low high p_value")
            | {"rank": rank, "raw": each.raw.value, "adjusted": each.adjusted.value if each.adjusted else None}
            | {"affected": affected, "affected_unit": None if affected is None else unit, "note": _note(results, each)}
            for rank, each in enumerate(self.of(results), 1)
            for affected, unit in [(each.applicants, "applicants") if each.money is None else (each.money, "money")]
        )
        heading = "rank segment attribute group stage n raw adjusted low high q_value affected finding"
        yield ResultTable(self.name, f"{heading} affected_unit p_value note", lines)

    def title(self, translator: Translator) -> str:
        return translator.tr("Focal points")

    def has_tab(self, results: Results) -> bool:
        return bool(self.of(results))

    def findings(self, results: Results, focus: Focus) -> Iterator[Headline]:
        measured = [each for each in self.of(results) if each.tested.value is not None]
        notable = [each for each in measured if _is_notable(each) and not each.allowed]
        for place, point in enumerate(notable[:MOST_STATED]):
            lead = say("focal.first", n=len(notable), cells=len(measured)) if not place else None
            yield Headline(joined([lead, _sentence(results, point)]) or say("focal.none_measurable"), point.finding)
        if measured and not notable:
            first = measured[0]
            key = "focal.only_allowed" if any(map(_is_notable, measured)) else "focal.none"
            message = say("then", first=say(key, cells=len(measured)), second=_sentence(results, first))
            yield Headline(message, first.finding)

    def leads(self, results: Results) -> Iterator[Headline]:
        """The gaps after controls that show more within a segment than in all together, or that there is none."""
        hidden, overall = [], set()
        for each in (each for each in self.of(results) if each.finding == "material" and not each.allowed):
            if each.segment is None:
                overall.add((each.attribute, each.group, each.stage))
            elif each.adjusted and (each.attribute, each.group, each.stage) not in overall:
                hidden.append(each)
        for point in hidden[:MOST_STATED]:
            yield Headline(_sentence(results, point), point.finding, adjusted=True)
        measured = [each for each in self.of(results) if each.tested.value is not None and not each.allowed]
        if len(measured) > MOST_STATED and all(each.adjusted and not _is_notable(each) for each in measured):
            yield Headline(say("focal.none_after_controls", cells=len(measured)))

    def why_none(self, results: Results, focus: Focus, translator: Translator) -> str:
        reason = next((each.tested.reason for each in self.of(results)), None)
        return translator.format_field(joined([say("focal.none_measurable"), reason]), "")

    def view(self, results: Results, focus: Focus) -> View:
        lines: list[tuple[Entry, ...]] = []
        for rank, each in enumerate(self.of(results)[:MOST_SHOWN], 1):
            unit, note = GapUnit.of(results, each.stage), _note(results, each) if each.allowed else each.tested.reason
            affected = Entry("")
            if _is_notable(each):
                money = each.money is not None and Entry(money_words(results, each.money), each.money)
                affected = money or figure("count", round(each.applicants or 0))
            lines.append(
                (
                    figure("count", rank),
                    replace(finding_entry(each.finding), note=note) if note else finding_entry(each.finding),
                    Entry(say("focal.all_segments") if each.segment is None else each.segment),
                    Entry(say("focal.group", attribute=each.attribute, group=each.group)),
                    Entry(say(f"focal.stage.{unit.name}", stage=say(f"stage.{each.stage}"))),
                    figure("count", each.n),
                    unit.entry(replace(each.raw, low=None) if each.adjusted else each.raw),
                    unit.entry(each.adjusted) if each.adjusted else Entry(""),
                    Entry("") if each.q_value is None else figure("chance", each.q_value),
                    affected,
                )
            )
        names = "rank finding segment focal_group stage applicants raw_gap gap_after_controls q_value affected"
        return View(headings(names), lines).without(*(() if results.segments else headings("segment")))

    def remark(self, results: Results, focus: Focus) -> Message | None:
        conventions = results.profile.threshold_basis == "convention"
        return joined([say("focal.method"), say("report.conventions") if conventions else None])

    def plot(self, results: Results, focus: Focus, translator: Translator) -> GridPlot | None:
        """The best-ranked groups and stages, across the segments."""
        points, render = self.of(results), translator.render
        measured = [each for each in points if each.tested.value is not None]
        keys = list(dict.fromkeys((each.attribute, each.group, each.stage) for each in measured))[:MOST_DRAWN]
        segments = [each for each in (None, *results.segments) if any(x.segment == each for x in measured)]
        drawn = [
            GridCell(keys.index(key), segments.index(each.segment), render(unit.bare(each.tested.value)), each.finding)
            for each in measured
            for key, unit in [((each.attribute, each.group, each.stage), GapUnit.of(results, each.stage))]
            if key in keys
        ]
        names = [
            translator.tr(
                "{group} ({attribute}): {stage}",
                group=group,
                attribute=attribute,
                stage=say(f"focal.stage.{GapUnit.of(results, stage).name}", stage=say(f"stage.{stage}")),
            )
            for attribute, group, stage in keys
        ]
        columns = [render(say("focal.all_segments")) if each is None else each for each in segments]
        raw = all(each.adjusted is None for each in points)
        title = translator.tr("Raw gaps, in order of rank" if raw else "Gaps after controls, in order of rank")
        return GridPlot(title, names, columns, drawn, render(say("focal.grid"))) if drawn else None

    def terms(self, results: Results) -> list[str]:
        return list(headings("q_value affected"))

    def blocks(self, writer: Writer, results: Results, focus: Focus) -> list[Block]:
        view = self.view(results, focus)
        table = self.first_lines(writer, view, say("focal.table"), self.remark(results, focus), len(self.of(results)))
        return [*writer.figure(self.name), *table] if view.lines else []


ANALYSIS = FocalPointAnalysis()
