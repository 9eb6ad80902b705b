"""The panel for the remedies' criterion, limits and methods."""

from functools import partial
from typing import Any, get_args

from PySide6.QtWidgets import QCheckBox, QWidget

from fairdesk.engine.audit.repair_problem import CONFIDENCE
from fairdesk.engine.base import FairDeskError, Translator, say
from fairdesk.engine.base.i18n import RATIO
from fairdesk.engine.remedies.registry import METHODS
from fairdesk.engine.study.schema import USUAL_METHODS, Baseline, Criterion
from fairdesk.gui.form import Condition, Form, read_number, show_number, split_list
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import Choices, button, escape_mnemonic, hbox, tooltip, vbox
from fairdesk.gui.widgets.layouts import in_pairs
from fairdesk.gui.widgets.pickers import MultiSelect
from fairdesk.session.draft import Key

KEY = ("repair", "also")
FIRST_LIMIT = 0.05


def _terms(form: Form, kind: str, names: Any) -> Choices:
    return [(form.term(f"{kind}.{name}"), name) for name in get_args(names)]


def add_limits(
    form: Form, key: Key, is_ratio: Condition, many: bool, visible: Condition = lambda: True, **row: Any
) -> None:
    """Two rows for one setting, of which one shows: in points, or as a ratio. The study holds 1 − ratio."""
    translator, tr = form.translator, form.translator.tr

    def one(text: str) -> float | str | None:
        ratio = read_number(text, translator)
        return round(1 - (ratio / 100 if ratio > 1 else ratio), 10) if isinstance(ratio, int | float) else ratio

    def read(text: str) -> object:
        return list(map(one, split_list(text))) if many else one(text)

    def show(value: Any) -> str:
        limits = value if isinstance(value, list | tuple) else [value]
        return "; ".join(show_number(1 - x if isinstance(x, int | float) else x, translator) for x in limits)

    in_points = partial(form.numbers, tr("Limits, points")) if many else partial(form.number, tr("Limit, points"))
    in_points(key, 100, visible=lambda: visible() and not is_ratio(), **row)
    form.line(tr("Ratio of at least"), key, read, show, visible=lambda: visible() and is_ratio(), **row)


class OtherLimits(QWidget):
    """A form for each limit, and a button that adds one."""

    def __init__(self, panel: Form) -> None:
        super().__init__()
        self._panel, self.forms, tr = panel, list[LimitForm](), panel.translator.tr
        tip = tr("A limit on a second gap, that holds at the same time.")
        self.add = button(tr("Add another limit"), self._add, tip)
        self._column = vbox(self, hbox(self.add, None))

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
        criterion = panel.get("repair", "criterion") or panel.state.criterion or "demographic_parity"
        new = {"attribute": attribute, "criterion": criterion, "limit": FIRST_LIMIT}
        panel.state.set(KEY, [*limits, new])


class LimitForm(Form):
    def __init__(self, state: StudyState, translator: Translator, place: int) -> None:
        super().__init__(state, translator)
        self._form.setContentsMargins(0, 0, 0, 4)
        tr, self._key = translator.tr, (*KEY, place)
        self.choice(tr("Also by"), (*self._key, "attribute"), self.attribute_choices, put=self._rename)
        self.choice(tr("Criterion"), (*self._key, "criterion"), _terms(self, "criterion", Criterion))
        add_limits(self, (*self._key, "limit"), lambda: self.get(*self._key, "criterion") == RATIO, many=False)
        groups, hint = (*self._key, "groups"), tr("(all groups)")
        self.multi_select(tr("Between"), groups, lambda: self.group_choices(self.get(*self._key, "attribute")), hint)
        self.remove = button(tr("Remove this limit"), partial(state.set, self._key, None))
        self.add("", hbox(self.remove, None))

    def _rename(self, attribute: str) -> None:
        self.state.edit(self.state.draft.set((*self._key, "groups"), None).set((*self._key, "attribute"), attribute))


METHODS_KEY, CARD = ("repair", "methods"), ("repair", "scorecard")


class RepairPanel(Form):
    def build(self) -> None:
        tr = self.translator.tr
        self.note(lambda: "" if self.get("outcome") or self.get("repair") else tr("Remedies need an outcome column."))
        self.choice(
            tr("Close the gap by"),
            ("repair", "attribute"),
            lambda: [(tr("(none: only audit)"), None), *self.attribute_choices()],
            put=lambda name: self.state.edit(self.state.draft.repairing(name)),
            tip=tr("The attribute whose gap the remedies narrow."),
            visible=lambda: self.get("outcome") or self.get("repair"),
        )
        row: dict[str, Any] = {"visible": lambda: self.get("repair")}
        tip = tr("Which gap is to be narrowed. Help › Terms explains each.")
        self.choice(tr("Criterion"), ("repair", "criterion"), self._criteria, tip=tip, **row)
        tip = tr(
            "Parted by semicolons. Left empty: the threshold, half its gap and twice its gap. You can also drag them "
            "on the plot."
        )
        add_limits(self, ("repair", "limits"), self._is_ratio, many=True, hint=self._usual_limits, tip=tip, **row)
        self.methods = {name: self._method(name) for name in METHODS}
        in_pairs(methods := QWidget(), *self.methods.values()).setContentsMargins(0, 0, 0, 4)
        self.section(tr("Methods to try"), **row)
        self.add("", methods, METHODS_KEY, self._load_methods, **row)
        tip = tr(
            "Let a policy that used the attribute in training, though not to decide, be recommended after legal review."
        )
        self.checkbox(tr("May use the attribute in training"), ("repair", "allow_training"), tip=tip, **row)
        self.section(tr("What a remedy must meet"), **row)
        tip, attribute = tr("The groups that the limit binds."), partial(self.get, "repair", "attribute")
        key, hint = ("repair", "groups"), tr("(all groups)")
        self.multi_select(tr("Between"), key, lambda: self.group_choices(attribute()), hint, tip=tip, **row)
        levels = [(tr("no margin"), 0.5), *((self.translator.percent(each), each) for each in (0.8, 0.9, 0.95, 0.99))]
        tip = tr("Tighten each limit so that it holds on new applicants with this probability.")
        self.choice(tr("Confidence"), ("repair", "confidence"), levels, CONFIDENCE, tip=tip, **row)
        tip = tr(
            "Refused applicants' odds of default, as two multiples of the estimate. Usually 0.6 and 2, or 1 and 4 "
            "where your underwriters know more than the file."
        )
        self.numbers(tr("Odds of the refused"), ("repair", "unknown_odds"), hint=tr("(usual)"), tip=tip, **row)
        baselines = [(tr("(usual)"), None), *_terms(self, "method", Baseline)]
        tip = tr("The policy that the remedies start from: usually the blind model, or else your own policy.")
        self.choice(tr("Start from"), ("repair", "base"), baselines, tip=tip, **row)
        self._other_limits(row)
        self._scorecards()
        self._sweeps()

    def _other_limits(self, row: dict[str, Any]) -> None:
        tr, limits = self.translator.tr, OtherLimits(self)
        self.add("", limits, ("repair", "also"), limits.load, **row)
        tip = tr("No remedy may approve a smaller share of the applicants.")
        self.number(tr("Approve at least, %"), ("repair", "min_approval_rate"), 100, tip=tip, **row)
        tip = tr("No remedy may have a larger share of defaults among its approvals.")
        self.number(tr("Bad rate at most, %"), ("repair", "max_bad_rate"), 100, tip=tip, **row)
        stay, tip = ("repair", "keep_inputs"), tr("No remedy drops these inputs.")
        self.multi_select(tr("Inputs that stay"), stay, self.column_choices, tr("(none)"), tip=tip, **row)

    def _if_tried(self, *methods: str) -> dict[str, Any]:
        return {"visible": lambda: {*methods} & {*self.get(*METHODS_KEY, default=USUAL_METHODS)}}

    def _scorecards(self) -> None:
        tr = self.translator.tr
        row = self._if_tried("scorecard", "scorecard_search")
        self.section(tr("Scorecards"), **row)
        tip = tr("Each input's points only rise or only fall, as its risk does.")
        self.checkbox(tr("Monotone scorecards"), (*CARD, "monotone"), lambda: True, tip=tip, **row)
        titles = {"up": tr("Points rise with"), "down": tr("Points fall with"), "free": tr("Points are free for")}
        for direction, title in titles.items():
            hint = tr("(as the risk shows)") if direction != "free" else tr("(none)")
            box = MultiSelect(partial(self._direct, direction), hint)
            self.add(title, box, (*CARD, "directions"), partial(self._load_direction, box, direction), **row)
        tip = tr("This score stands for those odds of repayment, and so many more points double the odds.")
        self.number(tr("A score of"), (*CARD, "base"), hint="600", tip=tip, **row)
        self.number(tr("Stands for odds of"), (*CARD, "odds"), hint="50", tip=tip, **row)
        self.number(tr("Points to double"), (*CARD, "pdo"), hint="20", tip=tip, **row)

    def _direct(self, direction: str, columns: list[str]) -> None:
        others = {name: own for name, own in self.get(*CARD, "directions", default={}).items() if own != direction}
        self.state.set((*CARD, "directions"), others | dict.fromkeys(columns, direction))

    def _load_direction(self, box: MultiSelect, direction: str) -> None:
        named = [name for name, own in self.get(*CARD, "directions", default={}).items() if own == direction]
        box.set_choices(self.column_choices() if direction == "free" else self.column_choices("number"), named)

    def _sweeps(self) -> None:
        tr = self.translator.tr
        cost, fairness = self._if_tried("cost_sweep"), self._if_tried("fairness_sweep")

        self.section(tr("Sweeps"), **self._if_tried("cost_sweep", "fairness_sweep"))
        tip = tr("The cost sweep trains a model for each of these costs of approving a bad loan.")
        self.numbers(tr("Costs"), ("repair", "cost_sweep", "costs"), hint=tr("1 to 50"), tip=tip, **cost)
        tip = tr("The cost of approving a bad loan at which the fairness sweep runs.")
        self.number(tr("At cost"), ("repair", "fairness_sweep", "cost"), hint=tr("the best"), tip=tip, **fairness)
        tip = tr("The fairness sweep trains a model for each of these weights on the worse-off group.")
        self.numbers(tr("Weights"), ("repair", "fairness_sweep", "factors"), hint=tr("1.1 to 5.9"), tip=tip, **fairness)

    def _method(self, name: str) -> QCheckBox:
        box = QCheckBox(escape_mnemonic(self.term(f"method.{name}")))
        box.setToolTip(tooltip(self.term(f"method.{name}.about")))
        box.clicked.connect(self._on_method)
        return box

    def _on_method(self) -> None:
        if ticked := [name for name, box in self.methods.items() if box.isChecked()]:
            self.state.set(METHODS_KEY, ticked)
        else:
            self.state.fail(FairDeskError(say("draft.methods"), "repair.methods"))

    def _usual_criterion(self) -> str | None:
        """Only a run that was given none can tell."""
        results = self.state.results
        return self.state.criterion if results and results.study.repair and not results.study.repair.criterion else None

    def _is_ratio(self) -> bool:
        return (self.get("repair", "criterion") or self._usual_criterion()) == RATIO

    def _criteria(self) -> Choices:
        tr, usual = self.translator.tr, self._usual_criterion()
        title = tr("(usual: {criterion})", criterion=say(f"criterion.{usual}")) if usual else tr("(usual)")
        return [(title, None), *_terms(self, "criterion", Criterion)]

    def _usual_limits(self) -> str:
        results, criterion = self.state.results, self.get("repair", "criterion") or self._usual_criterion()
        threshold = results and results.remedies and results.remedies.threshold
        if not threshold or criterion != self.state.criterion:
            return self.translator.tr("(usual)")
        limits = (min(2 * threshold, 1.0), threshold, threshold / 2)
        return "; ".join(show_number(1 - x if self._is_ratio() else 100 * x, self.translator) for x in limits)

    def _load_methods(self) -> None:
        for name, box in self.methods.items():
            box.setChecked(name in self.get(*METHODS_KEY, default=USUAL_METHODS))
