"""The pickers of the selection, which all pages share."""

from typing import cast

from PySide6.QtWidgets import QBoxLayout

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Translator
from fairdesk.engine.exhibits.phrases import policy_title
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import Choices, by_name
from fairdesk.gui.widgets.pickers import PickerBar


def policy_choices(results: Results, translator: Translator) -> Choices:
    titles = {name: policy_title(each.policy) for name, each in results.candidates.items()}
    return [(translator.format_field(title, ""), name) for name, title in titles.items()]


class SelectionBar(PickerBar):
    def __init__(self, state: StudyState, translator: Translator) -> None:
        tr = translator.tr
        titles = {
            "policy": tr("Policy"),
            "attribute": tr("Attribute"),
            "segment": tr("Segment"),
            "stage": tr("Stage"),
            "metric": tr("Measure"),
            "group": tr("Group"),
        }
        super().__init__(titles, lambda name, value: state.select(**{name: value}), 400, 10)
        self._state, self._translator = state, translator
        self._policies: Choices = ()
        cast(QBoxLayout, self.layout()).setStretchFactor(self.boxes["policy"], 14)

    def fill(self, results: Results, segments: bool = False, **extra: tuple[Choices, str | None]) -> None:
        """Fill the pickers. `extra` gives the choices of `stage`, `metric` or `group`, and the one that is drawn."""
        focus, translator = self._state.focus, self._translator
        # Wording every policy is slow, and the slider changes none of their titles but its own.
        is_remedy = results.candidates[focus.policy].policy.setting is not None
        if not self._state.selection.preview or is_remedy or not self._policies:
            self._policies = policy_choices(results, translator)
        attributes = (by_name(results.attributes, translator.label), focus.attribute)
        choices = {"policy": (self._policies, focus.policy), "attribute": attributes, **extra}
        if segments and results.segments:
            choices["segment"] = [(translator.tr("all"), None), *by_name(results.segments)], focus.segment
        for name, container in self.boxes.items():
            container.setVisible(name in choices)
            if name in choices:
                self.pickers[name].set_choices(*choices[name])
