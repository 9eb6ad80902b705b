"""The status bar: a message, the progress and Cancel."""

import math

from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QSizePolicy

from fairdesk.engine.i18n import Translator
from fairdesk.engine.progress import Status
from fairdesk.gui.widgets.basic import Action, button, label
from fairdesk.gui.worker import Worker


class StatusBar(QFrame):
    def __init__(self, translator: Translator, workers: list[Worker], cancel: Action) -> None:
        super().__init__()
        self._translator, self._workers, self._in_progress = translator, workers, False
        self.text, self.cancel = label(), button(translator.tr("Cancel"), cancel)
        self.text.setWordWrap(False)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedSize(240, 14)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 2, 6, 2)
        for widget in (self.text, self.bar, self.cancel):
            layout.addWidget(widget, widget is self.text)
        self.setFixedHeight(self.cancel.sizeHint().height() + 6)
        for worker in workers:
            worker.status.connect(self._on_status)
            worker.changed.connect(self._on_changed)
        self._on_changed()

    def show_message(self, text: str) -> None:
        self._in_progress = False
        self.text.setText(text)

    def _on_status(self, status: Status) -> None:
        tr, text = self._translator.tr, self._translator.render(status.task)
        if status.total:
            text = tr("{task}: {done} of {total}", task=status.task, done=status.done, total=status.total)
        if status.seconds_left:
            text = tr("{task}, about {seconds:count} s left", task=text, seconds=math.ceil(status.seconds_left))
        self.show_message(text)
        self._in_progress = True
        self.bar.setRange(0, status.total)
        self.bar.setValue(status.done)

    def _on_changed(self) -> None:
        busy = any(worker.busy for worker in self._workers)
        self.bar.setRange(0, 0)
        self.bar.setVisible(busy)
        self.cancel.setVisible(busy)
        if self._in_progress and not busy:
            self.show_message("")
