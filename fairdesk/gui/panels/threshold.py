"""The cut-off, on a slider that the figures follow, and what a loan earns or loses."""

from bisect import bisect_left

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QSlider

from fairdesk.engine.i18n import Translator
from fairdesk.gui.form import Form
from fairdesk.gui.widgets import ink, label
from fairdesk.gui.workspace import Workspace

KEYS_SETTLE_MS = 600


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ThresholdPanel(Form):
    def __init__(self, workspace: Workspace, translator: Translator) -> None:
        super().__init__(workspace, translator)
        tr = translator.tr
        self.slider, self.readout = _Slider(Qt.Orientation.Horizontal), label(colour=ink(None))
        self.slider.setAccessibleName(tr("Cut-off"))
        self.slider.setPageStep(20)
        # Moves that come faster than they can be drawn are answered once, for the last of them.
        self._preview = QTimer(self, singleShot=True, interval=0)
        self._preview.timeout.connect(lambda: workspace.preview_cutoff(self._cutoff()))
        self._settle = QTimer(self, singleShot=True, interval=KEYS_SETTLE_MS)
        self._settle.timeout.connect(self._on_settle)
        self.slider.actionTriggered.connect(self._on_move)
        self.slider.sliderReleased.connect(lambda: self._settle.start(0))
        self._moved = False
        tip = tr("The figures and plots follow as you drag. The remedies are found again when you let go.")
        self.add("", self.slider, load=self._place, tip=tip, shown=lambda: workspace.slider)
        self.add("", self.readout, load=self._read_out, shown=lambda: workspace.slider)
        self.note(self._no_slider)
        self.number(
            tr("Your cut-off"),
            ("existing", "cutoff"),
            tip=tr("The score from which you approve. With your decision too, it shows the overrides."),
            shown=lambda: self.get("existing", "score"),
        )
        self.number(
            tr("Model cut-off, %"),
            ("model", "cutoff"),
            100,
            hint=tr("break-even"),
            tip=tr("A model approves above this chance of repayment. Left empty, wherever a loan is expected to earn."),
            shown=lambda: workspace.draft.trains,
        )
        self.number_or_column(
            tr("A repaid loan earns"), ("money", "gain"), 1, tip=tr("A number, or a column."), shown=self._priced
        )
        self.number_or_column(
            tr("A default loses"), ("money", "loss"), 1, tip=tr("A number, or a column."), shown=self._priced
        )
        tip = tr("Multiplies the gain and the loss of each loan.")
        self.column(tr("Times amount"), ("money", "amount"), "number", tip=tip, shown=self._priced)
        self.line(tr("Currency"), ("money", "currency"), hint=tr("such as EUR"), shown=lambda: self.get("money"))
        self.note(self._advice)
        workspace.view_changed.connect(self._read_out)

    def _no_slider(self) -> str:
        """The slider needs the applicants' scores, which only a run in this window leaves behind."""
        workspace = self.workspace
        scored = workspace.draft.trains or self.get("existing", "score")
        ran = workspace.slider or (workspace.ledger and workspace.results and workspace.results.complete)
        return self.translator.tr("After a run, a slider here moves the cut-off.") if scored and not ran else ""

    def _priced(self) -> bool:
        return bool(self.get("outcome") or self.get("money"))

    def _advice(self) -> str:
        if not self._priced():
            return self.translator.tr("Money needs an outcome column.")
        if not self.get("money"):
            return self.translator.tr(
                "A default usually loses 5 to 20 times what a repaid loan earns. The gaps depend on it."
            )
        return ""

    def _cutoff(self) -> float:
        stops = self.workspace.slider.stops if self.workspace.slider else [0.0]
        return stops[min(self.slider.sliderPosition(), len(stops) - 1)]

    def _on_move(self) -> None:
        self._moved = True
        self._preview.start()
        if not self.slider.isSliderDown():
            self._settle.start(KEYS_SETTLE_MS)

    def _on_settle(self) -> None:
        if self._moved and not self.slider.isSliderDown():
            # The handle counts as held until the run has begun, or the new setting would put it back.
            self.workspace.settle_cutoff(self._cutoff())
            self._moved = False

    def _place(self) -> None:
        slider = self.workspace.slider
        if slider and not self._moved and not self.workspace.running:
            self.slider.setRange(0, len(slider.stops) - 1)
            self.slider.setValue(
                len(slider.stops) // 2 if slider.start is None else bisect_left(slider.stops, slider.start)
            )

    def _read_out(self) -> None:
        workspace, tr = self.workspace, self.translator.tr
        if not (workspace.slider and workspace.shown and workspace.results):
            return
        moved = workspace.shown is not workspace.results
        cutoff = self._cutoff() if moved else workspace.slider.start
        if cutoff is None or not (moved or workspace.slider.setting):
            self.readout.setText(tr("Drag to try one cut-off on the score."))
            return
        total = (workspace.shown.candidates[workspace.focus.policy] if moved else workspace.shown.base).total
        values = {"cutoff": cutoff, "rate": total.rate("approval_rate")}
        self.readout.setText(
            tr("Cut-off {cutoff:percent}: {rate:percent} are approved.", **values)
            if workspace.slider.is_chance
            else tr("Cut-off {cutoff:exact}: {rate:percent} are approved.", **values)
        )
