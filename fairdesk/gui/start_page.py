"""The start page. It loads neither the engine nor the plots.

Nothing on the way to it touches the `Qt` namespace, whose enumerations take a tenth of the start-up to build.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCommandLinkButton, QGridLayout, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from fairdesk.engine.base import Translator
from fairdesk.gui.preferences import LANGUAGES, Preferences
from fairdesk.gui.theme import colours
from fairdesk.gui.widgets.basic import Action, escape_mnemonic, hbox, page_button, static_label, tooltip, vbox

RECENT_SHOWN, COLUMN_WIDTH = 4, 400


def sample_titles(translator: Translator) -> dict[str, tuple[str, str]]:
    tr = translator.tr
    return {
        "credit-cards": (
            tr("Sample: credit cards"),
            tr("30,000 card holders. Are the young treated worse, and what does each remedy cost?"),
        ),
        "mortgages": (
            tr("Sample: a made-up mortgage lender"),
            tr("20,000 made-up applications, with a planted gap and a planted branch. See the examination."),
        ),
        "car-loans": (
            tr("Sample: a made-up car lender"),
            tr("12,000 made-up loans, with a planted dealer markup. Who is owed what, by estimated race?"),
        ),
        "adult": (tr("Sample: adult census"), tr("32,561 people. Why leaving out sex does not close the gap.")),
    }


def classic_titles(translator: Translator) -> dict[str, tuple[str, str]]:
    tr = translator.tr
    return {
        "sweeps": (tr("Revenue against equal opportunity"), tr("Two sweeps of models: what does a narrower gap cost?")),
        "odds": (tr("Equalised odds on the ROC regions"), tr("A linear programme evens out the groups' error rates.")),
    }


class Commands(NamedTuple):
    """What the start page and the menus can ask for."""

    browse: Action
    open: Callable[[Path], object]
    open_sample: Callable[[str], object]
    classic: Callable[[str, bool], object]
    recover: Action
    save: Callable[[bool], object]
    save_study: Action
    close: Action
    run: Action
    cancel: Action
    export: Callable[[str], object]
    save_rows: Callable[[str], object]
    save_estimates: Action
    apply: Action
    deploy: Action
    measure_period: Action
    set_language: Callable[[str], object]
    set_appearance: Callable[[str], object]
    undo: Action
    redo: Action


class StartPage(QScrollArea):
    def __init__(self, translator: Translator, commands: Commands) -> None:
        super().__init__(widgetResizable=True)
        tr, preferences, page, own = translator.tr, Preferences(), QWidget(), colours()
        page.setStyleSheet(
            f"QCommandLinkButton, #sweeps, #odds {{ background: {own.paper}; border: 1px solid {own.line}; "
            "border-radius: 8px }"
            f"QCommandLinkButton:hover, QCommandLinkButton:focus {{ border-color: {own.accent} }}"
        )
        outer, columns = QGridLayout(page), (QVBoxLayout(), QVBoxLayout())
        outer.setHorizontalSpacing(36)
        left, right = columns
        left.addWidget(name := static_label("FairDesk", 3, bold=True))
        name.setStyleSheet(f"color: {own.accent}")
        about = tr("Does our credit decision treat a protected group worse, why, and what would each remedy cost?")
        left.addWidget(static_label(about, 1.45))
        left.addSpacing(16)
        left.addWidget(page_button(tr("Open a loan file…"), commands.browse, primary=True))
        about = tr("CSV, Excel, Parquet, SAS, SPSS or Stata; or a saved project or study. You can also drop it here.")
        left.addWidget(static_label(f"{about} {tr('Your data stays on this computer.')}", tone="muted"))
        left.addSpacing(10)
        left.addWidget(static_label(tr("Two classic studies"), bold=True, tone="muted"))
        for study, (title, about) in classic_titles(translator).items():
            sources = ((tr("On a sample"), True), (tr("On your file…"), False))
            buttons = [page_button(text, partial(commands.classic, study, sample), title) for text, sample in sources]
            left.addWidget(card := QWidget())
            card.setObjectName(study)
            parts = static_label(title, 1.1, bold=True), static_label(about, tone="muted"), hbox(*buttons, None)
            vbox(card, *parts, spacing=6).setContentsMargins(14, 10, 14, 10)
        left.addLayout(languages := QHBoxLayout())
        for code, title in LANGUAGES.items():
            if code != translator.language:
                # Later, since the page that holds the button is replaced.
                switch = partial(QTimer.singleShot, 0, partial(commands.set_language, code))
                languages.addWidget(page_button(title, switch))
        languages.addStretch()
        if preferences.get("recovery"):
            about = tr("FairDesk did not close properly. The settings and comment that you had are still here.")
            right.addWidget(_link(tr("Recover your work"), about, commands.recover))
        if recent := preferences.recent[:RECENT_SHOWN]:
            right.addWidget(static_label(tr("Recent"), bold=True, tone="muted"))
        for path in recent:
            right.addWidget(link := _link(path.name, "", partial(commands.open, path)))
            link.setToolTip(tooltip(str(path)))
        right.addWidget(static_label(tr("Try it"), bold=True, tone="muted"))
        for sample, (title, about) in sample_titles(translator).items():
            right.addWidget(_link(title, about, partial(commands.open_sample, sample)))
        for place, column in enumerate(columns, 1):
            column.setSpacing(8)
            column.addStretch()
            outer.addLayout(column, 1, place)
            outer.setColumnMinimumWidth(place, COLUMN_WIDTH)
        for edge, stretch in ((0, 2), (2, 3)):
            outer.setRowStretch(edge, stretch)
            outer.setColumnStretch(edge + edge // 2, 1)
        self.setFrameStyle(0)
        self.setWidget(page)


def _link(title: str, about: str, slot: Action) -> QCommandLinkButton:
    link = QCommandLinkButton(escape_mnemonic(title), escape_mnemonic(about))
    link.setIcon(QIcon())
    link.clicked.connect(lambda: slot())
    link.setFixedSize(COLUMN_WIDTH, 74 if about else 40)
    return link
