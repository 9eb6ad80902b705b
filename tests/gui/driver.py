"""Drives the window as a user does: by its visible text, with the mouse and the keyboard."""

from PySide6.QtCore import QEvent, Qt, QThread
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QMessageBox, QWidget

from fairdesk.engine.study import save_study
from fairdesk.gui import dialogs
from fairdesk.gui.main_window import MainWindow
from fairdesk.gui.panels.settings_dialog import fields
from fairdesk.gui.preferences import Preferences
from tests.engine.lender import REPAIR, loans, study_of, written

LEFT = Qt.MouseButton.LeftButton
TIMEOUT_MS = 180_000
QUICK = REPAIR | {"methods": ["cutoff", "flip", "group_cutoffs"]}


def field_of(form, *key):
    return next(row.widget for row in form.rows if row.key() == key)


class WindowDriver:
    """Stands in for the dialogs: `paths` answer the next file dialogs, and `answer` any question."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self.paths, self.messages, self.questions, self.faults = qtbot, [], [], [], []
        self.answer, self.searched = QMessageBox.StandardButton.Discard, []
        for name in ("ask_to_open", "ask_to_save", "ask_for_folder"):
            monkeypatch.setattr(dialogs, name, lambda *_: self.paths.pop(0))
        monkeypatch.setattr(dialogs, "inform", lambda _, text, warning=False: self.messages.append(text))
        monkeypatch.setattr(dialogs, "ask", lambda _, text, *buttons: self.questions.append(text) or self.answer)
        monkeypatch.setattr(dialogs, "show_fault", lambda _, translator, error: self.faults.append(error))
        monkeypatch.setattr(dialogs, "ask_for_text", lambda _, question, default: default)
        Preferences().put("language", "en")
        self.start()

    def start(self):
        self.window = MainWindow()
        self.window.resize(1366, 740)
        self.window.show()

    def close(self):
        self.answer = QMessageBox.StandardButton.Discard
        assert self.window.close()
        assert not [thread for thread in self.window.findChildren(QThread) if thread.isRunning()]
        self.window.deleteLater()
        self.qtbot.wait(1)

    @property
    def state(self):
        return self.window.app.study

    @property
    def panels(self):
        """Those of the sidebar and of the dialog, on show or not."""
        return self.window.view.sidebar.panels | self.window.view.settings.panels

    def process_events(self):
        """Run four turns of the event loop: counted, since one slow turn can outlast any short wait."""
        for _ in range(4):
            self.qtbot.wait(1)

    def wait(self):
        runs, exports = self.window.runs, self.window.exports
        self.process_events()
        self.qtbot.waitUntil(
            lambda: (
                not exports.worker.busy
                and not (runs and (runs.worker.busy or runs.comparer.busy or runs.previewer.busy))
            ),
            timeout=TIMEOUT_MS,
        )
        self.process_events()

    def open(self, path):
        self.paths.append(path)
        self.menu("open")

    def open_study(self, folder, kind="trained", frame=None, run=True, **changes):
        data = written(loans() if frame is None else frame, folder / "loans.csv")
        changes = {"repair": QUICK} | changes if kind == "trained" else changes
        save_study(study_of(kind, str(data), **changes), folder / "study.toml")
        self.open(folder / "study.toml")
        if run:
            self.run()

    def run(self):
        self.click("▶  Run")
        assert self.state.error is None

    def menu(self, name, *paths):
        self.paths += paths
        assert self.window.menus.actions[name].isEnabled()
        self.window.menus.actions[name].trigger()
        self.wait()

    def page(self, name):
        view = self.window.view
        place, step = next((at, step) for at, step in enumerate(view.steps.values()) if name in step)
        for bar, at in ((view.tabs, place), (view.subtabs, list(step).index(name))):
            if bar.isVisible():
                self.qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(at).center())
                self.process_events()
        assert view.current == name
        return view.pages[name]

    def more(self, text):
        """Pick from the menu of the page's "More" button."""
        (action,) = (each for each in self.button("More").menu().actions() if each.text() == text)
        action.trigger()
        self.wait()

    def search_for(self, title):
        """Go where the search of the settings leads."""
        (found,) = (each for each in fields(self.window.view.places()) if each.title == title and each.applies)
        found.place.show()
        self.searched.append(title)
        self.process_events()
        return found.widget

    def button(self, text):
        shown = [each for each in self.window.findChildren(QAbstractButton) if each.isVisible() and each.text() == text]
        (button,) = shown or [self.search_for(text)]
        assert button.isEnabled()
        return button

    def click(self, text, wait=True):
        self.button(text).click()
        if wait:
            self.wait()

    def field(self, title):
        """On the page, or else elsewhere on show, or else wherever the search finds it."""

        def visible(container):
            return [
                each for each in container.findChildren(QWidget) if each.isVisible() and each.accessibleName() == title
            ]

        view = self.window.view
        (found,) = visible(view.pages[view.current]) or visible(self.window) or [self.search_for(title)]
        return found

    def pick(self, title, text):
        """Pick `text` in a combo box, given itself or by its name. An item's count of rows is ignored."""
        box = self.field(title) if isinstance(title, str) else title
        index = [box.itemText(row).split("  ")[0] for row in range(box.count())].index(text)
        box.showPopup()
        view, index = box.view(), box.model().index(index, 0)
        view.scrollTo(index)
        view.setCurrentIndex(index)
        self.qtbot.keyClick(view, Qt.Key.Key_Space if hasattr(box, "toggle") else Qt.Key.Key_Return)
        box.hidePopup()
        self.wait()

    def type(self, title, text):
        line = self.field(title)
        line = line.lineEdit() if hasattr(line, "lineEdit") else line
        line.selectAll()
        self.qtbot.keyClick(line, Qt.Key.Key_Delete)
        for letter in text:
            QApplication.sendEvent(line, QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, letter))
        self.qtbot.keyClick(line, Qt.Key.Key_Return)
        self.wait()

    def visible_text(self, container=None):
        return " ".join(each.text() for each in (container or self.window).findChildren(QLabel) if each.isVisible())

    def copied(self, table):
        table.copy(everything=True)
        return [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
