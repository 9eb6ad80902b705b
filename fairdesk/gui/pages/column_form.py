"""One column's settings: its role, its type, and how its cells are read."""

from datetime import date
from functools import partial

from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import Translator, say
from fairdesk.engine.session.draft import ROLE_KEYS, ROLE_LISTS, Key
from fairdesk.engine.study.cells import cell_text
from fairdesk.gui.form import Form, split_list
from fairdesk.gui.ticks import Ticks
from fairdesk.gui.widgets import Choices, Picker, button, label
from fairdesk.gui.workspace import Workspace

ROLES = ("attribute", *ROLE_KEYS, *ROLE_LISTS)


class ColumnForm(Form):
    """`name` is the column that is shown, and `wanted` one to show as soon as the table has it."""

    def __init__(self, workspace: Workspace, translator: Translator) -> None:
        super().__init__(workspace, translator)
        tr, render = translator.tr, translator.render
        self.name = self.wanted = ""
        title = label(bold=True, scale=1.1)
        self.add("", title, load=lambda: title.setText(self.name))
        self.note(self._question, quiet=False)
        self.role = Picker(self._on_role)
        self.add(
            render(say("heading.role")),
            self.role,
            load=self._list_roles,
            tip=render(say("heading.role.about")),
            shown=lambda: self.name,
        )
        self.type = self._setting(
            render(say("heading.type")),
            "type",
            [(render(say(f"type.{each}")), each) for each in ("number", "text", "date")],
        )
        marks = [(render(say("inspect.point")), "."), (render(say("inspect.comma")), ",")]
        self.decimal = self._setting(tr("Decimal mark"), "decimal", marks, "number")
        percents = [(translator.exact(0.05), "fraction"), ("5", "whole")]
        self.percent = self._setting(tr("5% is"), "percent", percents, "number")
        self.order = self._setting(
            tr("Dates are"), "date_order", [(tr("day/month/year"), "dmy"), (tr("month/day/year"), "mdy")], "date"
        )
        self.missing = Ticks(lambda values: workspace.set(self._key("missing"), values), tr("(only empty cells)"))
        tip = tr("Codes, such as 8888, that mean that the value is not known.")
        self.add(
            tr("Missing is"), self.missing, partial(self._key, "missing"), self._list_missing, tip, lambda: self.name
        )
        self.line(
            tr("Replace"),
            partial(self._key, "recode"),
            show=lambda recode: "; ".join(f"{old} = {cell_text(new)}" for old, new in recode.items()),
            hint=tr("3 = owner; 4 = tenant"),
            put=self._recode,
            tip=tr("Values to read as other values."),
            shown=lambda: self.name,
        )
        self.derive = button(tr("Derive an age from this date of birth"), self._derive)
        self.add("", self.derive, shown=lambda: self._type() == "date")
        self.as_of = Picker(lambda value: workspace.set(self._key("as_of"), value))
        tip = tr("The day on which the age is counted, such as that of the application.")
        self.add(tr("Age on"), self.as_of, partial(self._key, "as_of"), self._list_days, tip, self._derived)
        self.line(
            tr("Or on this day"),
            partial(self._key, "as_of"),
            hint="2025-06-30",
            get=self._fixed_day,
            shown=self._derived,
        )
        self.add("", button(tr("Remove this column"), self._remove), shown=self._derived)

    def _key(self, setting: str) -> Key:
        return "column", self.name, setting

    def _derived(self) -> bool:
        return bool(self.get(*self._key("birth_date")))

    def _type(self) -> str | None:
        data_profile = self.workspace.data_profile
        return data_profile.summaries[self.name].type if data_profile and self.name in data_profile.summaries else None

    def _question(self) -> str:
        data_profile = self.workspace.data_profile
        question = data_profile.summaries[self.name].question if data_profile and self._type() else None
        return self.translator.render(question) if question else ""

    def _setting(self, title: str, setting: str, choices: Choices, of_type: str | None = None) -> Picker:
        picker = Picker(lambda value: self.workspace.set(self._key(setting), value))

        def load() -> None:
            picker.offer([(self.translator.tr("(as found)"), None), *choices], self.get(*self._key(setting)))

        def shown() -> object:
            return self.name and (of_type in (None, self._type()) or self._question() or self.get(*self._key(setting)))

        self.add(title, picker, partial(self._key, setting), load, shown=shown)
        return picker

    def _list_roles(self) -> None:
        data_profile, render = self.workspace.data_profile, self.translator.render
        given = self.workspace.draft.role(self.name)
        natural = say(f"role.{data_profile.roles[self.name]}") if data_profile else ""
        roles = [(render(say(f"role.{role}")), role) for role in dict.fromkeys([*ROLES, *filter(None, [given])])]
        self.role.offer([(self.translator.tr("{value} (found)", value=natural), None), *roles], given)

    def _on_role(self, role: str | None) -> None:
        workspace = self.workspace
        if workspace.data_profile and role != workspace.draft.role(self.name):
            draft = workspace.draft.with_role(self.name, role)
            if role == "attribute":
                draft = draft.with_attribute(
                    len(draft.attributes), workspace.data_profile.suggest(self.name, self.translator)
                )
            workspace.edit(draft)

    def _list_missing(self) -> None:
        data_profile, ticked = self.workspace.data_profile, self.get(*self._key("missing"), default=[])
        choices = self.value_choices(self.name, ticked)
        codes = data_profile.summaries[self.name].codes if data_profile else ()
        likely = [
            (self.translator.tr("{value}  ({rows:row|rows})", value=code, rows=rows), code) for code, rows in codes
        ]
        self.missing.offer([*likely, *(each for each in choices if each not in likely)], ticked)

    def _recode(self, text: str) -> None:
        pairs = [item.partition("=") for item in split_list(text)]
        if all(sign for _, sign, _ in pairs):
            self.workspace.set(self._key("recode"), {old.strip(): new.strip() for old, _, new in pairs})
        else:
            self.workspace.fail(FairDeskError(say("draft.recode"), f"column.{self.name}.recode"))

    def _fixed_day(self) -> str | None:
        as_of = self.get(*self._key("as_of"))
        return None if as_of in self.column_names() else as_of

    def _list_days(self) -> None:
        born = self.get(*self._key("birth_date"))
        self.as_of.offer(
            [(name, name) for name in self.column_names("date") if name != born], self.get(*self._key("as_of"))
        )

    def _derive(self) -> None:
        """As of another date in the file, such as the application's; or else as of today."""
        as_of = next((name for name in self.column_names("date") if name != self.name), date.today().isoformat())
        settings = {"birth_date": self.name, "as_of": as_of}
        name = self.translator.tr("age")
        self.wanted = (
            name if name not in self.column_names() else self.translator.tr("age from {column}", column=self.name)
        )
        self.workspace.set(("column", self.wanted), settings)

    def _remove(self) -> None:
        self.workspace.edit(self.workspace.draft.with_role(self.name, None).set(("column", self.name), None))
