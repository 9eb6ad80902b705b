"""The pickers of what a page looks at. Their choices are shared by all pages."""

from PySide6.QtWidgets import QHBoxLayout, QWidget

from fairdesk.engine.report.options import policy_in_words
from fairdesk.engine.results import Results
from fairdesk.engine.text import Voice
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import Choices, Picker, hbox


def policy_choices(results: Results, voice: Voice) -> Choices:
    return [(voice.format_field(policy_in_words(each.policy), ""), name) for name, each in results.candidates.items()]


class SelectionBar(QWidget):
    def __init__(self, state: StudyState, voice: Voice) -> None:
        super().__init__()
        self._state, self._voice, tr = state, voice, voice.tr
        titles = {
            "policy": tr("Policy"),
            "attribute": tr("Attribute"),
            "segment": tr("Segment"),
            "metric": tr("Measure"),
            "group": tr("Group"),
        }
        self.pickers = {name: self._picker(name) for name in titles}
        self._containers = {name: hbox(titles[name], picker) for name, picker in self.pickers.items()}
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for container in self._containers.values():
            container.setMaximumWidth(400)
            layout.addWidget(container, 10)
        layout.addStretch(1)

    def _picker(self, name: str) -> Picker:
        return Picker(lambda value: self._state.select(**{name: value}))

    def fill(self, results: Results, segments: bool = False, **extra: tuple[Choices, str | None]) -> None:
        """`more` gives the choices of `metric` or `group`, and the one that is drawn."""
        focus, voice = self._state.focus, self._voice
        choices = {
            "policy": (policy_choices(results, voice), focus.policy),
            "attribute": ([(name, name) for name in results.attributes], focus.attribute),
            **extra,
        }
        if segments and results.segments:
            choices["segment"] = [(voice.tr("all"), None), *((name, name) for name in results.segments)], focus.segment
        for name, container in self._containers.items():
            container.setVisible(name in choices)
            if name in choices:
                self.pickers[name].set_choices(*choices[name])
