"""The start page. It loads neither the engine nor the plots.

Nothing on the way to it touches the `Qt` namespace, whose enumerations take a tenth of the start-up to build.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCommandLinkButton, QHBoxLayout, QVBoxLayout, QWidget

from fairdesk.engine.i18n import Translator
from fairdesk.gui.preferences import Preferences
from fairdesk.gui.widgets.basic import Action, escape_mnemonic, static_label, tooltip

RECENT_SHOWN = 4


def sample_titles(translator: Translator) -> dict[str, tuple[str, str]]:
    return {
        "credit-cards": (
            translator.tr("Sample: credit cards"),
            translator.tr("30,000 card holders. Are the young treated worse, and what does each remedy cost?"),
        ),
        "adult": (
            translator.tr("Sample: adult census"),
            translator.tr("32,561 people. Why leaving out sex does not close the gap."),
        ),
    }


class Commands(NamedTuple):
    """What the start page and the menus can ask for."""

    browse: Action
    open: Callable[[Path], object]
    open_sample: Callable[[str], object]
    recover: Action
    save: Callable[[bool], object]
    save_study: Action
    close: Action
    run: Action
    cancel: Action
    export: Callable[[str], object]
    save_review: Action
    save_estimates: Action
    apply: Action
    deploy: Action
    measure_period: Action
    set_language: Callable[[str], object]


class StartPage(QWidget):
    def __init__(self, translator: Translator, commands: Commands) -> None:
        super().__init__()
        tr, preferences, column = translator.tr, Preferences(), QWidget()
        column.setFixedWidth(640)
        self._column = QVBoxLayout(column)
        self._column.addStretch(1)
        self._column.addWidget(static_label("FairDesk", 2.6, bold=True))
        about = tr("Does our credit decision treat a protected group worse, why, and what would each remedy cost?")
        self._column.addWidget(static_label(about, 1.2))
        self._column.addSpacing(14)
        if preferences.get("recovery"):
            about = tr("FairDesk did not close properly. The settings and comment that you had are still here.")
            self._add_link(tr("Recover your work"), about, commands.recover)
        about = tr("CSV, Excel, Parquet, SAS, SPSS or Stata; or a saved project or study. You can also drop it here.")
        self._add_link(tr("Open a loan file…"), about, commands.browse)
        for name, (title, about) in sample_titles(translator).items():
            self._add_link(title, about, partial(commands.open_sample, name))
        if recent := preferences.recent[:RECENT_SHOWN]:
            self._column.addSpacing(10)
            self._column.addWidget(static_label(tr("Recent"), bold=True, tone="muted"))
        for path in recent:
            link = self._add_link(path.name, "", partial(commands.open, path))
            link.setIcon(QIcon())
            link.setToolTip(tooltip(str(path)))
        self._column.addSpacing(10)
        self._column.addWidget(static_label(tr("Your data stays on this computer."), tone="muted"))
        self._column.addStretch(2)
        row = QHBoxLayout(self)
        row.addStretch()
        row.addWidget(column)
        row.addStretch()

    def _add_link(self, title: str, about: str, slot: Action) -> QCommandLinkButton:
        link = QCommandLinkButton(escape_mnemonic(title), escape_mnemonic(about))
        link.clicked.connect(lambda: slot())
        link.setMaximumHeight(76 if about else 38)
        self._column.addWidget(link)
        return link
