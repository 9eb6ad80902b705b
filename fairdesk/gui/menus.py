"""The menu bar."""

from functools import partial
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QMenuBar, QTextBrowser, QVBoxLayout, QWidget

from fairdesk.engine.base import Translator, say
from fairdesk.engine.base.i18n import wording
from fairdesk.gui import dialogs
from fairdesk.gui.preferences import LANGUAGES, Preferences
from fairdesk.gui.start_page import Commands, classic_titles, sample_titles
from fairdesk.gui.theme import APPEARANCES
from fairdesk.gui.widgets.basic import Action, escape_mnemonic
from fairdesk.version import __version__


class Glossary(QDialog):
    def __init__(self, parent: QWidget, translator: Translator) -> None:
        super().__init__(parent)
        tr = translator.tr
        chapters = {
            "rate": tr("Rates"),
            "metric": tr("Gaps and ratios"),
            "finding": tr("Findings"),
            "criterion": tr("Criteria for a remedy"),
            "method": tr("Policies and methods"),
            "use": tr("Use of the attribute"),
        }
        parts = []
        for kind, title in chapters.items():
            parts.append(f"<h3>{escape(title)}</h3>")
            for key in wording():
                if key.startswith(f"{kind}.") and f"{key}.about" in wording():
                    term, about = (escape(translator.render(say(each))) for each in (key, f"{key}.about"))
                    parts.append(f"<p><b>{term}</b><br>{about}</p>")
        text = QTextBrowser()
        text.setHtml("".join(parts))
        QVBoxLayout(self).addWidget(text)
        self.setWindowTitle(tr("Terms"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(640, 600)


Keys = QKeySequence.StandardKey


class Menus:
    """Installs a menu bar in `owner`, which is also the parent of its dialogs."""

    def __init__(self, owner: QMainWindow, translator: Translator, commands: Commands) -> None:
        self._owner, self._translator, self._open, tr = owner, translator, commands.open, translator.tr
        self.actions: dict[str, QAction] = {}
        self._needs: dict[str, str] = {}
        self._keys: dict[str, Keys | str] = {}
        owner.setMenuBar(bar := QMenuBar(owner))

        file = bar.addMenu(tr("&File"))
        self._add(file, "open", tr("&Open…"), commands.browse, keys=Keys.Open)
        self._add(file, "open_folder", tr("Open a Parquet &folder…"), self._browse_folder)
        self._recent = file.addMenu(tr("Open &recent"))
        self._recent.aboutToShow.connect(self._list_recent)
        for name, (title, _) in sample_titles(translator).items():
            self._add(file, name, title, partial(commands.open_sample, name))
        file.addSeparator()
        self._add(file, "save", tr("&Save project"), partial(commands.save, False), "study", Keys.Save)
        self._add(file, "save_as", tr("Save project &as…"), partial(commands.save, True), "study", Keys.SaveAs)
        self._add(file, "save_study", tr("Save settings as a s&tudy file…"), commands.save_study, "study")
        self.export = file.addMenu(tr("&Export"))
        titles = {
            "brief": tr("&Brief as PDF…"),
            "pdf": tr("Report as &PDF…"),
            "docx": tr("Report for &Word…"),
            "xlsx": tr("Tables for E&xcel…"),
            "csv": tr("Tables as &CSV, to a folder…"),
            "png": tr("Plots as P&NG, to a folder…"),
            "all": tr("&Everything, to a folder…"),
        }
        for name, title in titles.items():
            self._add(self.export, name, title, partial(commands.export, name), "results")
        titles = {"review": tr("&Matched pairs for file review…"), "restitution": tr("&Restitution by account…")}
        for name, title in titles.items():
            self._add(self.export, name, title, partial(commands.save_rows, name), "results")
        file.addSeparator()
        self._add(file, "close", tr("&Close"), commands.close, "study", Keys.Close)
        self._add(file, "quit", tr("&Quit"), owner.close, keys="Ctrl+Q")

        study = bar.addMenu(tr("&Study"))
        self._add(study, "undo", tr("&Undo a setting"), commands.undo, "undoable", Keys.Undo)
        self._add(study, "redo", tr("Red&o"), commands.redo, "redoable", Keys.Redo)
        study.addSeparator()
        self._add(study, "run", tr("&Run"), commands.run, "study", "Ctrl+R")
        for name, (title, _) in classic_titles(translator).items():
            self._add(study, name, title, partial(commands.classic, name, False), "study")
        self._add(study, "cancel", tr("&Cancel"), commands.cancel, "job", Keys.Cancel)
        study.addSeparator()
        self._add(study, "apply", tr("&Apply a saved policy to a file…"), commands.apply)
        self._add(study, "deploy", tr("&Deploy a saved policy…"), commands.deploy)
        title = tr("Save each applicant's &estimated race and sex…")
        self._add(study, "estimates", title, commands.save_estimates, "estimate")
        self._add(study, "period", tr("&Measure a new period…"), commands.measure_period, "results")

        view = bar.addMenu(tr("&View"))
        for code, name in LANGUAGES.items():
            self._add(view, code, name, partial(commands.set_language, code))
        view.addSeparator()
        looks = tr("Colours of the &system"), tr("&Light"), tr("&Dark")
        for name, title in zip(APPEARANCES, looks, strict=True):
            self._add(view, name, title, partial(commands.set_appearance, name))
        for name in (*LANGUAGES, *APPEARANCES):
            self.actions[name].setCheckable(True)
            self.actions[name].setChecked(name in (translator.language, Preferences().get("appearance", "system")))

        about = bar.addMenu(tr("&Help"))
        self._add(about, "glossary", tr("&Terms"), lambda: Glossary(owner, translator).show(), keys=Keys.HelpContents)
        self._add(about, "about", tr("&About FairDesk"), self._about)

    def bind_keys(self) -> None:
        """Set the shortcuts. This builds the `Qt` namespace, which the start page must not wait for."""
        for name, keys in self._keys.items():
            self.actions[name].setShortcut(keys)

    def enable(self, **present: object) -> None:
        """Enable each action that has what it needs: a `study`, `results`, a `job`, an `estimate` or a history."""
        for name, need in self._needs.items():
            self.actions[name].setEnabled(bool(present[need]))

    def _add(self, menu: QMenu, name: str, title: str, slot: Action, need: str = "", keys: Keys | str = "") -> None:
        self.actions[name] = menu.addAction(title)
        self.actions[name].triggered.connect(lambda: slot())
        if keys:
            self._keys[name] = keys
        if need:
            self._needs[name] = need

    def _browse_folder(self) -> None:
        if folder := dialogs.ask_for_folder(self._owner, self._translator.tr("Open a folder of Parquet files")):
            self._open(folder)

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in Preferences().recent:
            self._recent.addAction(escape_mnemonic(str(path))).triggered.connect(partial(self._open, path))
        if self._recent.isEmpty():
            self._recent.addAction(self._translator.tr("(none)")).setEnabled(False)

    def _about(self) -> None:
        text = self._translator.tr(
            "FairDesk {version}\n\nIt measures gaps between groups, and what closing them costs. "
            "It gives no legal opinion.\n\n"
            "Two samples are from the UCI Machine Learning Repository, under CC BY 4.0: Default of Credit Card Clients "
            "(Yeh, 2009) and Adult (Becker and Kohavi, 1996). "
            "The tables of names and places are from the US Census Bureau.",
            version=__version__,
        )
        dialogs.inform(self._owner, text)
