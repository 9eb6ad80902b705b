"""The panel of redlining: the market's files, the lender, its area and its peers."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from fairdesk.engine.base import Translator
from fairdesk.gui import dialogs
from fairdesk.gui.form import Form, split_list
from fairdesk.gui.state import StudyState


def ask_for_file(parent: QWidget, state: StudyState, translator: Translator, key: str) -> bool:
    patterns = "*.zip *.geojson *.json" if key == "shapes" else dialogs.DATA_FILES
    if path := dialogs.ask_to_open(parent, translator, translator.tr("Open a file for redlining"), patterns):
        state.set(("redlining", key), str(path))
    return bool(path)


class RedliningPanel(Form):
    def build(self) -> None:
        tr = self.translator.tr
        titles = {"market": tr("Market file"), "shapes": tr("Tracts' shapes"), "tracts": tr("Black or Hispanic tracts")}
        for key, title in titles.items():
            self.choice(title, ("redlining", key), partial(self._files, key), put=partial(self._pick, key))
        self.line(tr("Your LEI"), ("redlining", "lender"), hint=tr("(find it)"))
        hints = tr("codes of counties or tracts"), tr("LEIs; by default, those of like size")
        for key, title, hint in zip(("area", "peers"), (tr("Area"), tr("Peers")), hints, strict=True):
            self.line(title, ("redlining", key), split_list, lambda values: "; ".join(map(str, values)), hint, tip=hint)

    def _files(self, key: str) -> list[tuple[str, object]]:
        tr, path = self.translator.tr, self.get("redlining", key)
        return [(tr("(none)"), None), *([(Path(path).name, path)] if path else []), (tr("Other file…"), True)]

    def _pick(self, key: str, choice: object) -> None:
        if choice is True:
            ask_for_file(self, self.state, self.translator, key)
        else:
            self.put(("redlining", key), choice)
        self.load()
