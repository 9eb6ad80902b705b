"""A cut-off and weights of the officer's own, measured beside today's policy as they move."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLabel, QLineEdit, QWidget

from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.what_if import Workbench, card_key
from fairdesk.engine.base import FairDeskError, Message, say
from fairdesk.engine.exhibits.phrases import joined, policy_notes, policy_title
from fairdesk.engine.report import proposal
from fairdesk.engine.study.schema import WhatIf
from fairdesk.gui.form import on_edited, read_number, show_number
from fairdesk.gui.pages.options import RemediesPage
from fairdesk.gui.widgets.basic import commit_editing, escape_mnemonic, hbox, label, page_button, slider_of, vbox
from fairdesk.gui.widgets.layouts import Columns, Scrolled
from fairdesk.gui.widgets.pickers import Picker
from fairdesk.gui.widgets.plot_view import PlotView, theme
from fairdesk.gui.widgets.table import FIGURE_SCALE, FigureTable
from fairdesk.plots.options import WhatIfChart

WEIGHT_STEPS, RATE_STEPS, MORE_APPROVALS = 20, 1000, 0.05


class WhatIfPage(RemediesPage):
    """While weights move, it holds whichever the officer gave last: the cut-off, or else the approval rate."""

    def build(self) -> None:
        translator, tr = self.translator, self.translator.tr
        self._results: Results | None = None
        self._scale = 1
        # Of several quick moves, only the last is measured.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._measure)
        self.start, self.cutoff, self.rate, self.name = Picker(self._start_from), QLineEdit(), QLineEdit(), QLineEdit()
        on_edited(self.cutoff, lambda text: self._ask(read_number(text, translator, self._scale), is_rate=False))
        on_edited(self.rate, lambda text: self._ask(read_number(text, translator, 100)))
        self.slider = slider_of(tr("Approvals"), RATE_STEPS)
        self.slider.actionTriggered.connect(lambda: self._ask(self.slider.sliderPosition() / RATE_STEPS))
        same = page_button(tr("As many as today"), lambda: self._ask(self._today))
        more = page_button(tr("5 points more"), lambda: self._ask(self._today + MORE_APPROVALS))
        self.weights, self.keep = QFormLayout(inputs := QWidget()), page_button(tr("Keep"), self._keep, primary=True)
        self.weights.setContentsMargins(0, 0, 0, 0)
        self.inputs = Scrolled(inputs)
        self.chart, self.figures = WhatIfChart(translator, theme()), FigureTable(translator)
        self.plot = PlotView(self.chart, self.exports.save_plot)
        self.cautions = label(scale=FIGURE_SCALE, tone="inconclusive")
        figures = hbox(tr("Cut-off"), self.cutoff, tr("Approved, %"), self.rate)
        rows = hbox(tr("Start from"), self.start), figures, self.slider, hbox(same, more), self.inputs
        keep = hbox(tr("Name"), self.name, self.keep)
        vbox(left := QWidget(), *rows, keep, stretch=self.inputs, spacing=12).addStretch()
        vbox(right := QWidget(), self.figures, self.plot, stretch=self.plot, spacing=10)
        vbox(self.body, both := Columns((left, 3), (right, 6)), self.cautions, stretch=both)

    def fill(self, _: Results) -> None:
        state, tr, results, rows = self.state, self.translator.tr, self.state.results, self.state.output.any_rows
        assert results
        if not results.remedies or state.running:
            return self.show_no_remedies(results)
        if not (rows and results.complete) or state.stale:
            return self.show_placeholder(tr("Run the study again first."), tr("Run"), self.runs.run)
        selected = (state.focus.policy, results.default_policy)
        starts = {card_key(x): policy_title(x) for x in (results.candidates[name].policy for name in selected)}
        titles = {"": say("what_if.on_today")} | starts
        choices = [(self.translator.render(x), key) for key, x in (titles).items() if key is not None]
        if results is not self._results or self._card not in ("", *starts):
            self._results, self._bench = results, Workbench(rows, results)
            self._today = self._bench.today[0].total.rate("approval_rate") or 1.0
            self._number = 1 + max(map(int, results.study.what_if), default=0)
            self.name.setText(self.translator.render(say("what_if.name", number=self._number)))
            self._start_from("")
        self.start.set_choices(choices, self._card)
        applicants = self._bench.today[0].total.applicants
        about = tr(
            "Measured on the {applicants:applicant|applicants} used for choosing. Keep it to see its held-out figures.",
            applicants=applicants,
        )
        return self.set_headline(about)

    def _start_from(self, card: str) -> None:
        self._card, self._weights = card, dict[str, float]()
        while self.weights.rowCount():
            self.weights.removeRow(0)
        for name in self._bench.inputs(card):
            title = self.translator.label(name)
            box, shown, slider = QCheckBox(escape_mnemonic(title)), label(), slider_of(title, 2 * WEIGHT_STEPS)
            shown.setFixedWidth(self.fontMetrics().horizontalAdvance("× 0.000"))
            box.clicked.connect(lambda on, slider=slider: slider.setValue(on * WEIGHT_STEPS))
            slider.valueChanged.connect(partial(self._weigh, name, box, shown))
            slider.setValue(WEIGHT_STEPS)
            self.weights.addRow(box, hbox(slider, shown))
        self.inputs.setMaximumHeight(self.weights.rowCount() * self.name.sizeHint().height())
        self._ask(self._today)

    def _weigh(self, name: str, box: QCheckBox, shown: QLabel, steps: int) -> None:
        box.setChecked(steps > 0)
        shown.setText(f"× {self.translator.number(weight := steps / WEIGHT_STEPS)}")
        self._weights = {key: x for key, x in (self._weights | {name: weight}).items() if x != 1}
        self._soon.start()

    def _ask(self, figure: float | str | None, is_rate: bool = True) -> None:
        """What is no number changes nothing, and the fields go back to their figures."""
        if isinstance(figure, int | float):
            self._asked, self._rate = figure, figure if is_rate else None
        self._soon.start()

    def _measure(self) -> None:
        assert self._results
        try:
            score = self._bench.score(self._card, self._weights)
            cutoff = self._asked if self._rate is None else self._bench.cutoff_for(score, self._rate)
            self._what_if = WhatIf(cutoff=cutoff, weights=self._weights, card=self._card)
            results, found = self._bench.tried(self._what_if, self._rate)
        except FairDeskError as error:
            return self._show(error.message, False)
        self._scale, rate = 100 if score.model and not score.card else 1, found.total.rate("approval_rate") or 0.0
        self.cutoff.setText(show_number(round(cutoff, 6), self.translator, self._scale) + "%" * (self._scale > 1))
        self.rate.setText(self.translator.points(rate))
        self.slider.setValue(round(RATE_STEPS * (rate if self._rate is None else self._rate)))
        self.figures.fill(proposal.what_if_against(results, found))
        self._show(joined([*policy_notes(found), *found.policy.rule.reach.describe()]), True)
        return self.plot.fit(self.chart.redraw(partial(self.chart.place, self._results, results.base, found)))

    def _show(self, cautions: Message | None, measured: bool) -> None:
        self.cautions.setText(self.translator.format_field(cautions or "", ""))
        self.keep.setEnabled(measured)
        for each in (self.figures, self.plot):
            each.setVisible(measured)

    def _keep(self) -> None:
        commit_editing()
        self._measure()
        named = self._what_if.model_copy(update={"name": self.name.text().strip()})
        self.runs.keep(str(self._number), named, self.go_to("options"))
