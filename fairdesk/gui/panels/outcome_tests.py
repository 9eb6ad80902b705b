"""The settings for the tests of other outcomes, and for restitution."""

from functools import partial
from typing import Any

from fairdesk.gui.form import EntryForm, Form, read_number, show_number
from fairdesk.gui.widgets.basic import hbox, remove_button
from fairdesk.gui.widgets.pickers import Picker
from fairdesk.session.usual_tests import USUAL_TESTS, with_usual_test


class OutcomeTestsPanel(EntryForm):
    """The tests, of which one is shown at a time."""

    list_name = "test"

    def build(self) -> None:
        tr = self.translator.tr
        usual = [(tr("(choose one)"), None), *((self.term(f"usual_test.{kind}"), kind) for kind in USUAL_TESTS)]
        self.choice(tr("Add a test"), (), usual, get=lambda: None, put=self._add)
        picker, shown = Picker(self._pick), dict[str, Any](visible=lambda: self.entry)

        def list_tests() -> None:
            picker.set_choices([(each.get("name", ""), at) for at, each in enumerate(self.get("test"))], self.index)

        remove = remove_button(lambda: self.put(("test", self.index), None), tr("Remove this test"))
        self.add(tr("Test"), hbox(picker, remove), load=list_tests, **shown)
        name_key = self._key("name")
        self.line(tr("Name"), name_key, put=lambda name: self._change(name=name or self.entry["name"]), **shown)
        columns, column = self.column_choices, self._key("column")
        self.choice(tr("Column"), column, columns, put=lambda x: self._change(column=x, values=None), **shown)
        values, hint = self._key("values"), tr("(it is a number)")
        self.values(tr("Yes is"), values, column, hint, put=lambda x: self._change(values=x, unit=None, threshold=None))
        better = [(tr("more, or a yes"), "higher"), (tr("less, or a no"), "lower")]
        self.choice(tr("Better for the applicant"), self._key("better"), better, **shown)
        among = [(tr("all applicants"), "all"), (tr("the approved"), "approved")]
        among += [(tr("those below the cut-off"), "below_cutoff"), (tr("those above the cut-off"), "above_cutoff")]
        self.choice(tr("Among"), self._key("among"), among, "all", **shown)
        tip = tr('Any word. "percent" is shown in basis points, and "money" in the currency.')
        self.line(tr("Unit"), self._key("unit"), tip=tip, visible=lambda: self.entry and not self.entry.get("values"))
        self.multi_select(tr("Its controls"), self._key("controls"), columns, tr("(the same)"), **shown)
        self.line(
            tr("Threshold"),
            self._key("threshold"),
            lambda text: read_number(text, self.translator, self._scale, self._scale),
            lambda value: show_number(value, self.translator, self._scale),
            lambda: tr("2 points") if self.entry.get("values") else tr("a tenth of a standard deviation"),
            **shown,
        )

    @property
    def _scale(self) -> float:
        """The threshold of a yes or a no is typed in points."""
        return 100.0 if self.entry.get("values") else 1.0

    def _change(self, **changes: Any) -> None:
        self.put(("test", self.index), {key: value for key, value in (self.entry | changes).items() if value})

    def _add(self, kind: str | None) -> None:
        if kind and (data := self.state.data_profile):
            self.state.places["test"] = len(self.get("test", default=()))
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
