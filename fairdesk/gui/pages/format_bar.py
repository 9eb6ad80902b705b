"""The pickers that override the file's detected format."""

from typing import cast

from PySide6.QtWidgets import QBoxLayout

from fairdesk.engine.data.table import Layout
from fairdesk.engine.i18n import Translator, say
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import Choices, by_name
from fairdesk.gui.widgets.pickers import Picker, PickerBar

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


class FormatBar(PickerBar):
    def __init__(self, state: StudyState, translator: Translator) -> None:
        tr = translator.tr
        titles = {
            "sheet": tr("Sheet"),
            "header_row": tr("Header row"),
            "separator": tr("Separator"),
            "decimal": tr("Decimal mark"),
            "encoding": tr("Encoding"),
        }
        super().__init__(titles, lambda key, value: state.set(("data", key), value), 340, 0)
        self._state, self._translator = state, translator
        for picker in self.pickers.values():
            picker.setMinimumContentsLength(4)
            picker.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
            picker.setMinimumWidth(60)
        for box in self.boxes.values():
            cast(QBoxLayout, box.layout()).setDirection(QBoxLayout.Direction.TopToBottom)

    def load(self) -> None:
        state, tr = self._state, self._translator.tr
        found = state.data_profile.table.layout if state.data_profile else None
        for key, choices in self._choices(found or Layout()).items():
            given, detected = state.draft.get(("data", key)), getattr(found, key, None)
            text = next((text for text, value in choices if value == detected), detected)
            automatic = tr("(find it)") if given is not None or detected is None else tr("{value} (found)", value=text)
            self.pickers[key].set_choices([(automatic, None), *choices], given)
            if key == "decimal" and found and found.separator:
                detected = detected or "."
            # A file that could not be read may be of any format, so every picker is shown.
            unknown = found is None and state.dataset.failed
            self.boxes[key].setVisible(given is not None or detected is not None or unknown)

    def _choices(self, found: Layout) -> dict[str, Choices]:
        render = self._translator.render
        return {
            "sheet": by_name(found.sheets) or [(str(each), each) for each in range(1, UNNAMED_SHEETS + 1)],
            "header_row": [(render(say("inspect.none")), 0), *((str(row), row) for row in range(1, HEADER_ROWS + 1))],
            "separator": [(render(say(f"inspect.{name}")), sign) for sign, name in SEPARATORS.items()],
            "decimal": [(render(say("inspect.point")), "."), (render(say("inspect.comma")), ",")],
            "encoding": [(name, code) for code, name in ENCODINGS.items()],
        }
