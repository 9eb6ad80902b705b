"""The limits on other attributes that a remedy must hold at the same time."""

from functools import partial
from typing import get_args

from PySide6.QtWidgets import QWidget

from fairdesk.engine.i18n import Translator
from fairdesk.engine.study.schema import Criterion
from fairdesk.gui.form import Form
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import button, by_name, vbox

KEY = ("repair", "also")
FIRST_LIMIT = 0.05


class OtherLimits(QWidget):
    """A form for each limit, and a button that adds one."""

    def __init__(self, panel: Form) -> None:
        super().__init__()
        self._panel, self.forms, tr = panel, list[LimitForm](), panel.translator.tr
        self.add = button(
            tr("Add another limit"), self._add, tr("A limit on a second gap, that holds at the same time.")
        )
        self._column = vbox(self, self.add)

    def load(self) -> None:
        count = len(self._panel.get(*KEY, default=()))
        while len(self.forms) < count:
            self.forms.append(LimitForm(self._panel.state, self._panel.translator, len(self.forms)))
            self._column.insertWidget(len(self.forms) - 1, self.forms[-1])
        for place, form in enumerate(self.forms):
            form.setVisible(place < count)
            if place < count:
                form.load()

    def _add(self) -> None:
        panel, limits = self._panel, list(self._panel.get(*KEY, default=()))
        named = [panel.get("repair", "attribute"), *(each["attribute"] for each in limits)]
        attribute = next((name for name in panel.state.draft.labels if name not in named), named[0])
        new = {"attribute": attribute, "criterion": panel.get("repair", "criterion"), "limit": FIRST_LIMIT}
        panel.state.set(KEY, [*limits, new])


class LimitForm(Form):
    def __init__(self, state: StudyState, translator: Translator, place: int) -> None:
        super().__init__(state, translator)
        self._form.setContentsMargins(0, 0, 0, 4)
        tr, self._key = translator.tr, (*KEY, place)
        criteria = [(self.term(f"criterion.{name}"), name) for name in get_args(Criterion)]
        self.choice(tr("Also by"), (*self._key, "attribute"), lambda: by_name(state.draft.labels), put=self._rename)
        self.choice(tr("Criterion"), (*self._key, "criterion"), criteria)
        self.number(tr("Limit, points"), (*self._key, "limit"), 100)
        self.multi_select(
            tr("Between"),
            (*self._key, "groups"),
            lambda: self.group_choices(self.get(*self._key, "attribute")),
            tr("(all groups)"),
        )
        self.remove = button(tr("Remove this limit"), partial(state.set, self._key, None))
        self.add("", self.remove)

    def _rename(self, attribute: str) -> None:
        self.state.edit(self.state.draft.set((*self._key, "groups"), None).set((*self._key, "attribute"), attribute))
