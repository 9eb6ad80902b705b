"""The pickers of what a page looks at. Their choices are shared by all pages."""

from PySide6.QtWidgets import QHBoxLayout, QWidget

from fairdesk.engine.i18n import Translator
from fairdesk.engine.report.options import policy_in_words
from fairdesk.engine.results import Results
from fairdesk.gui.widgets import Choices, Picker, side_by_side
from fairdesk.gui.workspace import Workspace


def policy_choices(results: Results, translator: Translator) -> Choices:
    return [
        (translator.format_field(policy_in_words(each.policy), ""), name) for name, each in results.candidates.items()
    ]


class FocusBar(QWidget):
    def __init__(self, workspace: Workspace, translator: Translator) -> None:
        super().__init__()
        self._workspace, self._translator, tr = workspace, translator, translator.tr
        titles = {
            "policy": tr("Policy"),
            "attribute": tr("Attribute"),
            "segment": tr("Segment"),
            "metric": tr("Measure"),
            "group": tr("Group"),
        }
        self.pickers = {name: self._picker(name) for name in titles}
        self._holders = {name: side_by_side(titles[name], picker) for name, picker in self.pickers.items()}
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for holder in self._holders.values():
            holder.setMaximumWidth(400)
            layout.addWidget(holder, 10)
        layout.addStretch(1)

    def _picker(self, name: str) -> Picker:
        return Picker(lambda value: self._workspace.select(**{name: value}))

    def fill(self, results: Results, segments: bool = False, **more: tuple[Choices, str | None]) -> None:
        """`more` gives the choices of `metric` or `group`, and the one that is drawn."""
        focus, translator = self._workspace.focus, self._translator
        offers = {
            "policy": (policy_choices(results, translator), focus.policy),
            "attribute": ([(name, name) for name in results.attributes], focus.attribute),
            **more,
        }
        if segments and results.segments:
            offers["segment"] = (
                [(translator.tr("all"), None), *((name, name) for name in results.segments)],
                focus.segment,
            )
        for name, holder in self._holders.items():
            holder.setVisible(name in offers)
            if name in offers:
                self.pickers[name].offer(*offers[name])
