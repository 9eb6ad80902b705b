"""Builds a saved policy from results, and applies it to a file."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import ENGLISH, FairDeskError, Message, Progress, Translator, say
from fairdesk.engine.exhibits.phrases import policy_notes
from fairdesk.engine.exhibits.sheet import Sheet, TableValue
from fairdesk.engine.policies.input_checks import reading_notes
from fairdesk.engine.policies.models.usual_values import UsualValues
from fairdesk.engine.policies.private_values import HOLDS_VALUES, columns_held
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.policies.saved import REASON_COLUMNS, RowDecisions, SavedPolicy, StudyMetrics
from fairdesk.engine.project.project import for_new_applicants
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.columns import Role

# Known when an applicant applies, unlike the outcome or the price.
_APPLICATION_ROLES: tuple[Role, ...] = ("input", "protected", "attribute", "score", "id_like")


@dataclass(frozen=True, eq=False)
class Decisions:
    """A policy's decisions on a file. `notes` are the file's warnings, then the policy's cautions."""

    policy: str
    file: str
    decided: RowDecisions
    notes: tuple[Message, ...]
    translator: Translator

    @property
    def rows(self) -> int:
        return len(self.decided.approved)

    @property
    def approved(self) -> int:
        return int(self.decided.approved.sum())

    @property
    def headline(self) -> Message:
        figures = {"approved": self.approved, "rows": self.rows, "share": self.approved / self.rows}
        return say("apply.done", policy=self.policy, file=self.file, **figures)

    @cached_property
    def sheet(self) -> Sheet:
        """A line for each of the file's rows, in its order."""
        decided = self.decided
        columns: dict[str, list[TableValue]] = {}
        if decided.ids is not None and decided.id_heading:
            shown = [*decided.ids.cells.categories.tolist(), None]
            columns[decided.id_heading] = [shown[code] for code in decided.ids.cells.codes.tolist()]
        columns["approved"] = decided.approved.astype(int).tolist()
        columns["score"] = [None if math.isnan(score) else score for score in decided.score.tolist()]
        reasons, review = decided.reason_texts(self.translator), decided.checks.review.astype(int).tolist()
        parts = zip(zip(*columns.values(), strict=True), reasons, review, strict=True)
        lines = [(*figures, *texts, marked) for figures, texts, marked in parts]
        return Sheet("decisions", (*columns, *REASON_COLUMNS, "review"), lines)


def why_not_saveable(policy: Policy) -> Message | None:
    """None if it can, or else the reason."""
    return say("saved.recorded") if policy.rule.is_record else None


def saved_policy(results: Results, name: str) -> SavedPolicy:
    if name not in results.candidates:
        raise FairDeskError(say("saved.no_such_policy", policy=name))
    candidate, study, roles = results.candidates[name], results.study, results.provenance.roles
    policy, rule = candidate.policy, candidate.policy.rule
    if reason := why_not_saveable(policy):
        raise FairDeskError(reason)
    draw_columns = list(rule.columns()) if rule.randomised else []
    if draw_columns and not rule.models:
        # A decision and a group alone would give thousands of applicants the same draw.
        draw_columns += roles.having(*_APPLICATION_ROLES)
    read = [*rule.columns(), *(rule.score.columns() if rule.score else ()), *draw_columns, *study.data.keep]
    likely = None if study.data.id else roles.id
    attribute = results.remedies.attribute if results.remedies else None
    source = study.title, results.provenance.file, results.provenance.sha256
    earned = candidate.rows, candidate.total, results.revenue_kept(name)
    criterion = results.remedies.criterion if results.remedies else None
    groups = results.audit(name, attribute, rows=candidate.rows).counts if attribute else {}
    figures = StudyMetrics(*source, *earned, attribute, criterion, candidate.gap, groups)
    # "The figures are expected values" is about the study's tables; a drawn decision says so itself.
    notes = tuple(say("saved.draws_lots") if each.kind == "randomised" else each for each in policy_notes(candidate))
    notes += (say("saved.estimated", attribute=attribute),) if attribute in results.estimated else ()
    held = tuple(name for name in columns_held(results.warnings) if name in rule.columns())
    notes += (say(HOLDS_VALUES, columns=held),) if held else ()
    schema, drawn_from = results.schema(filter(None, [*read, likely])), tuple(sorted(set(draw_columns)))
    saved = SavedPolicy(policy, schema, figures, notes, study.seed, drawn_from, dict(study.data.keep))
    usual = results.monitoring.usual
    by_key = {cell_key(name): text.strip() for name, text in study.reasons.items() if text.strip()}
    wording = {name: by_key[cell_key(name)] for name in rule.columns() if cell_key(name) in by_key}
    baseline = usual and usual.only(rule.columns())
    saved = replace(saved, wording=wording, likely_id=likely, baseline=baseline)
    personal = roles.having("protected", "attribute", "personal")
    protected = tuple(x for x in rule.columns() if x in personal or results.profile.characteristic(x))
    saved = replace(saved, language=study.language, law=results.profile.law, protected=protected)
    lender = study.existing
    if lender and lender.decision:
        saved = replace(saved, recorded={lender.decision: lender.approved})
    return with_truths(saved)


def with_own_model(results: Results) -> Results:
    """With the lender's own score at its cut-off, if it has both, in place of its recorded decisions."""
    own = results.audited
    if own.policy.rule.is_record and (rule := for_new_applicants(results, own.policy.rule)):
        own = replace(own, policy=replace(own.policy, rule=rule), cautions=(*own.cautions, say("export.own_figures")))
    return replace(results, candidates=results.candidates | {own.name: own})


def with_truths(saved: SavedPolicy) -> SavedPolicy:
    """A yes-or-no input is read alike as 1 and 0 and as true and false, since databases hold it either way."""
    rule, columns = saved.policy.rule, dict(saved.schema.columns)
    usual = saved.baseline.columns if saved.baseline else {}
    for each in (each for own in (rule, *rule.reach.conditions) for each in own.inputs if each.name in columns):
        settings = columns[each.name]
        values = {*each.categories, *map(cell_key, usual.get(each.name, UsualValues()).numbers)}
        named = set(map(cell_key, (*saved.schema.missing, *settings.missing, *settings.recode)))
        for recode in ({"true": "1", "false": "0"}, {"1": "true", "0": "false"}):
            if values and values <= set(recode.values()) and not named & {*recode, *recode.values()}:
                columns[each.name] = settings.model_copy(update={"recode": settings.recode | recode})
    return replace(saved, schema=replace(saved.schema, columns=columns))


def apply_policy(
    saved: SavedPolicy, path: str | PathLike[str], translator: Translator = ENGLISH, progress: Progress | None = None
) -> Decisions:
    """Decide every applicant in a data file. The reasons are in the translator's language."""
    progress = progress or Progress()
    table = saved.schema.from_file(Path(path), saved.columns, progress)
    decided = saved.decide_table(table, progress)
    passed_over = [say("apply.passed_over", step=each.step, rows=each.rows) for each in table.steps[1:]]
    if passed_over and decided.ids is None:
        passed_over.append(say("apply.out_of_line"))
    about_file = reading_notes(table, saved.policy.rule)
    own = [say("apply.in_study", note=each) if each.severity == "caution" else each for each in saved.notes]
    return Decisions(saved.name, table.file, decided, (*passed_over, *about_file, *decided.notes, *own), translator)
