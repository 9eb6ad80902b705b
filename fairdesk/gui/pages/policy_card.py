"""The selected policy's details, with buttons to choose, save, apply and deploy it."""

from collections.abc import Iterator

from PySide6.QtWidgets import QGridLayout, QWidget

from fairdesk.engine.apply.decisions import why_not_saveable
from fairdesk.engine.deploy.plan import why_not_deployable
from fairdesk.engine.display.phrases import policy_description, policy_in_words, policy_notes
from fairdesk.engine.display.view import with_interval
from fairdesk.engine.i18n import Translator, say
from fairdesk.engine.report.recommendation import credit_figures, other_attributes
from fairdesk.engine.report.views import kept_entry
from fairdesk.engine.results import Results
from fairdesk.gui.controllers.exports import ExportController
from fairdesk.gui.pages.reasons_editor import ReasonsEditor
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import button, tooltip
from fairdesk.gui.widgets.rich_text import RichText, fact_table, heading, paragraph


def policy_details(results: Results, name: str, translator: Translator) -> Iterator[str]:
    candidate, tr, render = results.candidates[name], translator.tr, translator.render
    policy, total, money = candidate.policy, candidate.total, results.study.money
    currency = (money and money.currency) or ""
    gap, kept, rate = candidate.gap, kept_entry(results, candidate), total.rate("approval_rate")
    mean = candidate.revenue_per_applicant
    lines = {
        render(say("heading.gap")): gap.value is not None and with_interval("bare_points", gap).render(translator),
        tr("Revenue kept"): kept.text is not None and kept.render(translator),
        tr("Per applicant"): mean is not None and f"{translator.money(mean)} {currency}",
        tr("In all"): total.revenue is not None
        and not candidate.costing
        and f"{translator.money(total.revenue)} {currency}",
        render(say("rate.approval_rate")): rate is not None and translator.percent(rate),
        render(say("heading.bad_rate")): candidate.bad_rate is not None and translator.percent(candidate.bad_rate),
        render(say("heading.gini")): candidate.gini is not None and translator.ratio(candidate.gini),
        render(say("heading.use")): policy.name != "existing" and render(say(f"use.{policy.attribute_use}")),
        tr("Measured on"): render(say(f"rows.{candidate.rows}")),
    }
    yield heading(translator.format_field(policy_in_words(policy), ""))
    yield fact_table([(title, value) for title, value in lines.items() if value])
    if verdict := next((each for each in reversed(results.verdicts) if each.recommended == name), None):
        yield paragraph(tr("Recommended for {limit:points} points. {why}", limit=verdict.limit, why=verdict.why or ""))
    effects = [*credit_figures(results, candidate), other_attributes(results, candidate)]
    yield from (paragraph(render(each)) for each in effects if each)
    yield from (paragraph(render(each), "inconclusive") for each in policy_notes(candidate))
    yield from (paragraph(render(each)) for each in policy_description(policy))
    chosen_for = (each for each in reversed(results.verdicts) if each.choices.get(policy.method) == name)
    if remark := next((each.notes.get(policy.method) for each in chosen_for), None):
        yield paragraph(render(remark))
    yield paragraph(render(say(f"method.{policy.method}.about")), "muted")
    if policy.attribute_use == "selection":
        yield paragraph(render(say("use.selection.about")), "muted")
    if results.remedies and len(results.remedies.groups) > 2 and gap.low is not None:
        note = tr("The gap is the widest of all pairs of groups, and its 95% interval is widened to allow for that.")
        yield paragraph(note, "muted")


class PolicyCard(QWidget):
    def __init__(self, state: StudyState, translator: Translator, exports: ExportController) -> None:
        super().__init__()
        self._state, self._translator, tr = state, translator, translator.tr
        self.details = RichText()
        tip = tr("The report puts the chosen policy on its first page, and later periods measure it.")
        self.choose = button("", self._on_choose, tip)
        self.save = button(tr("Save…"), lambda: exports.save_policy(state.focus.policy))
        self.apply = button(tr("Apply to a file…"), lambda: exports.apply_candidate(state.focus.policy))
        self.reasons = button(tr("Reasons…"), self._edit_reasons)
        self.deploy = button(tr("Deploy…"), lambda: exports.deploy_candidate(state.focus.policy))
        self.choose.setStyleSheet("font-weight: 600")
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        layout.addWidget(self.details, 0, 0, 1, 2)
        layout.addWidget(self.choose, 1, 0, 1, 2)
        layout.addWidget(self.save, 2, 0)
        layout.addWidget(self.apply, 2, 1)
        layout.addWidget(self.reasons, 3, 0)
        layout.addWidget(self.deploy, 3, 1)

    def fill(self, results: Results) -> None:
        state, tr, name = self._state, self._translator.tr, self._state.focus.policy
        self.details.set_html(policy_details(results, name, self._translator))
        settled, refusal = results is state.results, why_not_saveable(results.candidates[name].policy)
        self.choose.setText(tr("✓ Chosen (click to undo)") if state.chosen == name else tr("Choose this policy"))
        self.choose.setEnabled(settled)
        tips = {
            self.save: tr("Save this policy as a file that decides new applicants."),
            self.apply: tr("Decide a file of new applicants with this policy."),
            self.reasons: tr("Put the reasons for a refusal in your own words."),
            self.deploy: tr("Write this policy as SQL, PMML, a workbook and test cases, for your loan system."),
        }
        for each, tip in tips.items():
            why_not = why_not_deployable(results.candidates[name].policy.rule) if each is self.deploy else refusal
            each.setEnabled(settled and not why_not)
            each.setToolTip(tooltip(self._translator.render(why_not) if why_not else tip))

    def _edit_reasons(self) -> None:
        state = self._state
        assert state.results
        columns = list(state.results.candidates[state.focus.policy].policy.rule.columns())
        editor = ReasonsEditor(self, self._translator, columns, state.draft.get(("reasons",), {}))
        editor.accepted.connect(lambda: state.set(("reasons",), editor.wording()))
        editor.finished.connect(editor.deleteLater)
        editor.open()

    def _on_choose(self) -> None:
        state = self._state
        state.choose(None if state.chosen == state.focus.policy else state.focus.policy)
