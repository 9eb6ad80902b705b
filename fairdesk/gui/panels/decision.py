"""The forms for the lender's own decision, the outcome, and what a loan earns and loses."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from fairdesk.engine.base import Translator
from fairdesk.engine.study.schema import BASIS_POINTS
from fairdesk.gui import dialogs
from fairdesk.gui.form import Condition, Form
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import Choices, button, hbox, label, remove_button

OUTCOME, DECISION, PRICE = ("outcome", "column"), ("existing", "decision"), ("existing", "price")
CONTROLS = ("existing", "controls")
GAIN, LOSS = ("money", "gain"), ("money", "loss")
SCORE, MODEL, HIGHER = ("existing", "score"), ("existing", "model"), ("existing", "higher_is_better")


def choose_model(parent: QWidget, state: StudyState, translator: Translator) -> None:
    """Ask for the model's file, and go to its page. A column of scores keeps its cut-off, since it is the model's."""
    title, kinds = translator.tr("Open your model or points table"), "*.txt *.json *.csv *.xlsx *.xls *.ods"
    if path := dialogs.ask_to_open(parent, translator, title, kinds):
        draft, cutoff = state.draft, ("existing", "cutoff")
        kept = draft.get(cutoff) if draft.get(SCORE) and not draft.get(MODEL) else None
        # A score that was only recognised may be a bureau's, which the model would fail to reproduce.
        chosen = kept is not None or draft.get(MODEL) or any(x.get(SCORE) != draft.get(SCORE) for x in state.undoable)
        changed = (draft if chosen else draft.set(SCORE, None)).set(MODEL, str(path))
        state.edit(changed if kept is None else changed.set(cutoff, kept))
        state.page_wanted.emit("model")


def add_direction(form: Form, visible: Condition = lambda: True) -> None:
    """A column of scores is taken to be higher for the better. A model's direction may be found from the file."""
    tr, key = form.translator.tr, HIGHER

    def choices() -> Choices:
        return [*[(tr("(find it)"), None)] * bool(form.get(*MODEL)), (tr("high"), True), (tr("low"), False)]

    form.choice(
        tr("Better scores are"),
        key,
        choices,
        get=lambda: form.get(*key, default=None if form.get(*MODEL) else True),
        put=lambda value: form.put(key, None if value and not form.get(*MODEL) else value),
        visible=visible,
    )


class _ColumnsForm(Form):
    def _columns(self, title: str, setting: str, tip: str, visible: Condition, hint: str = "") -> None:
        key, hint = ("existing", setting), hint or self.translator.tr("(none)")
        self.multi_select(title, key, self.column_choices, hint, tip=tip, visible=visible)

    def _other_values(self, title: str, column: tuple[str, str], setting: str, tip: str, hint: str) -> None:
        """A row for the other values, which a column of only two values does not need."""
        key = column[0], setting

        def visible() -> object:
            name, data_profile, error = self.get(*column), self.state.data_profile, self.state.error
            asked = error and error.setting == ".".join(key)
            return name and (asked or self.get(*key) or (data_profile and len(data_profile.values(name)) > 2))

        self.values(title, key, column, hint, tip=tip, visible=visible)


class OutcomeQuestion(_ColumnsForm):
    def build(self) -> None:
        tr = self.translator.tr
        advice = tr("With none, only your decisions and prices are compared, and no remedy is costed.")
        self.note(lambda: "" if self.get("outcome") else advice)
        self.column(tr("Outcome"), OUTCOME, tip=tr("The column that says who repaid. Models and remedies need it."))
        tip = tr("This is filled in only where the heading or the values say which it is. Check it.")
        self.values(tr("Repaid is"), ("outcome", "good"), OUTCOME, tr("(tick a value)"), tip=tip)
        tip = tr("Values that are neither count as an unknown outcome.")
        self._other_values(tr("Defaulted is"), OUTCOME, "bad", tip, tr("(the other value)"))


class DecisionQuestion(_ColumnsForm):
    def build(self) -> None:
        tr = self.translator.tr
        advice = tr("With none, FairDesk trains a model on who repaid, and audits that.")
        self.note(lambda: "" if self.get("existing") else advice)
        self.column(tr("Your decision"), DECISION, tip=tr("The column that says whom you approved, to audit that."))
        self.values(tr("Approved is"), ("existing", "approved"), DECISION, tr("(tick a value)"))
        tip = tr("Rows with a value that is neither approved, refused nor withdrawn are left out and counted.")
        self._other_values(tr("Refused is"), DECISION, "refused", tip, tr("(the other value)"))
        tip = tr("Files that were closed with no decision. A group whose files end so more often is pointed out.")
        self._other_values(tr("Withdrawn is"), DECISION, "withdrawn", tip, tr("(none)"))
        tip = tr("Legitimate factors. Each gap is also given after allowing for these.")
        hint = tr("(none yet: such as a score, or income)")
        self._columns(tr("Controls"), "controls", tip, lambda: self.get("existing") or self.get("test"), hint)
        tip = tr("Your own or a bureau's score, to audit it at a cut-off.")
        self.column(tr("Your score"), SCORE, "number", tip=tip, visible=lambda: not self.get(*MODEL))
        add_direction(self, lambda: not self.get(*MODEL) and (self.get(*SCORE) or self.get(*HIGHER) is False))
        self._own_model()
        tip = tr("The rate or spread, to see whether a group pays more.")
        title = tr("Price")
        self.column(title, PRICE, "number", tip=tip, visible=lambda: self.get("existing") or not self.get("outcome"))
        units = [(self.term(f"unit.{unit}"), unit) for unit in BASIS_POINTS]
        key = ("existing", "price_unit")
        self.choice(tr("The price is in"), key, units, "percent", visible=lambda: self.get(*PRICE))

    def _own_model(self) -> None:
        tr, browse = self.translator.tr, partial(choose_model, self, self.state, self.translator)
        tip = tr("A points table, LightGBM's text or XGBoost's JSON. Your score then serves to check it.")
        name, remove = label(), remove_button(lambda: self.put(MODEL, None), tr("Remove"))

        def load() -> None:
            name.setText(Path(self.get(*MODEL, default="")).name)
            remove.setVisible(bool(name.text()))

        row = hbox(button(tr("Your model…"), browse, tip), name, remove, stretch=name)
        self.add(tr("Scorecard or model"), row, MODEL, load, tip)


class DecisionPanel(_ColumnsForm):
    def build(self) -> None:
        tr = self.translator.tr
        tip = tr("The columns that hold your reasons for a denial.")
        self._columns(tr("Denial reasons"), "reasons", tip, lambda: self.get(*DECISION))
        tip = tr("The factors that set a price, if they are not those of the decision.")
        self._columns(tr("Price controls"), "price_controls", tip, lambda: self.get(*PRICE), tr("(the same)"))
        tip = tr("The officer, branch or dealer. Each is compared with the others, to find those that stand out.")
        self._columns(tr("Decided by"), "decided_by", tip, lambda: self.get("existing") or self.get("test"))
        tip = tr("Also audit within each value of this column, such as the product: a gap can hide there.")
        self.column(tr("Segment by"), ("data", "segment"), "number", "text", tip=tip)
        visible = partial(self.get, *OUTCOME)
        self.section(tr("Loans too young to have an outcome"), visible)
        tip = tr("The column that says when each loan was made or applied for.")
        self.column(tr("Loan date"), ("outcome", "date"), "date", unset=tr("(find it)"), tip=tip, visible=visible)
        tip = tr("A younger loan has no outcome yet, whatever its cell says. With 0, every outcome counts.")
        self.number(tr("Window (months)"), ("outcome", "window_months"), hint=tr("(find it)"), tip=tip, visible=visible)
        tip = tr("The day on which the outcomes were read, such as 2026-12-31.")
        self.line(tr("Outcomes as of"), ("outcome", "as_of"), hint=tr("(the latest date)"), tip=tip, visible=visible)


class MoneyPanel(Form):
    def build(self) -> None:
        tr = self.translator.tr
        advice = tr("A default usually loses 5 to 20 times what a repaid loan earns.")
        self.note(lambda: advice if self.get("outcome") and not self.get(*LOSS) else "")
        self.note(lambda: "" if self._has_amounts() else tr("Money needs an outcome column."))
        tip = tr("A sum such as €900, a share of the amount such as 10 %, or a column.")
        row: dict[str, Any] = {"tip": tip, "visible": lambda: self.get("outcome") or self.get(*GAIN) or self.get(*LOSS)}
        self.number_or_column(tr("A repaid loan earns"), GAIN, hint=tr("such as 900, or 10 %"), **row)
        self.number_or_column(tr("A default loses"), LOSS, hint=tr("such as 7,500, or 60 %"), **row)
        tip = tr("Multiplies the gain and the loss of each loan, and turns a gap in price into money.")
        self.column(tr("Times amount"), ("money", "amount"), "number", tip=tip, visible=self._has_amounts)
        tip = tr("With it, a sum of money is given for a year. Without it, per 1,000 applications.")
        self.number(tr("Applications a year"), ("money", "applications_per_year"), tip=tip, visible=self._has_amounts)
        self.line(tr("Currency"), ("money", "currency"), hint=tr("such as EUR"), visible=lambda: self.get("money"))

    def _has_amounts(self) -> bool:
        return bool(self.get("outcome") or self.get("money") or self.get("existing", "price"))
