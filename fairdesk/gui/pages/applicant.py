"""One applicant's decision, under today's model or any policy."""

from PySide6.QtWidgets import QLineEdit, QSpinBox

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import FairDeskError
from fairdesk.engine.deployment.decisions import saved_policy, with_own_model
from fairdesk.engine.deployment.explanation import explain, rows_with_id
from fairdesk.engine.exhibits.phrases import policy_title
from fairdesk.gui.controllers.exports import presented
from fairdesk.gui.pages.page import Page
from fairdesk.gui.pages.policy_buttons import edit_reasons
from fairdesk.gui.widgets.basic import RichText, hbox, heading, page_button, paragraph, vbox
from fairdesk.gui.widgets.layouts import Columns
from fairdesk.gui.widgets.pickers import Picker
from fairdesk.gui.widgets.plot_view import PlotView, theme
from fairdesk.plots.applicant import ApplicantChart


class ApplicantPage(Page):
    opens_a_step = True

    def build(self) -> None:
        state, translator, tr = self.state, self.translator, self.translator.tr
        self.id, self.which, self.policy = QLineEdit(), QSpinBox(minimum=1), Picker(lambda x: state.select(policy=x))
        self.id.editingFinished.connect(self.refresh)
        self.which.valueChanged.connect(self.refresh)
        self.words, self.chart = RichText(), ApplicantChart(translator, theme())
        self.plot = PlotView(self.chart, self.exports.save_plot)
        self.save = page_button("", lambda: self.exports.save_explanation(self.found), primary=True)
        title = tr("Word the reasons for a refusal…")
        word = page_button(title, lambda: edit_reasons(self, state, translator, list(self.found.values)))
        self.outer.insertWidget(0, hbox(tr("Applicant's id"), self.id, self.which, tr("Policy"), self.policy))
        vbox(self.body, both := Columns((self.words, 4), (self.plot, 6)), hbox(self.save, word, None), stretch=both)
        self.which.hide()
        self.id.setFocus()

    def fill(self, _: Results) -> None:
        state, tr, text = self.state, self.translator.tr, self.translator.format_field
        if not (state.data_profile and (results := presented(state))) or state.stale or state.running:
            return self.show_placeholder(tr("Run the study again first."), tr("Run"), self.runs.run)
        name = state.focus.policy if state.focus.policy in results.candidates else results.audited.name
        table = state.data_profile.table
        names = dict.fromkeys([results.audited.name, name, *results.what_ifs, *results.chosen])
        self.policy.set_choices([(text(policy_title(results.candidates[x].policy), ""), x) for x in names], name)
        if results.provenance.chunked:
            return self.show_placeholder(tr("This file is too large for the window to find one applicant in."))
        if (rule := (results := with_own_model(results)).candidates[name].policy.rule).is_record:
            why = tr("Your file records the decision. To explain it, give your score or model, and its cut-off.")
            title, key = (tr("Give your cut-off"), "cutoff") if rule.score else (tr("Give your model"), "model")
            return self.show_placeholder(why, title, self.ask_for(f"existing.{key}"))
        if not (wanted := self.id.text().strip()):
            return self.show_placeholder(tr("Type an applicant's id (with none in the file, a row), and press Enter."))
        try:
            saved = saved_policy(results, name)
            self.which.setMaximum(rows := len(rows_with_id(saved, table, wanted)))
            self.which.setVisible(rows > 1)
            self.found = found = explain(saved, table, wanted, self.which.value())
        except FairDeskError as error:
            return self.show_placeholder(error.message)
        shown = (("•  " * (style == "bullet") + text(words, ""), style) for words, style in found.paragraphs[1:])
        parts = (heading(x) if style == "topic" else paragraph(x, "muted" * (style == "small")) for x, style in shown)
        self.words.set_html(parts)
        self.plot.fit(self.chart.redraw(lambda: self.chart.explain(found)))
        self.save.setText(tr("Save the page and the letter…") if found.letter else tr("Save the page…"))
        return self.set_headline(found.headline)
