"""The panels for rows, models and thresholds."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from fairdesk.engine.stats.metrics import is_in_points
from fairdesk.engine.study.cells import cell_text
from fairdesk.engine.study.profile import PROFILES, load_profile
from fairdesk.engine.study.schema import Metric
from fairdesk.gui import dialogs
from fairdesk.gui.form import Form, show_number, split_list
from fairdesk.gui.widgets.basic import hbox, label, remove_button, tooltip, vbox
from fairdesk.gui.widgets.pickers import MultiSelect, Picker
from fairdesk.session.data_profile import MOST_CODES

KEEP = ("data", "keep")


class Filters(QWidget):
    def __init__(self, form: Form) -> None:
        super().__init__()
        self._form = form
        self.fields: dict[str, MultiSelect | QLineEdit] = {}
        self.column_picker = Picker(self._add)
        self._layout = vbox(self, hbox(form.translator.tr("Filter rows by"), self.column_picker))

    def load(self) -> None:
        form = self._form
        keep: dict[str, Any] = form.get(*KEEP, default={})
        others = [(title, name) for title, name in form.column_choices() if name not in keep]
        self.column_picker.set_choices([(form.translator.tr("(choose a column)"), None), *others], None)
        kinds = {name: QLineEdit if isinstance(rule, str) else MultiSelect for name, rule in keep.items()}
        if kinds != {name: type(field) for name, field in self.fields.items()}:
            for row in filter(None, map(QWidget.parentWidget, self.fields.values())):
                row.hide()
                row.deleteLater()
            self.fields = {name: self._add_field(name, kind is MultiSelect) for name, kind in kinds.items()}
        for name, field in self.fields.items():
            if isinstance(field, MultiSelect):
                field.set_choices(form.value_choices(name, (*KEEP, name)), keep[name])
            elif not field.isModified():
                field.setText(keep[name])

    def _add_field(self, name: str, listed: bool) -> MultiSelect | QLineEdit:
        tr, keep = self._form.translator.tr, partial(self._form.state.set, (*KEEP, name))
        field = MultiSelect(keep, "") if listed else QLineEdit()
        if isinstance(field, QLineEdit):
            field.setToolTip(tooltip(tr("A rule, such as <35, >=25 <40 or 10-20.")))
            field.editingFinished.connect(lambda: keep(field.text().strip()))
        field.setAccessibleName(name)
        remove = remove_button(lambda: keep(None), tr("Remove this filter"))
        self._layout.addWidget(hbox(label(self._form.translator.label(name)), field, remove))
        return field

    def _add(self, name: str | None) -> None:
        """Add a filter, which starts by keeping every value."""
        if name and (data_profile := self._form.state.data_profile):
            summary = data_profile.summaries[name]
            by_rule = summary.min is not None and summary.distinct > MOST_CODES
            rule = f">={summary.min:.15g}" if by_rule else [value for value, _ in data_profile.values(name)]
            self._form.state.set((*KEEP, name), rule)


_ON_RATES: tuple[Metric, ...] = ("impact_ratio", "eod", "aod", "fpr_gap", "approval_gap", "adjusted_approval_gap")
_ON_PRICES: tuple[Metric, ...] = ("price_gap", "adjusted_price_gap")
THRESHOLDS: tuple[Metric, ...] = (*_ON_RATES, "denial_ratio", "withdrawal_gap", "smd", *_ON_PRICES)


def _show_cells(values: list[Any]) -> str:
    return "; ".join(map(cell_text, values))


class RowsPanel(Form):
    def build(self) -> None:
        tr = self.translator.tr
        filters = Filters(self)
        self.add("", filters, ("data", "keep"), filters.load)
        self.column(tr("Identifier"), ("data", "id"), tip=self.term("role.id.about"))
        self.column(tr("Weight"), ("data", "weight"), "number", tip=self.term("role.weight.about"))
        tip = tr("Values that mean an empty cell in any column, parted by semicolons.")
        self.line(tr("Missing is also"), ("data", "missing"), split_list, _show_cells, "?; 99999999", tip=tip)
        tip = tr("Names the fields, and shows codes as words.")
        self.checkbox(tr("Read it as an HMDA file"), ("data", "hmda"), tip=tip)
        tip = tr('In a file of several lenders: the LEI of one, or "all".')
        self.line(tr("Lender"), ("data", "lender"), tip=tip, visible=lambda: self.get("data", "hmda"))
        row: dict[str, Any] = {"visible": lambda: self.get("demographics")}
        name, remove = label(), remove_button(lambda: self.put(("demographics",), None), tr("Remove"))
        file, shown = partial(self.get, "demographics", "file", default=""), hbox(name, remove, stretch=name)
        title = tr("File of further columns")
        self.add(title, shown, ("demographics",), lambda: name.setText(Path(file()).name), **row)
        self.line(tr("Its identifier"), ("demographics", "id"), hint=tr("the same name"), **row)
        self.line(tr("Its sheet"), ("demographics", "sheet"), hint=tr("(find it)"), **row)
        self.number(tr("Its header row"), ("demographics", "header_row"), hint=tr("(find it)"), **row)


class ModelPanel(Form):
    def build(self) -> None:
        tr = self.translator.tr
        tip = tr("Train a model with every input and one without the protected ones. It needs an outcome.")
        self.checkbox(tr("Train models"), ("model", "train"), lambda: not self.get("existing"), tip=tip)
        tip = tr("Try several of LightGBM's settings, and keep the best on the validation rows. It takes longer.")
        self.checkbox(tr("Search the models' settings"), ("model", "tune"), tip=tip)
        imputing = [(tr("stay empty"), "none"), (tr("take the commonest or median"), "mode")]
        self.choice(tr("Empty cells"), ("data", "impute"), imputing, default="none")
        kinds = [
            (tr("at random"), None),
            (tr("by date"), "date"),
            (tr("by customer"), "customer"),
            (tr("by a column"), "column"),
            (tr("no split"), "in_sample"),
        ]
        tip = tr(
            "Models learn on the training rows, policies are chosen on every row that is not for testing, and figures "
            "are reported on the test rows."
        )
        self.choice(tr("Split"), ("split",), kinds, get=self._split_kind, put=self._split_by, tip=tip)
        titles = {"date": tr("Date"), "customer": tr("Customer"), "column": tr("Fit, tune or test")}
        for kind, title in titles.items():
            self.column(title, ("split", kind), visible=lambda kind=kind: self._split_kind() == kind)
        by_shares: dict[str, Any] = {"visible": lambda: self._split_kind() not in ("column", "in_sample")}
        self.numbers(tr("Fit; tune; test, %"), ("split", "shares"), 100, hint="50; 20; 30", **by_shares)
        self.number(tr("Seed"), ("seed",), hint="0", tip=tr("The same seed gives the same split and the same models."))
        tip = tr("The address of a Dask scheduler, as tcp://HOST:PORT, to train the models on.")
        title, hint, key = tr("Dask cluster"), tr("(this computer)"), ("cluster",)
        self.line(title, key, hint=hint, get=lambda: self.state.cluster or None, put=self._use_cluster, tip=tip)
        self.note(lambda: tr("Applicants' rows will travel to the cluster's workers.") if self.state.cluster else "")

    def _use_cluster(self, address: str) -> None:
        self.state.cluster = address
        self.load()

    def _split_kind(self) -> str | None:
        return next((kind for kind in ("date", "customer", "column", "in_sample") if self.get("split", kind)), None)

    def _split_by(self, kind: str | None) -> None:
        likely = self.column_names("date") if kind == "date" else self.column_names("text")
        value: Any = True if kind == "in_sample" else next(iter(likely or self.column_names()), None)
        if kind != self._split_kind():
            self.state.set(("split",), {kind: value} if kind and value else None)


class ThresholdsPanel(Form):
    def build(self) -> None:
        tr = self.translator.tr
        self.note(lambda: tr("A gap beyond its threshold is material. Left empty, the jurisdiction's holds."))
        for metric in THRESHOLDS:
            title, scale = self.term(f"metric.{metric}"), 100 if is_in_points(metric) else 1
            title = tr("{metric} (points)", metric=title) if scale == 100 else title
            units = ("existing", "price") if metric in _ON_PRICES else ()
            hint, tip = partial(self._usual, metric, scale), self.term(f"metric.{metric}.about")
            self.number(title, ("thresholds", metric), scale, units, hint=hint, tip=tip)

    def _usual(self, metric: Metric, scale: float) -> str:
        data_profile = self.state.data_profile
        profile = data_profile.profile if data_profile else load_profile(PROFILES[0])
        defaults = profile.thresholds_in(self.get("existing", "price_unit", default="percent"))
        return show_number(defaults.get(metric), self.translator, scale)


class RedliningPanel(Form):
    def build(self) -> None:
        tr = self.translator.tr
        titles = {"market": tr("Market file"), "shapes": tr("Tracts' shapes"), "tracts": tr("Black or Hispanic tracts")}
        for key, title in titles.items():
            self.choice(title, ("redlining", key), partial(self._files, key), put=partial(self._pick, key))
        self.line(tr("Your LEI"), ("redlining", "lender"), hint=tr("(find it)"))
        self.line(tr("Area"), ("redlining", "area"), split_list, _show_cells, tr("codes of counties or tracts"))
        self.line(tr("Peers' LEIs"), ("redlining", "peers"), split_list, _show_cells, tr("(find it)"))

    def _files(self, key: str) -> list[tuple[str, object]]:
        tr, path = self.translator.tr, self.get("redlining", key)
        return [(tr("(none)"), None), *([(Path(path).name, path)] if path else []), (tr("Other file…"), True)]

    def _pick(self, key: str, choice: object) -> None:
        path = dialogs.ask_for_market(self, self.translator) if choice is True else choice
        if path or choice is None:
            self.put(("redlining", key), path and str(path))
        self.load()
