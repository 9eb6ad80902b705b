"""File dialogs and message boxes."""

from pathlib import Path

from PySide6 import QtCore, QtWidgets
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QLineEdit, QMessageBox, QWidget

from fairdesk.engine.base import FairDeskError, Translator
from fairdesk.gui.preferences import Preferences
from fairdesk.version import __version__

DATA_FILES = "*.csv *.tsv *.txt *.dat *.gz *.zip *.xlsx *.xlsm *.xls *.ods *.parquet *.sas7bdat *.xpt *.sav *.dta"


def ask_to_open(parent: QWidget, translator: Translator, title: str, patterns: str = DATA_FILES) -> Path | None:
    filters = f"{translator.tr('Files that FairDesk reads')} ({patterns});;{translator.tr('All files')} (*)"
    name, _ = QFileDialog.getOpenFileName(parent, title, str(Preferences().folder), filters)
    return Path(name) if name else None


def ask_for_market(parent: QWidget, translator: Translator) -> Path | None:
    return ask_to_open(parent, translator, translator.tr("Open a file for redlining"), f"{DATA_FILES} *.geojson *.json")


def ask_to_save(parent: QWidget, translator: Translator, title: str, name: str) -> Path | None:
    """Ask for a path to save to. It gets the suffix of `name`."""
    suffix = Path(name).suffix
    typed, _ = QFileDialog.getSaveFileName(parent, title, str(Preferences().folder / name), f"*{suffix}")
    if not typed or Path(typed).suffix.casefold() == suffix:
        return Path(typed) if typed else None
    # The dialog asked about replacing the name as it was typed, which is another file.
    path = Path(typed + suffix)
    question = translator.tr("{file} exists. Replace it?", file=path.name)
    return path if not path.exists() or confirm(parent, question) else None


def ask_for_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(Preferences().folder))
    return Path(name) if name else None


def ask_for_text(parent: QWidget, question: str, default: str) -> str | None:
    text, accepted = QInputDialog.getText(parent, "FairDesk", question, text=default)
    return text.strip() or default if accepted else None


def ask_to_pick(parent: QWidget, question: str, choices: list[str]) -> str | None:
    """Ask for one of a list, which narrows as one types."""
    dialog, search, listed = QtWidgets.QDialog(parent), QLineEdit(clearButtonEnabled=True), QtWidgets.QListWidget()
    kinds, layout = QtWidgets.QDialogButtonBox.StandardButton, QtWidgets.QVBoxLayout(dialog)
    buttons = QtWidgets.QDialogButtonBox(kinds.Ok | kinds.Cancel)
    for widget in (QtWidgets.QLabel(question), search, listed, buttons):
        layout.addWidget(widget)

    def narrow(typed: str) -> None:
        listed.clear()
        listed.addItems([each for each in choices if typed.strip().casefold() in each.casefold()])
        listed.setCurrentRow(0)
        buttons.button(kinds.Ok).setEnabled(listed.count() > 0)

    narrow("")
    search.textChanged.connect(narrow)
    listed.itemDoubleClicked.connect(dialog.accept)
    buttons.clicked.connect(lambda button: dialog.done(button is buttons.button(kinds.Ok)))
    return listed.currentItem().text() if dialog.exec() else None


def _box(parent: QWidget, icon: QMessageBox.Icon, text: str, buttons: QMessageBox.StandardButton) -> QMessageBox:
    box = QMessageBox(icon, "FairDesk", text, buttons, parent)
    box.setTextFormat(QtCore.Qt.TextFormat.PlainText)
    box.setAttribute(QtCore.Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def ask(
    parent: QWidget, text: str, buttons: QMessageBox.StandardButton, discard: str = ""
) -> QMessageBox.StandardButton:
    box = _box(parent, QMessageBox.Icon.Question, text, buttons)
    if discard:
        box.button(QMessageBox.StandardButton.Discard).setText(discard)
    return QMessageBox.StandardButton(box.exec())


def confirm(parent: QWidget, text: str) -> bool:
    buttons = QMessageBox.StandardButton
    return ask(parent, text, buttons.Yes | buttons.No) == buttons.Yes


def inform(parent: QWidget, text: str, warning: bool = False) -> None:
    icon = QMessageBox.Icon.Warning if warning else QMessageBox.Icon.Information
    _box(parent, icon, text, QMessageBox.StandardButton.Ok).open()


def show_error(parent: QWidget, translator: Translator, error: Exception) -> None:
    if isinstance(error, FairDeskError):
        inform(parent, translator.render(error.message), warning=True)
    else:
        show_fault(parent, translator, error)


def show_fault(parent: QWidget, translator: Translator, error: BaseException) -> None:
    """Log and show an unexpected error."""
    import logging
    import platform
    import traceback

    logging.getLogger("fairdesk").error("Unexpected error", exc_info=error)
    text = translator.tr("Something went wrong inside FairDesk. Your settings and results are kept, and can be saved.")
    box = _box(parent, QMessageBox.Icon.Critical, text, QMessageBox.StandardButton.Close)
    details = f"FairDesk {__version__}, {platform.platform()}\n\n{''.join(traceback.format_exception(error))}"
    box.setDetailedText(details)
    copy = box.addButton(translator.tr("Copy the details"), QMessageBox.ButtonRole.ActionRole)
    copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
    box.open()
