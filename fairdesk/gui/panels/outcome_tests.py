"""The settings for the tests of other outcomes, and for restitution."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from fairdesk.gui.form import Form, read_number, show_number
from fairdesk.gui.widgets.basic import hbox, remove_button
from fairdesk.gui.widgets.pickers import Picker
from fairdesk.session.draft import Key
from fairdesk.session.usual_tests import USUAL_TESTS, with_usual_test


class OutcomeTestsPanel(Form):
    """The tests, of which the one at `index` is shown."""

    def build(self) -> None:
        tr, self.index = self.translator.tr, 0
        usual = [(tr("(choose one)"), None), *((self.term(f"usual_test.{kind}"), kind) for kind in USUAL_TESTS)]
        self.choice(tr("Add a test"), (), usual, get=lambda: None, put=self._add)
        picker, shown = Picker(self._pick), dict[str, Any](visible=lambda: self._test)

        def list_tests() -> None:
            picker.set_choices([(each.get("name", ""), at) for at, each in enumerate(self.get("test"))], self.index)

        remove = remove_button(lambda: self.put(("test", self.index), None), tr("Remove this test"))
        self.add(tr("Test"), hbox(picker, remove), load=list_tests, **shown)
        name_key = self._key("name")
        self.line(tr("Name"), name_key, put=lambda name: self._change(name=name or self._test["name"]), **shown)
        columns, column = self.column_choices, self._key("column")
        self.choice(tr("Column"), column, columns, put=lambda x: self._change(column=x, values=None), **shown)
        values = self._key("values")
        self.multi_select(
            tr("Yes is"),
            values,
            lambda: self.value_choices(self._test["column"], values),
            tr("(it is a number)"),
            lambda ticked: self._change(values=ticked, unit=None, threshold=None),
            visible=lambda: self._test.get("column"),
        )
        better = [(tr("more, or a yes"), "higher"), (tr("less, or a no"), "lower")]
        self.choice(tr("Better for the applicant"), self._key("better"), better, **shown)
        among = [(tr("all applicants"), "all"), (tr("the approved"), "approved")]
        among += [(tr("those below the cut-off"), "below_cutoff"), (tr("those above the cut-off"), "above_cutoff")]
        self.choice(tr("Among"), self._key("among"), among, "all", **shown)
        tip = tr('Any word. "percent" is shown in basis points, and "money" in the currency.')
        self.line(tr("Unit"), self._key("unit"), tip=tip, visible=lambda: self._test and not self._test.get("values"))
        self.multi_select(tr("Its controls"), self._key("controls"), columns, tr("(the same)"), **shown)
        self.line(
            tr("Threshold"),
            self._key("threshold"),
            lambda text: read_number(text, self.translator, self._scale, self._scale),
            lambda value: show_number(value, self.translator, self._scale),
            lambda: tr("2 points") if self._test.get("values") else tr("a tenth of a standard deviation"),
            **shown,
        )

    def turn_to(self, setting: str) -> None:
        if place := re.match(r"test\.(\d+)", setting):
            self.index = int(place[1])

    def load(self) -> None:
        self.index = max(0, min(self.index, len(self.get("test", default=())) - 1))
        super().load()

    @property
    def _test(self) -> dict[str, Any]:
        return dict(self.get("test", self.index, default={}))

    @property
    def _scale(self) -> float:
        """The threshold of a yes or a no is typed in points."""
        return 100.0 if self._test.get("values") else 1.0

    def _key(self, setting: str) -> Callable[[], Key]:
        return lambda: ("test", self.index, setting)

    def _pick(self, index: int) -> None:
        self.index = index
        self.state.clear_error()

    def _change(self, **changes: Any) -> None:
        self.put(("test", self.index), {key: value for key, value in (self._test | changes).items() if value})

    def _add(self, kind: str | None) -> None:
        if kind and (data := self.state.data_profile):
            self.index = len(self.get("test", default=()))
            self.state.edit(with_usual_test(self.state.draft, data, kind, self.translator))
        self.load()


class RestitutionPanel(Form):
    def build(self) -> None:
        tr, term = self.translator.tr, partial(self.get, "restitution", "term")
        advice = tr("With a price, the amounts and the terms, a gap in price becomes a sum for each account.")
        self.note(lambda: "" if term() else advice)
        term_key = ("restitution", "term")
        self.column(tr("Loan term"), term_key, "number", visible=lambda: term() or self.get("existing", "price"))
        units = [(tr("(find it)"), None), (tr("months"), "months"), (tr("years"), "years")]
        self.choice(tr("The term is in"), ("restitution", "term_unit"), units, visible=term)
        tip = tr("The rate on the contract, if the price is a markup or a spread.")
        self.column(tr("Rate paid"), ("restitution", "rate"), "number", tip=tip, visible=term)
        tip = tr("With it, what was paid is parted from what is to come.")
        self.column(tr("Opened on"), ("restitution", "opened"), "date", tip=tip, visible=term)
        opened = partial(self.get, "restitution", "opened")
        self.line(tr("Paid up to"), ("restitution", "as_of"), hint=tr("(the latest date)"), visible=opened)
