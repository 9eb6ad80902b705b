"""The report's sections on its scope and method, and on the data."""

from collections.abc import Iterator

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.document import Block
from fairdesk.engine.exhibits.phrases import in_units, joined, metric_title, policy_title, threshold_basis, unit_of
from fairdesk.engine.exhibits.view import Entry, View
from fairdesk.engine.exhibits.writer import Writer
from fairdesk.engine.report import views
from fairdesk.engine.report.summary import gaps_at_other_losses, scope_headline
from fairdesk.engine.stats.metrics import is_of_test
from fairdesk.engine.study import Study

FINDINGS = ("material", "inconclusive", "below_threshold", "not_measurable")


def scope(writer: Writer, results: Results) -> Iterator[Block]:
    study = results.study
    yield from writer.bullets([scope_headline(results), *_examined(results, results.stages["denial"].controls)])
    attributes = []
    for name, groups in results.attributes.items():
        listed = say("report.list", items=tuple(map(writer.translator.group, groups.names)))
        attributes.append((Entry.of_column(name), Entry(listed), Entry(groups.reference)))
    yield from writer.table(View(("heading.use", "report.groups", "report.reference"), list(attributes)))

    yield writer.text(say("report.thresholds"), "topic")
    yield writer.text(threshold_basis(results))
    audits = (results.audit(results.audited.name, name) for name in results.attributes)
    measured = {each.metric for audit in audits for each in audit.disparities if each.estimate.value is not None}
    thresholds = []
    for metric, value in (each for each in results.thresholds.items() if each[0] in measured):
        about = Entry("" if is_of_test(metric) else say(f"metric.{metric}.about"))
        threshold = Entry(in_units(metric, value, unit=unit_of(results, metric)), value)
        thresholds.append((Entry(metric_title(metric)), about, threshold))
    yield from writer.table(View(("heading.metric", "report.meaning", "heading.threshold"), list(thresholds)))
    findings = [(Entry(say(f"finding.{each}")), Entry(say(f"finding.{each}.about"))) for each in FINDINGS]
    yield from writer.table(View(("heading.finding", "report.meaning"), list(findings)))
    yield writer.text(joined([say("report.statistics"), say("estimates.intervals") if results.estimated else None]))
    profile = results.profile
    sources = [writer.text(writer.translator.translated(source), "bullet") for source in profile.sources]
    title = writer.translator.translated(profile.title)
    yield from writer.under(say("report.sources", profile=title), sources, "label")

    if study.trains or study.repair:
        yield from writer.under(say("report.split"), [writer.text(joined(_split(results)))])
    if study.outcome and (study.money or study.trains or study.repair):
        losses = writer.bullets(gaps_at_other_losses(results))
        yield from writer.under(say("report.money"), [writer.text(joined(_money(study))), *losses])
    yield from writer.under(say("report.repair"), writer.bullets(_repair(results)))


def _examined(results: Results, controls: tuple[str, ...]) -> Iterator[Message]:
    study = results.study
    if outcome := study.outcome:
        yield say("report.outcome", column=outcome.column, good=tuple(map(str, outcome.good)))
    if existing := study.existing:
        if existing.decision:
            yield say("report.own_decision", column=existing.decision, approved=tuple(map(str, existing.approved)))
        if existing.withdrawn:
            yield say("report.own_withdrawn", values=tuple(map(str, existing.withdrawn)))
        if existing.score:
            yield say("report.own_score", column=existing.score)
        if existing.model:
            yield say("report.own_model", file=existing.model.name)
        if existing.is_scored and existing.cutoff is not None:
            score = results.candidates["existing"].policy.rule.score
            is_higher = score.higher_is_better if score else existing.favours_high
            rule = say("rule.at_or_above" if is_higher else "rule.below", cutoff=existing.cutoff)
            yield say("report.own_cutoff", rule=rule)
        if existing.price:
            yield say("report.own_price", column=existing.price)
        if controls:
            yield say("report.controls", controls=controls)
    if study.trains:
        yield say("report.trained")
    if study.data.weight:
        yield say("report.weighted", column=study.data.weight)
    if study.data.segment:
        yield say("report.segmented", column=study.data.segment)


def _split(results: Results) -> Iterator[Message]:
    split = results.study.split
    if split.in_sample:
        yield say("limit.in_sample")
        return
    way = next((way for way in ("column", "date", "customer") if getattr(split, way)), "random")
    yield say(f"report.split.{way}", column=getattr(split, way, ""), seed=str(results.study.seed))
    yield say("report.parts", **{part: results.provenance.parts.get(part) for part in ("fit", "tune", "test")})


def _money(study: Study) -> Iterator[Message]:
    def worth(setting: float | str) -> Message:
        return say("report.in_column" if isinstance(setting, str) else "as.exact", value=setting)

    if not (money := study.money):
        yield say("headline.no_money")
        return
    yield say("report.gain_and_loss", gain=worth(money.gain), loss=worth(money.loss))
    if money.amount:
        yield say("report.amount", column=money.amount)
    if money.currency:
        yield say("report.currency", currency=money.currency)


def _repair(results: Results) -> Iterator[Message]:
    if not (repair := results.study.repair) or not (remedies := results.remedies):
        return
    key = f"criterion.{remedies.criterion}"
    criterion = {"criterion": say(key), "about": say(f"{key}.about")}
    yield say("report.criterion", attribute=remedies.attribute, groups=remedies.groups, **criterion)
    limits = tuple(say("as.limit", value=limit) for limit in remedies.limits)
    yield say("report.limits", limits=limits, base=policy_title(results.base.policy))
    if remedies.confidence:
        yield say("report.confidence", confidence=remedies.confidence)
    yield say("report.training_allowed" if repair.allow_training else "report.training_barred")


def data(writer: Writer, results: Results) -> Iterator[Block]:
    provenance = results.provenance
    yield writer.text(say("report.data_lead", file=provenance.file))
    yield from writer.table(views.reconciliation_view(results))
    by_role: dict[str, list[Message]] = {}
    for each in provenance.columns:
        name = say("report.with_blanks" if each.missing else "as.column", column=each.name, rows=each.missing)
        by_role.setdefault(each.role, []).append(name)
    lines = [(Entry(say(f"role.{role}")), Entry(say("report.names", names=tuple(x)))) for role, x in by_role.items()]
    yield from writer.table(View(("heading.role", "report.column_names"), list(lines)), say("report.columns"))
    yield from writer.glossary(*(f"role.{each.role}" for each in provenance.columns))
