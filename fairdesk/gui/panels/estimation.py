"""The panel for how an attribute's groups are estimated, and for those that are unknown or not judged."""

import re
from functools import partial
from pathlib import Path

from fairdesk.engine.audit.hmda_study import shares_in_register
from fairdesk.engine.study.estimation import census_group
from fairdesk.gui import dialogs
from fairdesk.gui.form import Condition, read_number, show_number, split_list
from fairdesk.gui.panels.attribute import AttributeForm, about_estimate
from fairdesk.gui.widgets.basic import button, hbox
from fairdesk.gui.widgets.pickers import MultiSelect, Picker
from fairdesk.gui.worker import Job
from fairdesk.session.draft import is_estimated


class GroupsPanel(AttributeForm):
    def build(self) -> None:
        tr, self.picker = self.translator.tr, Picker(self._pick)
        self.add(tr("For the attribute"), self.picker, self._key("estimate"), self._list_attributes)
        self._estimate_rows()
        tip = tr(
            "Values that do not say which group an applicant is in. They form the group unknown, which is shown too."
        )
        unknown, hint = self._key("unknown"), tr("(empty, or in no group)")
        self.values(tr("Unknown is"), unknown, self._key("column"), hint, tip=tip, visible=lambda: self._column)
        apart, tip = self._key("not_judged"), tr("These groups have their figures in the tables, and no finding.")
        self.multi_select(tr("Not judged"), apart, self._groups, tr("(no group)"), tip=tip, visible=self._may_spare)

    def _may_spare(self) -> object:
        return self.attribute.get("not_judged") or len(self._grouped.sizes if self._grouped else ()) > 2

    def _from_names(self, *kinds: str) -> Condition:
        return lambda: self.attribute.get("estimate") in kinds

    def _estimate_rows(self) -> None:
        tr, race = self.translator.tr, self._from_names("race")
        self.note(lambda: about_estimate(self.attribute, self.translator))
        tip = tr("A column of full names will do.")
        self._source(tr("Surname"), "surname", race, tip)
        self._source(tr("First name"), "first_name", self._from_names("race", "sex"), tip)
        tip = tr("Each row uses the finest place that is found.")
        for title, level in ((tr("Block group"), "block_group"), (tr("Tract"), "tract"), (tr("ZIP code"), "zip")):
            self._source(title, level, race, tip)
        self._probabilities_row()
        tip = tr("Where an applicant declared a group, it wins over the estimate.")
        self._source(tr("Declared in"), "column", lambda: is_estimated(self.attribute), tip, groups=None, unknown=None)
        self._shares_rows(race)
        self.note(lambda: Path(self.attribute.get("places", "")).name, tone="")
        tip = tr("Your count of people by place and race, for the Census's.")
        remove = button(tr("Remove"), partial(self._change, places=None))
        browse = partial(self.browse, self._key("places"), tr("Open your table of people by place and race"))
        buttons = hbox(button(tr("Own table of places…"), browse, tip), remove, None)
        self.add("", buttons, self._key("places"), lambda: remove.setVisible("places" in self.attribute), visible=race)

    def _source(self, title: str, setting: str, visible: Condition, tip: str, **cleared: None) -> None:
        def put(name: str | None) -> None:
            if name != self.attribute.get(setting):
                self._change(**{setting: name}, **cleared)

        self.column(title, self._key(setting), put=put, tip=tip, visible=visible)

    def _shares_rows(self, visible: Condition) -> None:
        """Add the rows for the lender's own mix of races: typed in percent, or read from its HMDA register."""
        translator, tr, key = self.translator, self.translator.tr, self._key("shares")

        def read(text: str) -> dict[str, float | str | None]:
            items = (re.fullmatch(r"(.*?)[\s:=]*([\d.,]*\s*%?)", item) for item in split_list(text))
            return {each[1]: read_number(each[2], translator, 100) for each in items if each}

        def show(shares: dict[str, float]) -> str:
            return "; ".join(f"{group} {show_number(share, translator, 100)}" for group, share in shares.items())

        def from_register() -> None:
            if path := dialogs.ask_to_open(self, translator, tr("Open your HMDA register")):
                done, failed = partial(self.put, key), partial(dialogs.show_error, self, translator)
                self.state.job_wanted.emit(Job(lambda progress, _: shares_in_register(path, progress), done, failed))

        tip = tr("Each race's share of your applicants, in percent. Knowing it makes the intervals far narrower.")
        self.line(tr("Your mix (%)"), key, read, show, "White 62; Black 21; Hispanic 11", tip=tip, visible=visible)
        self.add("", hbox(button(tr("Read it from your HMDA register…"), from_register), None), visible=visible)

    def _probabilities_row(self) -> None:
        """Add the row of probability columns. A ticked one keeps its group's name, or takes the one in its heading."""
        tr, key = self.translator.tr, self._key("probabilities")

        def put(columns: list[str]) -> None:
            named = {name: group for group, name in self.attribute["probabilities"].items()}
            groups: dict[str, str] = {}
            for name in columns:
                group = named.get(name) or census_group(name) or name
                groups[name if group in groups else group] = name
            reference = self.attribute.get("reference")
            self._change(probabilities=groups, reference=reference if reference in groups else None)

        def load() -> None:
            box.set_choices(self.column_choices("number"), list(self.attribute["probabilities"].values()))

        box = MultiSelect(put, tr("(tick the columns)"))
        self.add(tr("Probabilities"), box, key, load, visible=lambda: "probabilities" in self.attribute)
