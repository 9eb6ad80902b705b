"""What every page shares: it opens with one sentence, and is drawn only while it is looked at."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QPushButton, QSplitter, QVBoxLayout, QWidget

from fairdesk.engine.i18n import Translator
from fairdesk.engine.measure.findings import Finding
from fairdesk.engine.results import Results
from fairdesk.gui.preferences import Preferences
from fairdesk.gui.widgets import ink, label, unmarked
from fairdesk.gui.workspace import Workspace


class Page(QWidget):
    """A subclass makes its widgets in `build`, when it is first shown, and fills them in `fill`."""

    def __init__(self, workspace: Workspace, translator: Translator, title: str) -> None:
        super().__init__()
        self.workspace, self.translator, self.title = workspace, translator, title
        self.headline, self.body, self.offer = label(scale=1.12), QWidget(), QPushButton()
        self._act: Callable[[], object] | None = None
        self._behind, self._built, self._finding = True, False, ""
        self.offer.clicked.connect(lambda: self._act and self._act())
        layout = self.stack = QVBoxLayout(self)
        layout.setContentsMargins(8, 8, 8, 4)
        # A long sentence must never make the window larger than the screen.
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        layout.addWidget(self.headline)
        layout.addWidget(self.offer, alignment=Qt.AlignmentFlag.AlignLeft)
        layout.addWidget(self.body, 1)
        layout.addStretch()
        self.column = QVBoxLayout(self.body)
        self.column.setContentsMargins(0, 0, 0, 0)
        workspace.view_changed.connect(self.refresh)

    def build(self) -> None:
        raise NotImplementedError

    def fill(self, results: Results) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        self._behind = not self.isVisible()
        if self._behind:
            return
        if not self._built:
            self._built = True
            self.build()
        self.update_page()

    def update_page(self) -> None:
        workspace, tr = self.workspace, self.translator.tr
        if workspace.shown:
            self.fill(workspace.shown)
        elif workspace.running:
            self.nothing(tr("The study is running. The first figures appear in a moment."))
        else:
            self.nothing(
                tr("Nothing has been measured yet. Check the settings on the left, then run the study."),
                tr("Run"),
                workspace.run,
            )

    def open_with(self, sentence: str, finding: Finding | None = None) -> None:
        self._say(sentence, finding)
        self.offer.hide()
        self.body.show()

    def nothing(self, reason: str, way_out: str = "", act: Callable[[], object] | None = None) -> None:
        """In place of the page: why it is empty, and the step that would fill it."""
        self._say(reason, None)
        self._act = act
        self.offer.setText(unmarked(way_out))
        self.offer.setVisible(act is not None)
        self.body.hide()

    def _say(self, sentence: str, finding: Finding | None) -> None:
        self.headline.setText(sentence)
        if (colour := ink(finding)) != self._finding:
            self._finding = colour
            self.headline.setStyleSheet(
                f"QLabel {{ border: 0 solid {colour}; border-left-width: 4px; padding: 2px 0 2px 4px }}"
            )

    def showEvent(self, event: QShowEvent) -> None:
        if not self._built:
            # In a turn of its own: with the desk's, the pause would be felt.
            QTimer.singleShot(0, self, self.refresh)
        elif self._behind:
            self.refresh()


def split(name: str, sizes: list[int], *parts: QWidget, across: bool = False) -> QSplitter:
    """Its place is remembered under `name`."""
    splitter = QSplitter(Qt.Orientation.Horizontal if across else Qt.Orientation.Vertical, childrenCollapsible=False)
    for place, part in enumerate(parts):
        splitter.addWidget(part)
        splitter.setStretchFactor(place, 1)
    if not splitter.restoreState(Preferences().layout(name)):
        splitter.setSizes([10 * size for size in sizes])
    splitter.splitterMoved.connect(lambda: Preferences().put_layout(name, splitter.saveState()))
    return splitter
