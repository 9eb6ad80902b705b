"""The panel for the remedies' criterion, limits and methods."""

from typing import Any, get_args

from PySide6.QtWidgets import QCheckBox, QWidget

from fairdesk.engine.repair.registry import METHODS
from fairdesk.engine.study.schema import Baseline, Criterion
from fairdesk.gui.form import Form
from fairdesk.gui.widgets.basic import Choices, by_name, escape_mnemonic, tooltip, vbox

METHODS_KEY = ("repair", "methods")


class RepairPanel(Form):
    def build(self) -> None:
        tr = self.translator.tr
        self.note(lambda: "" if self.get("outcome") or self.get("repair") else tr("Remedies need an outcome column."))
        self.choice(
            tr("Close the gap by"),
            ("repair", "attribute"),
            lambda: [(tr("(none: only audit)"), None), *by_name(self.state.draft.labels)],
            put=lambda name: self.state.edit(self.state.draft.repairing(name)),
            tip=tr("The attribute whose gap the remedies narrow."),
            visible=lambda: self.get("outcome") or self.get("repair"),
        )
        row: dict[str, Any] = {"visible": lambda: self.get("repair")}
        tip = tr("Which gap is to be narrowed. Help ▸ Terms explains each.")
        self.choice(tr("Criterion"), ("repair", "criterion"), self._terms("criterion", Criterion), tip=tip, **row)
        tip = tr(
            "The widest gaps allowed, in percentage points, parted by semicolons. You can also drag them on the plot."
        )
        self.numbers(tr("Limits, points"), ("repair", "limits"), 100, hint="10; 5; 2", tip=tip, **row)
        self.methods = {name: self._method(name) for name in METHODS}
        vbox(methods := QWidget(), *self.methods.values(), spacing=0).setContentsMargins(0, 0, 0, 4)
        self.add("", methods, METHODS_KEY, self._load_methods, **row)
        tip = tr(
            "Let a policy that used the attribute in training, though not to decide, be recommended after legal review."
        )
        self.checkbox(tr("May use the attribute in training"), ("repair", "allow_training"), tip=tip, **row)
        groups, tip = ("repair", "groups"), tr("The groups that the limit binds.")
        self.multi_select(tr("Between"), groups, self._groups, tr("(all groups)"), tip=tip, **row)
        levels = [(tr("(none)"), None), *((self.translator.percent(each), each) for each in (0.8, 0.9, 0.95, 0.99))]
        tip = tr("Tighten each limit so that it holds on new applicants with this probability.")
        self.choice(tr("Confidence"), ("repair", "confidence"), levels, tip=tip, **row)
        baselines = [(tr("(usual)"), None), *self._terms("method", Baseline)]
        tip = tr("The policy that the remedies start from: usually the blind model, or else your own policy.")
        self.choice(tr("Start from"), ("repair", "base"), baselines, tip=tip, **row)
        self._sweeps()

    def _sweeps(self) -> None:
        tr = self.translator.tr
        cost: dict[str, Any] = {"visible": lambda: "cost_sweep" in self.get(*METHODS_KEY, default=())}
        fairness: dict[str, Any] = {"visible": lambda: "fairness_sweep" in self.get(*METHODS_KEY, default=())}
        tip = tr("The cost sweep trains a model for each of these costs of approving a bad loan.")
        self.numbers(tr("Costs"), ("repair", "cost_sweep", "costs"), hint=tr("1 to 50"), tip=tip, **cost)
        tip = tr("The cost of approving a bad loan at which the fairness sweep runs.")
        self.number(tr("At cost"), ("repair", "fairness_sweep", "cost"), hint=tr("the best"), tip=tip, **fairness)
        tip = tr("The fairness sweep trains a model for each of these weights on the worse-off group.")
        self.numbers(tr("Weights"), ("repair", "fairness_sweep", "factors"), hint=tr("1.1 to 5.9"), tip=tip, **fairness)

    def _groups(self) -> Choices:
        return self.group_choices(self.get("repair", "attribute"))

    def _terms(self, kind: str, names: Any) -> Choices:
        return [(self.term(f"{kind}.{name}"), name) for name in get_args(names)]

    def _method(self, name: str) -> QCheckBox:
        box = QCheckBox(escape_mnemonic(self.term(f"method.{name}")))
        box.setToolTip(tooltip(self.term(f"method.{name}.about")))
        box.clicked.connect(
            lambda: self.state.set(METHODS_KEY, [name for name, box in self.methods.items() if box.isChecked()])
        )
        return box

    def _load_methods(self) -> None:
        for name, box in self.methods.items():
            box.setChecked(name in self.get(*METHODS_KEY, default=()))
