"""The menu bar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from fairdesk import __version__
from fairdesk.gui import dialogs
from fairdesk.gui.start_page import sample_titles
from fairdesk.gui.widgets.basic import escape_mnemonic

if TYPE_CHECKING:
    from fairdesk.gui.main_window import MainWindow

LANGUAGES = {"en": "English", "fr": "Français"}
Keys = QKeySequence.StandardKey


class Menus:
    """Each of the `actions` is enabled while what it needs is there: a `study`, `results`, or work to `cancel`."""

    def __init__(self, window: "MainWindow") -> None:
        self._window, tr = window, window.voice.tr
        self.actions: dict[str, QAction] = {}
        self._needs: dict[str, str] = {}
        self._keys: dict[str, Keys | str] = {}
        bar = QMenuBar(window)
        window.setMenuBar(bar)

        file = bar.addMenu(tr("&File"))
        self._add(file, "open", tr("&Open…"), window.browse, keys=Keys.Open)
        self._add(file, "open_folder", tr("Open a Parquet &folder…"), self._browse_folder)
        self._recent = file.addMenu(tr("Open &recent"))
        self._recent.aboutToShow.connect(self._list_recent)
        for name, (title, _) in sample_titles(window.voice).items():
            self._add(file, name, title, partial(window.open_sample, name))
        file.addSeparator()
        self._add(file, "save", tr("&Save project"), lambda: window.projects.save(), "study", Keys.Save)
        self._add(
            file, "save_as", tr("Save project &as…"), lambda: window.projects.save(anew=True), "study", Keys.SaveAs
        )
        self._add(
            file, "save_study", tr("Save settings as a s&tudy file…"), lambda: window.projects.save_study(), "study"
        )
        self.export = file.addMenu(tr("&Export"))
        self._add_exports()
        file.addSeparator()
        self._add(file, "close", tr("&Close"), lambda: window.projects.close(), "study", Keys.Close)
        self._add(file, "quit", tr("&Quit"), window.close, keys="Ctrl+Q")

        study = bar.addMenu(tr("&Study"))
        self._add(
            study,
            "run",
            tr("&Run"),
            lambda: window.view.run() if window.view else None,
            "study",
            "Ctrl+R",
        )
        self._add(
            study, "cancel", tr("&Cancel"), lambda: window.view.cancel() if window.view else None, "cancel", Keys.Cancel
        )
        study.addSeparator()
        self._add(study, "apply", tr("&Apply a saved policy to a file…"), lambda: window.exports.apply_saved())
        self._add(study, "period", tr("&Measure a new period…"), lambda: window.exports.measure_period(), "results")

        view = bar.addMenu(tr("&View"))
        for code, name in LANGUAGES.items():
            action = self._add(view, code, name, partial(self._speak, code))
            action.setCheckable(True)
            action.setChecked(code == window.voice.language)

        about = bar.addMenu(tr("&Help"))
        self._add(about, "glossary", tr("&Terms"), self._glossary, keys=Keys.HelpContents)
        self._add(about, "about", tr("&About FairDesk"), self._about)

    def bind_keys(self) -> None:
        """Apart, since it builds the `Qt` namespace, which the start page does not wait for."""
        for name, keys in self._keys.items():
            self.actions[name].setShortcut(keys)

    def enable(self) -> None:
        state = self._window.state
        there = {
            "study": state,
            "results": state and state.results,
            "cancel": state and state.worker.busy,
        }
        for name, need in self._needs.items():
            self.actions[name].setEnabled(bool(there[need]))

    def _add(
        self,
        menu: QMenu,
        name: str,
        title: str,
        slot: Callable[[], object],
        need: str = "",
        keys: Keys | str | None = None,
    ) -> QAction:
        action = self.actions[name] = menu.addAction(title)
        action.triggered.connect(lambda: slot())
        if keys is not None:
            self._keys[name] = keys
        if need:
            self._needs[name] = need
        return action

    def _add_exports(self) -> None:
        window, tr = self._window, self._window.voice.tr
        titles = {
            "pdf": tr("Report as &PDF…"),
            "docx": tr("Report for &Word…"),
            "xlsx": tr("Tables for E&xcel…"),
            "csv": tr("Tables as &CSV, to a folder…"),
            "png": tr("Plots as P&NG, to a folder…"),
            "all": tr("&Everything, to a folder…"),
        }
        for name, title in titles.items():
            self._add(self.export, name, title, partial(lambda name: window.exports.export(name), name), "results")

    def _browse_folder(self) -> None:
        if folder := dialogs.ask_for_folder(self._window, self._window.voice.tr("Open a folder of Parquet files")):
            self._window.open(folder)

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in self._window.preferences.recent:
            self._recent.addAction(escape_mnemonic(str(path))).triggered.connect(
                partial(lambda path: self._window.open(path), path)
            )
        if self._recent.isEmpty():
            self._recent.addAction(self._window.voice.tr("(none)")).setEnabled(False)

    def _speak(self, language: str) -> None:
        self._window.preferences.put("language", language)
        self._window.set_language(language)

    def _glossary(self) -> None:
        from fairdesk.gui.glossary import Glossary

        Glossary(self._window, self._window.voice).show()

    def _about(self) -> None:
        text = self._window.voice.tr(
            "FairDesk {version}\n\nIt measures gaps between groups, and what closing them costs. "
            "It gives no legal opinion.\n\n"
            "The samples are from the UCI Machine Learning Repository, under CC BY 4.0: Default of Credit Card Clients "
            "(Yeh, 2009) and Adult (Becker and Kohavi, 1996).",
            version=__version__,
        )
        dialogs.inform(self._window, text)
