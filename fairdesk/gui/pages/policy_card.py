"""The selected policy's details, over its buttons."""

from collections.abc import Iterator

from PySide6.QtWidgets import QWidget

from fairdesk.engine.display.phrases import policy_description, policy_notes, policy_title
from fairdesk.engine.display.view import with_interval
from fairdesk.engine.i18n import Translator, say
from fairdesk.engine.report.recommendation import credit_figures, other_attributes
from fairdesk.engine.report.views import kept_entry
from fairdesk.engine.results import Results
from fairdesk.gui.controllers.exports import ExportController
from fairdesk.gui.pages.policy_buttons import PolicyButtons
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import vbox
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
        tr("In the tables"): name,
        tr("Measured on"): render(say(f"rows.{candidate.rows}")),
    }
    yield heading(translator.format_field(policy_title(policy), ""))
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
        self._state, self._translator = state, translator
        self.details, self.buttons = RichText(), PolicyButtons(state, translator, exports)
        vbox(self, self.details, self.buttons, stretch=self.details)

    def fill(self, results: Results) -> None:
        self.details.set_html(policy_details(results, self._state.focus.policy, self._translator))
        self.buttons.fill(results, self._state.focus.policy)
