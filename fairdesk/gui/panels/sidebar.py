"""The sidebar: the dataset, the attributes and the cut-off."""

from bisect import bisect_left
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QWidget

from fairdesk.engine.base import Translator, say
from fairdesk.gui.controllers.runs import RunController
from fairdesk.gui.form import Form
from fairdesk.gui.panels.attribute import AttributePanel
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import Action, button, hbox, label, page_button, slider_of, vbox
from fairdesk.gui.widgets.layouts import Scrolled

KEY_DELAY_MS = 600


class CutoffPanel(Form):
    def __init__(self, state: StudyState, runs: RunController, translator: Translator) -> None:
        super().__init__(state, translator)
        self._runs, tr = runs, translator.tr
        self.slider, self.readout = slider_of(tr("Cut-off")), label(tone="muted")
        self.slider.setPageStep(20)
        # Of several quick moves, only the last is drawn.
        self._preview = QTimer(self, singleShot=True, interval=0)
        self._preview.timeout.connect(lambda: state.preview_cutoff(self._cutoff()))
        self._commit = QTimer(self, singleShot=True, interval=KEY_DELAY_MS)
        self._commit.timeout.connect(self._on_commit)
        self.slider.actionTriggered.connect(self._on_move)
        self.slider.sliderReleased.connect(lambda: self._commit.start(0))
        self._moved = False
        tip = tr("The figures and plots follow as you drag. The remedies are found again when you let go.")
        self.add("", self.slider, load=self._load_slider, tip=tip, visible=lambda: state.output.slider)
        self.add("", self.readout, load=self._load_readout, visible=lambda: state.output.slider)
        self.note(self._slider_hint)
        tip = tr("The score from which you approve. With your decision too, it shows the overrides.")
        own = ("existing", "cutoff")
        self.number(tr("Your cut-off"), own, units=("existing", "score"), tip=tip, visible=self._is_scored)
        tip = tr("A model approves above this chance of repayment. Left empty, wherever a loan is expected to earn.")
        title, hint = tr("Model cut-off, %"), tr("break-even")
        self.number(title, ("model", "cutoff"), 100, hint=hint, tip=tip, visible=lambda: state.draft.trains)
        state.view_changed.connect(self._load_readout)

    def _is_scored(self) -> bool:
        return bool(self.get("existing", "score") or self.get("existing", "model"))

    def _slider_hint(self) -> str:
        """Why there is no slider: it needs the scores of a run in this window."""
        state = self.state
        scored = state.draft.trains or self._is_scored()
        ran = state.output.slider or (state.output.rows and state.results and state.results.complete)
        if not scored and self.get("existing"):
            return self.translator.tr("A cut-off needs your score or your model.")
        if not scored:
            return self.translator.tr("A cut-off needs a score, or a column that says who repaid.")
        return "" if ran else self.translator.tr("After a run, a slider here moves the cut-off.")

    def _cutoff(self) -> float:
        stops = slider.stops if (slider := self.state.output.slider) else [0.0]
        return stops[min(self.slider.sliderPosition(), len(stops) - 1)]

    def _on_move(self) -> None:
        self._moved = True
        self._preview.start()
        if not self.slider.isSliderDown():
            self._commit.start(KEY_DELAY_MS)

    def _on_commit(self) -> None:
        if self._moved and not self.slider.isSliderDown():
            # The handle counts as held until the run has begun, or the new setting would put it back.
            self._runs.commit_cutoff(self._cutoff())
            self._moved = False

    def _load_slider(self) -> None:
        slider = self.state.output.slider
        if slider and not self._moved and not self.state.running:
            self.slider.setRange(0, len(slider.stops) - 1)
            stop = len(slider.stops) // 2 if slider.start is None else bisect_left(slider.stops, slider.start)
            self.slider.setValue(stop)

    def _load_readout(self) -> None:
        state, slider, tr = self.state, self.state.output.slider, self.translator.tr
        if not (slider and state.shown and state.results):
            return
        moved = state.shown is not state.results
        cutoff = self._cutoff() if moved else slider.start
        if cutoff is None or not (moved or slider.setting):
            self.readout.setText(tr("Drag to try one cut-off on the score."))
            return
        shown = state.shown.candidates[state.focus.policy] if moved else state.shown.base
        values = {"cutoff": cutoff, "rate": shown.total.rate("approval_rate")}
        if slider.is_probability:
            text = tr("Cut-off {cutoff:percent}: {rate:percent} are approved.", **values)
        else:
            text = tr("Cut-off {cutoff:exact}: {rate:percent} are approved.", **values)
        absent = say("caution.out_of_reach", share=shown.out_of_reach)
        self.readout.setText(text if shown.is_priced else f"{text} {self.translator.render(absent)}")


MIN_WIDTH = 290


class DatasetPanel(Form):
    def build(self) -> None:
        tr = self.translator.tr
        tip = tr("Keep these settings, and use another file or find this one again.")
        self.note(self._description, tone="")
        roles = label(tone="muted")
        other = button(tr("Other file…"), lambda: self.browse(("data", "file"), tr("Open a loan file")), tip)
        self.add("", hbox(roles, other, stretch=roles), ("data", "file"), lambda: roles.setText(self._roles()))

    def _description(self) -> str:
        if data_profile := self.state.data_profile:
            table = data_profile.table
            return self.translator.tr("{file}: {rows:row|rows}", file=table.file, rows=table.rows)
        return Path(self.get("data", "file")).name

    def _roles(self) -> str:
        tr, model = self.translator.tr, Path(self.get("existing", "model", default="")).name
        own = self.get("existing", "decision") or model or self.get("existing", "score")
        own, outcome = (self.translator.label(x) if x else tr("(none)") for x in (own, self.get("outcome", "column")))
        return tr("Decision: {own}\nOutcome: {outcome}", own=own, outcome=outcome)


class Sidebar(QWidget):
    """Its `error_label` is for an error that is about no setting in the window."""

    def __init__(
        self, state: StudyState, runs: RunController, translator: Translator, run: Action, more: Action
    ) -> None:
        super().__init__()
        tr = translator.tr
        self.panels: dict[str, Form] = {}
        column = vbox(container := QWidget(), spacing=0)
        for name, title, panel in (
            ("dataset", tr("Dataset"), DatasetPanel(state, translator)),
            ("attribute", tr("Protected attributes"), AttributePanel(state, translator)),
            ("threshold", tr("Cut-off"), CutoffPanel(state, runs, translator)),
        ):
            self.panels[name], heading = panel, label(title, 1.08, bold=True)
            heading.setContentsMargins(10, 10, 10, 4)
            column.addWidget(heading)
            column.addWidget(panel)
            state.settings_changed.connect(panel.load)
            panel.load()
        column.addStretch()
        self.scroll_area = Scrolled(container)
        self.scroll_area.setBackgroundRole(QPalette.ColorRole.Window)
        self.more = page_button(tr("More settings…"), more)
        self.run = page_button(tr("▶  Run"), run, tr("Run the study with these settings (Ctrl+R)."), primary=True)
        self.error_label = label(tone="error")
        self.error_label.hide()
        vbox(footer := QWidget(), self.error_label, hbox(self.more, self.run, stretch=self.run))
        footer.setContentsMargins(10, 0, 10, 6)
        vbox(self, self.scroll_area, footer, stretch=self.scroll_area)
        self.setMinimumWidth(MIN_WIDTH)
