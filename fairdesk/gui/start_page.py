"""The first thing that the user sees. It loads neither the engine nor the plots.

Nothing on the way to it touches the `Qt` namespace, whose enumerations take a tenth of the start-up to build.
"""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCommandLinkButton, QHBoxLayout, QVBoxLayout, QWidget

from fairdesk.engine.text import Voice
from fairdesk.gui.preferences import Preferences
from fairdesk.gui.widgets.basic import escape_mnemonic, static_label, text_colour, tooltip

RECENT_SHOWN = 4


def sample_titles(voice: Voice) -> dict[str, tuple[str, str]]:
    return {
        "credit-cards": (
            voice.tr("Sample: credit cards"),
            voice.tr("30,000 card holders. Are the young treated worse, and what does each remedy cost?"),
        ),
        "adult": (
            voice.tr("Sample: adult census"),
            voice.tr("32,561 people. Why leaving out sex does not close the gap."),
        ),
    }


class StartPage(QWidget):
    browse = Signal()
    sample = Signal(str)
    opened = Signal(Path)
    recover = Signal()

    def __init__(self, voice: Voice, preferences: Preferences) -> None:
        super().__init__()
        tr, column = voice.tr, QWidget()
        column.setFixedWidth(640)
        self._column = QVBoxLayout(column)
        self.buttons: dict[str, QCommandLinkButton] = {}
        self._column.addStretch(1)
        self._column.addWidget(static_label("FairDesk", 2.6, bold=True))
        self._column.addWidget(
            static_label(
                tr("Does our credit decision treat a protected group worse, why, and what would each remedy cost?"), 1.2
            )
        )
        self._column.addSpacing(14)
        if preferences.get("recovery"):
            about = tr("FairDesk did not close properly. The settings and comment that you had are still here.")
            self._add_link("recover", tr("Recover your work"), about).clicked.connect(self.recover)
        about = tr("CSV, Excel, Parquet, SAS, SPSS or Stata; or a saved project or study. You can also drop it here.")
        self._add_link("open", tr("Open a loan file…"), about).clicked.connect(self.browse)
        for name, texts in sample_titles(voice).items():
            self._add_link(name, *texts).clicked.connect(partial(self.sample.emit, name))
        if recent := preferences.recent[:RECENT_SHOWN]:
            self._column.addSpacing(10)
            self._column.addWidget(static_label(tr("Recent"), bold=True, colour=text_colour(None)))
        for path in recent:
            link = self._add_link(str(path), path.name, "")
            link.setIcon(QIcon())
            link.setToolTip(tooltip(str(path)))
            link.clicked.connect(partial(self.opened.emit, path))
        self._column.addSpacing(10)
        self._column.addWidget(static_label(tr("Your data stays on this computer."), colour=text_colour(None)))
        self._column.addStretch(2)
        row = QHBoxLayout(self)
        row.addStretch()
        row.addWidget(column)
        row.addStretch()

    def _add_link(self, name: str, title: str, about: str) -> QCommandLinkButton:
        link = self.buttons[name] = QCommandLinkButton(escape_mnemonic(title), escape_mnemonic(about))
        link.setMaximumHeight(76 if about else 38)
        self._column.addWidget(link)
        return link
