"""The examiner's regressions: every coefficient, and how the gap shrinks control by control."""

from collections.abc import Iterator

from fairdesk.engine.analyses.analysis import Analysis, figure_kind
from fairdesk.engine.analyses.gap_units import GapUnit, stage_title
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.display.document import Block
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.phrases import Headline, joined, lacking_score
from fairdesk.engine.display.plot import WaterfallPlot
from fairdesk.engine.display.sheet import ResultTable, cells
from fairdesk.engine.display.view import Entry, View, figure, headings
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.examination.regression import REGRESSED
from fairdesk.engine.examination.regression_results import Coefficient, Label, Regression, Split
from fairdesk.engine.examination.sample import RAW, Target
from fairdesk.engine.i18n import Message, Translator, Value, say
from fairdesk.engine.measure.intervals import ALPHA
from fairdesk.engine.measure.sizes import SMALL_GROUP
from fairdesk.engine.policy.rule import Line
from fairdesk.engine.results import Results
from fairdesk.engine.storage import schema as s
from fairdesk.engine.storage.records import ESTIMATE
from fairdesk.engine.study.cells import UNKNOWN

MOST_PLOTTED = 8
LARGEST_SHOWN_RATIO = 10_000

_COEFFICIENT = s.record(
    Coefficient,
    label=s.record(Label, kind=s.TEXT, control=s.MAYBE_TEXT, level=s.MAYBE_TEXT),
    error=s.MAYBE_NUMBER,
    note=s.MAYBE_MESSAGE,
    **s.each(ESTIMATE, "estimate odds_ratio effect"),
)
_REGRESSION = s.record(
    Regression,
    target=s.one_of("denial price"),
    attribute=s.TEXT,
    n=s.NUMBER,
    fit=s.MAYBE_NUMBER,
    coefficients=s.list_of(_COEFFICIENT),
    splits=s.list_of(s.record(Split, group=s.TEXT, raw=s.NUMBER, parts=s.map_of(s.NUMBER), left=s.NUMBER)),
    note=s.MAYBE_MESSAGE,
    **s.each(s.MAYBE_TEXT, "segment method"),
)
_COLUMNS = (
    "target segment attribute term coefficient std_error p_value odds_ratio n low high marginal_effect kind control "
    "level method r_squared note"
)


def _remarks(each: Coefficient) -> Message | None:
    return joined([each.note, each.odds_ratio.reason or each.estimate.reason])


def _term_lines(regression: Regression, caveat: Message | None) -> Iterator[Line]:
    common = cells(regression, "target segment attribute n method") | {"r_squared": regression.fit}
    for each in regression.coefficients:
        line = common | cells(each.label, "kind control level") | cells(each.estimate, "p_value low high")
        line |= {"term": each.label.name, "coefficient": each.estimate.value, "std_error": each.error}
        note = joined(
            [_remarks(each), *((regression.note, caveat) if each.label.kind in ("intercept", "group") else ())]
        )
        yield line | {"odds_ratio": each.odds_ratio.value, "marginal_effect": each.effect.value, "note": note}


def _split_lines(regression: Regression) -> Iterator[Line]:
    for split in regression.splits:
        line = cells(regression, "target segment attribute") | {"group": split.group}
        yield line | {"step": "raw", "value": split.raw}
        for name, part in split.parts.items():
            yield line | {"step": "control", "control": name, "value": part}
        yield line | {"step": "left", "value": split.left}


def _odds_ratio_entry(each: Coefficient) -> Entry:
    """A control that is written as a fraction has a ratio of millions for a whole unit, which would only mislead."""
    if (ratio := each.odds_ratio.value) is None or 1 / LARGEST_SHOWN_RATIO < ratio < LARGEST_SHOWN_RATIO:
        return figure("number", ratio)
    return Entry(None, note=say("regression.ratio_too_large"))


class RegressionAnalysis(Analysis[tuple[Regression, ...]]):
    name, page, section, empty = "regressions", "examination", "examination", ()
    in_summary, by_segment = False, True
    stored = s.list_of(_REGRESSION)

    def compute(self, rows: StudyRows) -> tuple[Regression, ...]:
        if not (examination := rows.examination):
            return ()
        return tuple(
            regression
            for target in REGRESSED
            if target in examination.targets and (whole := examination.sample(target)).control_names
            for segment in (None, *(whole.portfolio.segment.names if whole.portfolio.segment else ()))
            for regression in examination.regressions(target, segment).values()
        )

    def find(self, results: Results, target: Target | None, attribute: str, segment: str | None) -> Regression | None:
        wanted = target, attribute, segment
        return next((each for each in self.of(results) if (each.target, each.attribute, each.segment) == wanted), None)

    def tables(self, results: Results) -> Iterator[ResultTable]:
        lines = (line for each in self.of(results) for line in _term_lines(each, lacking_score(results)))
        yield ResultTable("regressions", _COLUMNS, lines)
        lines = (line for each in self.of(results) for line in _split_lines(each))
        yield ResultTable("gap_parts", "target segment attribute group step control value", lines)

    def title(self, translator: Translator) -> str:
        return translator.tr("Regressions")

    def has_tab(self, results: Results) -> bool:
        return bool(self.of(results)) or (self.name in results.skipped and any(results.controls.values()))

    def targets(self, results: Results) -> tuple[Target, ...]:
        return tuple(dict.fromkeys(each.target for each in self.of(results)))

    def _shown(self, results: Results, focus: Focus) -> Regression | None:
        return self.find(results, self.target(results, focus), focus.attribute, focus.segment)

    def _split(self, results: Results, focus: Focus) -> tuple[Regression, Split] | None:
        """That of the group in focus, or else of the sizeable group whose raw gap is most against it."""
        if not (regression := self._shown(results, focus)) or not regression.splits:
            return None
        counts = results.audit("existing", focus.attribute, focus.segment).counts

        def rank(split: Split) -> tuple[bool, bool, float]:
            named = split.group != UNKNOWN and counts[split.group].applicants >= SMALL_GROUP
            return split.group == focus.group, named, split.raw

        return regression, max(regression.splits, key=rank)

    def group_choices(self, results: Results, focus: Focus) -> tuple[list[str], str] | None:
        shown = self._split(results, focus)
        return ([each.group for each in shown[0].splits], shown[1].group) if shown else None

    def findings(self, results: Results, focus: Focus) -> Iterator[Headline]:
        """With no stage in focus, as in the report, only for the stages that have a gap to explain."""
        stages = [each for each in self.each_target(results, focus) if self._has_gap(results, each)]
        for each in [focus] if focus.target else stages:
            if shown := self._split(results, each):
                yield Headline(_shrinking(results, *shown))

    def _has_gap(self, results: Results, focus: Focus) -> bool:
        if not (shown := self._split(results, focus)):
            return False
        raw = results.audit("existing", focus.attribute, focus.segment).disparity(shown[1].group, RAW[shown[0].target])
        return raw is not None and raw.estimate.p_value is not None and raw.estimate.p_value < ALPHA

    def why_none(self, results: Results, focus: Focus, translator: Translator) -> str:
        regression = self._shown(results, focus)
        own = (each for each in (regression.coefficients if regression else ()) if each.label.kind == "group")
        reasons = joined(each.estimate.reason for each in own)
        return translator.render(joined([say("regression.no_figure"), reasons]) or say("regression.no_figure"))

    def view(self, results: Results, focus: Focus) -> View:
        names = headings("term coefficient std_error term_p_value odds_ratio marginal_effect note")
        if not (regression := self._shown(results, focus)) or not regression.method:
            return View(names, [])
        lines: list[tuple[Entry, ...]] = [
            (
                Entry(each.label.title),
                figure("number", each.estimate.value),
                figure("number", each.error),
                figure("chance", each.estimate.p_value),
                _odds_ratio_entry(each),
                figure("number", each.effect.value and 100 * each.effect.value),
                Entry(_remarks(each) or "", note=_remarks(each)),
            )
            for each in regression.coefficients
        ]
        groups = {place for place, each in enumerate(regression.coefficients) if each.label.kind == "group"}
        view = View(names, lines, bold_rows=groups)
        return view.without(*headings("odds_ratio marginal_effect")) if regression.target == "price" else view

    def remark(self, results: Results, focus: Focus) -> Message | None:
        if not (regression := self._shown(results, focus)) or not regression.method:
            return None
        assert results.study.existing
        key = "regression.linear" if regression.method == "linear" else "regression.logit"
        fit = say(key, n=regression.n, fit=regression.fit, column=results.study.existing.price)
        return joined([fit, regression.note, lacking_score(results)])

    def plot(self, results: Results, focus: Focus, translator: Translator) -> WaterfallPlot | None:
        if not (shown := self._split(results, focus)):
            return None
        (regression, split), tr, render = shown, translator.tr, translator.render
        unit, parts = GapUnit.of(results, regression.target), list(split.parts.items())
        if len(parts) > MOST_PLOTTED + 1:
            others = tr("{count:other control|other controls}", count=len(parts) - MOST_PLOTTED)
            parts[MOST_PLOTTED:] = [(others, sum(part for _, part in parts[MOST_PLOTTED:]))]
        steps = [(tr("Raw gap"), split.raw), *((name, -part) for name, part in parts), (tr("Left"), split.left)]
        title = tr(
            '{stage}: what the controls explain of the gap between "{group}" and "{reference}"',
            stage=stage_title(regression.target, focus.segment),
            group=split.group,
            reference=results.attributes[focus.attribute].reference,
        )
        bars = [(name, unit.scale * size, render(unit.bare(size))) for name, size in steps]
        return WaterfallPlot(title, render(unit.axis), bars, split.group, render(say("regression.split")))

    def terms(self, results: Results) -> list[str]:
        return list(headings("coefficient odds_ratio marginal_effect")) if self.of(results) else []

    def blocks(self, writer: Writer, results: Results, focus: Focus) -> list[Block]:
        blocks: list[Block] = []
        for each in self.each_target(results, focus):
            if self._has_gap(results, each):
                blocks += writer.figure(figure_kind(self.name, each), focus.attribute)
            if (view := self.view(results, each)).lines:
                label = say("regression.table", stage=say(f"stage.{each.target}"))
                blocks += self.first_lines(writer, view, label, self.remark(results, each))
        return blocks


def _shrinking(results: Results, regression: Regression, split: Split) -> Message:
    unit = GapUnit.of(results, regression.target)
    values: dict[str, Value] = {
        "raw": unit.words(split.raw),
        "stage": stage_title(regression.target, regression.segment),
        "reference": results.attributes[regression.attribute].reference,
    }
    whole = say("regression.shrinks", group=split.group, left=unit.words(split.left), **values)
    largest = [
        say("regression.largest_part", control=name, part=unit.words(part)) for name, part in split.parts.items()
    ]
    return joined([whole, *largest[:1]]) or whole


ANALYSIS = RegressionAnalysis()
