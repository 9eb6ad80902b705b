"""What was found of a file's layout. Picking something else records it in the study, and reads the file again."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QWidget

from fairdesk.engine.data.table import Layout
from fairdesk.engine.i18n import Translator, say
from fairdesk.gui.widgets import Choices, Picker, side_by_side
from fairdesk.gui.workspace import Workspace

HEADER_ROWS = 30
UNNAMED_SHEETS = 12
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Windows-1252",
    "iso8859-15": "ISO 8859-15",
    "cp850": "DOS 850",
    "mac-roman": "Mac Roman",
}


class LayoutBar(QWidget):
    def __init__(self, workspace: Workspace, translator: Translator) -> None:
        super().__init__()
        self._workspace, self._translator, tr = workspace, translator, translator.tr
        titles = {
            "sheet": tr("Sheet"),
            "header_row": tr("Header row"),
            "separator": tr("Separator"),
            "decimal": tr("Decimal mark"),
            "encoding": tr("Encoding"),
        }
        self.pickers = {key: Picker(partial(workspace.set, ("data", key)), 4) for key in titles}
        for picker in self.pickers.values():
            picker.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
            picker.setMinimumWidth(60)
        self._holders = {key: side_by_side(titles[key], picker) for key, picker in self.pickers.items()}
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for holder in self._holders.values():
            holder.setMaximumWidth(340)
            layout.addWidget(holder)
        layout.addStretch(1)

    def load(self) -> None:
        workspace, tr = self._workspace, self._translator.tr
        found = workspace.data_profile.table.layout if workspace.data_profile else None
        for key, choices in self._choices(found or Layout()).items():
            given, own = workspace.draft.get(("data", key)), getattr(found, key, None)
            words = next((words for words, value in choices if value == own), own)
            automatic = tr("(find it)") if given is not None or own is None else tr("{value} (found)", value=words)
            self.pickers[key].offer([(automatic, None), *choices], given)
            # A file that could not be read may be of any format, so every setting is on offer.
            if key == "decimal" and found and found.separator:
                own = own or "."
            self._holders[key].setVisible(given is not None or own is not None or (found is None and workspace.unread))

    def _choices(self, found: Layout) -> dict[str, Choices]:
        render = self._translator.render
        return {
            "sheet": [(name, name) for name in found.sheets]
            or [(str(each), each) for each in range(1, UNNAMED_SHEETS + 1)],
            "header_row": [(render(say("inspect.none")), 0), *((str(row), row) for row in range(1, HEADER_ROWS + 1))],
            "separator": [(render(say(f"inspect.{name}")), sign) for sign, name in SEPARATORS.items()],
            "decimal": [(render(say("inspect.point")), "."), (render(say("inspect.comma")), ",")],
            "encoding": [(name, code) for code, name in ENCODINGS.items()],
        }
