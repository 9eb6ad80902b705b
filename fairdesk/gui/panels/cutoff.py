"""The panel for the cut-off and its slider."""

from bisect import bisect_left

from PySide6.QtCore import QTimer

from fairdesk.engine.base import Translator, say
from fairdesk.gui.controllers.runs import RunController
from fairdesk.gui.form import Form
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import label, slider_of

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
        self.number(
            tr("Your cut-off"),
            ("existing", "cutoff"),
            units=("existing", "score"),
            tip=tr("The score from which you approve. With your decision too, it shows the overrides."),
            visible=lambda: self.get("existing", "score") or self.get("existing", "model"),
        )
        self.number(
            tr("Model cut-off, %"),
            ("model", "cutoff"),
            100,
            hint=tr("break-even"),
            tip=tr("A model approves above this chance of repayment. Left empty, wherever a loan is expected to earn."),
            visible=lambda: state.draft.trains,
        )
        state.view_changed.connect(self._load_readout)

    def _slider_hint(self) -> str:
        """Why there is no slider: it needs the scores of a run in this window."""
        state = self.state
        scored = state.draft.trains or self.get("existing", "score") or self.get("existing", "model")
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
        text = (
            tr("Cut-off {cutoff:percent}: {rate:percent} are approved.", **values)
            if slider.is_probability
            else tr("Cut-off {cutoff:exact}: {rate:percent} are approved.", **values)
        )
        absent = say("caution.out_of_reach", share=shown.out_of_reach)
        self.readout.setText(text if shown.is_priced else f"{text} {self.translator.render(absent)}")
