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
        self.values(
            tr("Defaulted is"),
            ("outcome", "bad"),
            OUTCOME,
            tr("(the other value)"),
            tip=tr("Values that are neither count as an unknown outcome."),
            visible=lambda: self._needs_second(OUTCOME, "bad"),
        )
        self.column(tr("Your decision"), DECISION, tip=tr("The column that says whom you approved, to audit that."))
        self.values(tr("Approved is"), ("existing", "approved"), DECISION, tr("(tick a value)"))
        self.values(
            tr("Refused is"),
            ("existing", "refused"),
            DECISION,
            tr("(the other value)"),
            tip=tr("Rows with any other value, such as withdrawn applications, are left out and counted."),
            visible=lambda: self._needs_second(DECISION, "refused"),
        )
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

    def _needs_second(self, column: tuple[str, str], key: str) -> bool:
        """Whether the column has more than one value left over."""
        name, data_profile, error = self.get(*column), self.state.data_profile, self.state.error
        asked = error is not None and error.setting == f"{column[0]}.{key}"
        many = name and data_profile and len(data_profile.values(name)) > 2
        return bool(name and (asked or self.get(column[0], key) or many))
