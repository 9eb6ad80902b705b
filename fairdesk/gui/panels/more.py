"""The settings that most studies leave alone."""

from pathlib import Path
from typing import Any

from fairdesk.engine.i18n import Translator, say
from fairdesk.engine.study.profile import PROFILES, load_profile
from fairdesk.engine.study.schema import Metric
from fairdesk.gui import dialogs
from fairdesk.gui.form import Form, show_number
from fairdesk.gui.panels.filters import Filters
from fairdesk.gui.widgets import Picker, button, side_by_side
from fairdesk.gui.workspace import Workspace

SPLIT_COLUMNS = ("date", "customer", "column")
THRESHOLDS: dict[Metric, int] = {
    "impact_ratio": 1,
    "eod": 100,
    "aod": 100,
    "fpr_gap": 100,
    "approval_gap": 100,
    "smd": 1,
    "price_gap": 1,
}
"""Each is typed in points where its scale is 100."""


class RowsPanel(Form):
    def __init__(self, workspace: Workspace, translator: Translator) -> None:
        super().__init__(workspace, translator)
        tr = translator.tr
        filters = Filters(self)
        self.add("", filters, ("data", "keep"), filters.load)
        self.column(tr("Identifier"), ("data", "id"), tip=translator.render(say("role.id.about")))
        self.column(tr("Weight"), ("data", "weight"), "number", tip=translator.render(say("role.weight.about")))
        tip = tr("Values that mean an empty cell in any column, parted by semicolons.")
        self.cells(tr("Missing is also"), ("data", "missing"), hint="?; 99999999", tip=tip)
        self.note(lambda: Path(self.get("demographics", "file", default="")).name, quiet=False)
        tip = tr("A second file with the protected attributes, joined on the identifier.")
        join = button(tr("Demographics file…"), self._browse, tip)
        remove = button(tr("Remove"), lambda: workspace.set(("demographics",), None))
        self.add(
            "", side_by_side(join, remove), ("demographics",), lambda: remove.setVisible(bool(self.get("demographics")))
        )
        self.line(
            tr("Its identifier"),
            ("demographics", "id"),
            hint=tr("the same name"),
            shown=lambda: self.get("demographics"),
        )
        self.line(
            tr("Its sheet"), ("demographics", "sheet"), hint=tr("(find it)"), shown=lambda: self.get("demographics")
        )
        self.number(
            tr("Its header row"),
            ("demographics", "header_row"),
            hint=tr("(find it)"),
            shown=lambda: self.get("demographics"),
        )

    def _browse(self) -> None:
        if path := dialogs.ask_to_open(self, self.translator, self.translator.tr("Open the file of demographics")):
            self.workspace.set(("demographics", "file"), str(path))


class ModelPanel(Form):
    def __init__(self, workspace: Workspace, translator: Translator) -> None:
        super().__init__(workspace, translator)
        tr = translator.tr
        tip = tr("Train a model with every input and one without the protected ones. It needs an outcome.")
        self.flag(tr("Train models"), ("model", "train"), lambda: not self.get("existing"), tip=tip)
        tip = tr("Try several of LightGBM's settings, and keep the best on the tune rows. It takes longer.")
        self.flag(tr("Search the models' settings"), ("model", "tune"), tip=tip)
        imputing = [(tr("stay empty"), "none"), (tr("take the commonest or median"), "mode")]
        self.choice(tr("Empty cells"), ("data", "impute"), lambda: imputing, default="none")
        ways = [
            (tr("at random"), None),
            (tr("by date"), "date"),
            (tr("by customer"), "customer"),
            (tr("by a column"), "column"),
            (tr("no split"), "in_sample"),
        ]
        picker = Picker(self._split_by)
        tip = tr(
            "Models learn on the fit rows, choices are made on the tune rows, and figures are reported on the test "
            "rows."
        )
        self.add(tr("Split"), picker, ("split",), lambda: picker.offer(ways, self._way()), tip)
        titles = {"date": tr("Date"), "customer": tr("Customer"), "column": tr("Fit, tune or test")}
        for way in SPLIT_COLUMNS:
            self.column(titles[way], ("split", way), shown=lambda way=way: self._way() == way)
        self.numbers(
            tr("Fit; tune; test, %"),
            ("split", "shares"),
            100,
            hint="50; 20; 30",
            shown=lambda: self._way() not in ("column", "in_sample"),
        )
        self.number(tr("Seed"), ("seed",), hint="0", tip=tr("The same seed gives the same split and the same models."))
        self.line(
            tr("Dask cluster"),
            ("cluster",),
            hint=tr("(this computer)"),
            get=lambda: workspace.cluster or None,
            put=self._use_cluster,
            tip=tr("The address of a Dask scheduler, as tcp://HOST:PORT, to train the models on."),
        )
        self.note(lambda: tr("Applicants' rows will travel to the cluster's workers.") if workspace.cluster else "")

    def _use_cluster(self, address: str) -> None:
        self.workspace.cluster = address
        self.load()

    def _way(self) -> str | None:
        return next((way for way in (*SPLIT_COLUMNS, "in_sample") if self.get("split", way)), None)

    def _split_by(self, way: str | None) -> None:
        likely = self.column_names("date") if way == "date" else self.column_names("text")
        value: Any = True if way == "in_sample" else next(iter(likely or self.column_names()), None)
        if way != self._way():
            self.workspace.set(("split",), {way: value} if way and value else None)


class ThresholdsPanel(Form):
    def __init__(self, workspace: Workspace, translator: Translator) -> None:
        super().__init__(workspace, translator)
        tr = translator.tr
        picker = Picker(self._pick_profile)
        titles = {"us-ecoa": tr("United States (ECOA)"), "eu": tr("European Union"), "france": tr("France")}
        profiles = [*((titles[name], name) for name in PROFILES), (tr("Your own profile…"), None)]
        tip = tr("Names the protected characteristics, and sets the thresholds.")
        self.add(
            tr("Profile"),
            picker,
            ("profile",),
            lambda: picker.offer(profiles, self.get("profile", default=PROFILES[0])),
            tip,
        )
        for metric, scale in THRESHOLDS.items():
            title = translator.render(say(f"metric.{metric}"))
            title = tr("{metric} (points)", metric=title) if scale == 100 else title
            self.number(title, ("thresholds", metric), scale, tip=translator.render(say(f"metric.{metric}.about")))

    def load(self) -> None:
        super().load()
        data_profile = self.workspace.data_profile
        usual = (data_profile.profile if data_profile else load_profile(PROFILES[0])).thresholds
        for metric, scale in THRESHOLDS.items():
            self.field("thresholds", metric).setProperty(
                "placeholderText", show_number(usual.get(metric), self.translator, scale)
            )

    def _pick_profile(self, name: str | None) -> None:
        if chosen := name or dialogs.ask_to_open(self, self.translator, self.translator.tr("Open a profile"), "*.toml"):
            self.workspace.set(("profile",), str(chosen))
        self.load()
