"""The form for one column's role, type and parsing."""

from collections.abc import Callable
from typing import Any

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.reading.describe import ColumnSummary
from fairdesk.engine.study.cells import cell_text
from fairdesk.gui.form import Form, split_list, value_label
from fairdesk.gui.widgets.basic import Choices, button, by_name, label
from fairdesk.session.draft import ROLE_KEYS, ROLE_LISTS, Key
from fairdesk.session.first_answers import age_column

ROLES = ("attribute", *ROLE_KEYS, *ROLE_LISTS)


class ColumnForm(Form):
    """The form of the column `name`. `pending` is a column to show as soon as the table has it."""

    def build(self) -> None:
        tr = self.translator.tr
        self.name = self.pending = ""
        title = label(bold=True, scale=1.1)
        self.add("", title, load=lambda: title.setText(self.name))
        self.note(self._question, tone="")
        self.line(
            tr("Label"), self._key("label"), hint=lambda: self.translator.label(self.name), visible=lambda: self.name
        )
        self.choice(
            self.term("heading.role"),
            (),
            self._roles,
            get=lambda: self.state.draft.role(self.name),
            put=self._on_role,
            tip=self.term("heading.role.about"),
            visible=lambda: self.name,
        )
        types = [(self.term(f"type.{each}"), each) for each in ("number", "text", "date")]
        self._setting(self.term("heading.type"), "type", types)
        marks = [(self.term("inspect.point"), "."), (self.term("inspect.comma"), ",")]
        self._setting(tr("Decimal mark"), "decimal", marks, "number")
        percents = [(self.translator.exact(0.05), "fraction"), ("5", "whole")]
        self._setting(tr("5% is"), "percent", percents, "number")
        orders = [(tr("day/month/year"), "dmy"), (tr("month/day/year"), "mdy")]
        self._setting(tr("Dates are"), "date_order", orders, "date")
        missing, hint = self._key("missing"), tr("(only empty cells)")
        tip = tr("Codes, such as 8888, that mean that the value is not known.")
        self.multi_select(tr("Missing is"), missing, self._missing_choices, hint, tip=tip, visible=lambda: self.name)
        self.line(
            tr("Replace"),
            self._key("recode"),
            show=lambda recode: "; ".join(f"{old} = {cell_text(new)}" for old, new in recode.items()),
            hint=tr("3 = owner; 4 = tenant"),
            put=self._recode,
            tip=tr("Values to read as other values."),
            visible=lambda: self.name,
        )
        tip = tr("Your own cut-offs, parted by semicolons. The regressions then take this control by band.")
        self.numbers(tr("Bands"), self._key("bands"), hint="640; 700", tip=tip, visible=self._has_bands)
        self.derive = button(tr("Derive an age from this date of birth"), self._derive)
        self.add("", self.derive, visible=lambda: self._type() == "date")
        as_of = self._key("as_of")
        tip = tr("The day on which the age is counted, such as that of the application.")
        self.choice(tr("Age on"), as_of, self._other_dates, tip=tip, visible=self._derived)
        self.line(tr("Or on this day"), as_of, hint="2025-06-30", get=self._fixed_date, visible=self._derived)
        tip = tr("Adds a column: this one less that one, such as a markup, or the days between two dates.")
        none = (tr("(a column to subtract)"), None)
        self.choice(
            tr("Less"),
            (),
            lambda: [none, *self._alike()],
            get=lambda: None,
            put=self._subtract,
            tip=tip,
            visible=self._alike,
        )
        remove = button(tr("Remove this column"), self._remove)
        self.add("", remove, visible=lambda: self._derived() or self._get("difference"))

    def turn_to(self, setting: str) -> None:
        self.name = next((name for name in self.column_names() if setting.startswith(f"column.{name}.")), self.name)

    def load(self) -> None:
        names = self.column_names()
        if self.pending in names:
            self.name, self.pending = self.pending, ""
        self.name = self.name if self.name in names else next(iter(names), "")
        super().load()

    def _key(self, setting: str) -> Callable[[], Key]:
        return lambda: ("column", self.name, setting)

    def _get(self, setting: str) -> Any:
        return self.get("column", self.name, setting)

    @property
    def _summary(self) -> ColumnSummary | None:
        return self.state.data_profile.summaries.get(self.name) if self.state.data_profile else None

    def _has_bands(self) -> bool:
        controls = (*self.get("existing", "controls", default=()), *self.get("existing", "price_controls", default=()))
        return bool(self._get("bands") or (self.name in controls and self._type() == "number"))

    def _derived(self) -> bool:
        return bool(self._get("birth_date"))

    def _type(self) -> str | None:
        return self._summary.type if self._summary else None

    def _question(self) -> str:
        return self.translator.render(self._summary.question) if self._summary and self._summary.question else ""

    def _setting(self, title: str, setting: str, choices: Choices, of_type: str | None = None) -> None:
        def visible() -> object:
            return self.name and (of_type in (None, self._type()) or self._question() or self._get(setting))

        choices = [(self.translator.tr("(as found)"), None), *choices]
        self.choice(title, self._key(setting), choices, visible=visible)

    def _roles(self) -> Choices:
        data_profile, given = self.state.data_profile, self.state.draft.role(self.name)
        detected = say(f"role.{data_profile.roles[self.name]}") if data_profile else ""
        roles = [(self.term(f"role.{role}"), role) for role in dict.fromkeys([*ROLES, given]) if role]
        return [(self.translator.tr("{value} (found)", value=detected), None), *roles]

    def _on_role(self, role: str | None) -> None:
        state = self.state
        if state.data_profile and role != state.draft.role(self.name):
            draft = state.draft.with_role(self.name, role)
            if role == "attribute":
                attribute = state.data_profile.suggest(self.name, self.translator)
                draft = draft.with_attribute(len(draft.attributes), attribute)
            state.edit(draft)

    def _missing_choices(self) -> Choices:
        codes = self._summary.codes if self._summary else ()
        likely = [(value_label(self.translator, code, rows), code) for code, rows in codes]
        return [*likely, *(each for each in self.value_choices(self.name, self._key("missing")) if each not in likely)]

    def _recode(self, text: str) -> None:
        pairs = [item.partition("=") for item in split_list(text)]
        if all(sign for _, sign, _ in pairs):
            self.put(self._key("recode"), {old.strip(): new.strip() for old, _, new in pairs})
        else:
            self.state.fail(FairDeskError(say("draft.recode"), f"column.{self.name}.recode"))

    def _fixed_date(self) -> str | None:
        as_of = self._get("as_of")
        return None if as_of in self.column_names() else as_of

    def _other_dates(self) -> Choices:
        return by_name(name for name in self.column_names("date") if name != self._get("birth_date"))

    def _derive(self) -> None:
        if data_profile := self.state.data_profile:
            key, settings = age_column(data_profile, self.name, self.translator)
            self.pending = key[1]
            self.state.set(key, settings)

    def _alike(self) -> Choices:
        others = self.column_names(kind) if (kind := self._type()) in ("number", "date") else []
        return by_name(name for name in others if name != self.name)

    def _subtract(self, other: str | None) -> None:
        if other:
            self.pending = f"{self.name} − {other}"
            self.state.set(("column", self.pending), {"difference": [self.name, other]})

    def _remove(self) -> None:
        self.state.edit(self.state.draft.with_role(self.name, None).set(("column", self.name), None))
