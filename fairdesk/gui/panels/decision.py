"""The panel for the outcome and the lender's own decision."""

from fairdesk.gui.form import Form
from fairdesk.gui.widgets.basic import by_name

OUTCOME, DECISION = ("outcome", "column"), ("existing", "decision")


class DecisionPanel(Form):
    def build(self) -> None:
        tr = self.translator.tr
        self.note(self._advice)
        self.column(tr("Outcome"), OUTCOME, tip=tr("The column that says who repaid. Models and remedies need it."))
        tip = tr("This is never guessed.")
        self.values(tr("Repaid is"), ("outcome", "good"), OUTCOME, tr("(tick a value)"), tip=tip)
        tip = tr("Values that are neither count as an unknown outcome.")
        self._other_values(tr("Defaulted is"), OUTCOME, "bad", tip)
        self.column(tr("Your decision"), DECISION, tip=tr("The column that says whom you approved, to audit that."))
        self.values(tr("Approved is"), ("existing", "approved"), DECISION, tr("(tick a value)"))
        tip = tr("Rows with any other value, such as withdrawn applications, are left out and counted.")
        self._other_values(tr("Refused is"), DECISION, "refused", tip)
        tip = tr("Your own or a bureau's score, to audit it at a cut-off.")
        self.column(tr("Your score"), ("existing", "score"), "number", tip=tip)
        self.choice(
            tr("Better scores are"),
            ("existing", "higher_is_better"),
            [(tr("higher"), True), (tr("lower"), False)],
            default=True,
            visible=lambda: self.get("existing", "score") or self.get("existing", "higher_is_better") is False,
        )
        self.column(
            tr("Price"),
            ("existing", "price"),
            "number",
            tip=tr("The rate or spread, to see whether a group pays more."),
            visible=lambda: self.get("existing") or not self.get("outcome"),
        )
        self.multi_select(
            tr("Controls"),
            ("existing", "controls"),
            lambda: by_name(self.column_names("number", "text")),
            tr("(none)"),
            tip=tr("Legitimate factors. Each gap is also given among applicants who are alike in these."),
            visible=lambda: self.get("existing"),
        )
        tip = tr("Also audit within each value of this column, such as the product: a gap can hide there.")
        self.column(tr("Segment by"), ("data", "segment"), "number", "text", tip=tip)

    def _advice(self) -> str:
        if self.get("outcome") or self.get("existing"):
            return ""
        return self.translator.tr("Choose the column that says who repaid, the one that holds your decision, or both.")

    def _other_values(self, title: str, column: tuple[str, str], setting: str, tip: str) -> None:
        """The row for the unfavourable values, which a column of only two values does not need."""
        key = column[0], setting

        def visible() -> object:
            name, data_profile, error = self.get(*column), self.state.data_profile, self.state.error
            asked = error and error.setting == ".".join(key)
            return name and (asked or self.get(*key) or (data_profile and len(data_profile.values(name)) > 2))

        self.values(title, key, column, self.translator.tr("(the other value)"), tip=tip, visible=visible)
