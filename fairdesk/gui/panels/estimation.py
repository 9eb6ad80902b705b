"""The rows for an attribute that is estimated."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from fairdesk.engine.audit.hmda_study import shares_in_register
from fairdesk.engine.base import Translator
from fairdesk.engine.portfolio.personal import columns_of_names
from fairdesk.engine.study.estimation import RACES, census_group
from fairdesk.engine.study.name_columns import suggested_probabilities, suggested_sources
from fairdesk.gui import dialogs
from fairdesk.gui.form import Form, read_number, show_number, split_list
from fairdesk.gui.widgets.basic import button, by_name, hbox
from fairdesk.gui.widgets.multi_select import MultiSelect
from fairdesk.gui.worker import Job
from fairdesk.session.draft import Key, is_estimated

Settings = dict[str, Any]


def estimate_choices(form: Form) -> dict[str, Settings]:
    """The attributes on offer, by their titles. Each has a free name, and the columns whose headings fit."""
    tr, columns = form.translator.tr, form.column_names()
    data_profile = form.state.data_profile
    sources = suggested_sources(columns, columns_of_names(data_profile.table) if data_profile else ())
    first_name = {"first_name": sources["first_name"]} if "first_name" in sources else {}

    def named(name: str) -> Settings:
        return {"name": tr("{name}, estimated", name=name) if name in form.state.draft.labels else name}

    choices = {
        tr("Race, from names and places"): named("race") | {"estimate": "race", **sources, "reference": RACES[0]},
        tr("Sex, from first names"): named("sex") | {"estimate": "sex", **first_name, "reference": "men"},
        tr("From probabilities in the file"): named("race") | {"probabilities": suggested_probabilities(columns)},
    }
    lawful = data_profile and data_profile.profile.may_estimate_race
    return {title: each for title, each in choices.items() if lawful or each.get("estimate") == "sex"}


def about_estimate(attribute: Settings, translator: Translator) -> str:
    tr = translator.tr
    about = {
        "race": tr("Race is estimated from names and places, with US Census tables. Nothing leaves this computer."),
        "sex": tr("Sex is estimated from first names, with US Census tables. Nothing leaves this computer."),
        None: tr("Each group has a column of probabilities. What they leave of 1 is unknown."),
    }
    return about.get(attribute.get("estimate"), "") if is_estimated(attribute) else ""


def add_estimate_rows(
    form: Form, attribute: Callable[[], Settings], key: Callable[[str], Callable[[], Key]], change: Callable[..., None]
) -> None:
    """Add the rows. `attribute` gives the selected one's settings, `key` a setting's key, and `change` sets some."""
    tr = form.translator.tr

    def from_names(*kinds: str) -> Callable[[], bool]:
        return lambda: attribute().get("estimate") in kinds

    def column(title: str, setting: str, visible: Callable[[], bool], tip: str, **cleared: None) -> None:
        def put(name: str | None) -> None:
            if name != attribute().get(setting):
                change(**{setting: name}, **cleared)

        form.choice(
            title,
            key(setting),
            lambda: [(tr("(none)"), None), *by_name(form.column_names())],
            put=put,
            tip=tip,
            visible=visible,
        )

    form.note(lambda: about_estimate(attribute(), form.translator))
    race = from_names("race")
    column(tr("Surname"), "surname", race, tr("A column of full names will do."))
    column(tr("First name"), "first_name", from_names("race", "sex"), tr("A column of full names will do."))
    tip = tr("Each row uses the finest place that is found.")
    for title, level in ((tr("Block group"), "block_group"), (tr("Tract"), "tract"), (tr("ZIP code"), "zip")):
        column(title, level, race, tip)
    _add_probabilities(form, attribute, key("probabilities"), change)
    tip = tr("Where an applicant declared a group, it wins over the estimate.")
    column(tr("Declared in"), "column", lambda: is_estimated(attribute()), tip, groups=None, unknown=None)

    _add_shares(form, key("shares"), change, race)

    def browse() -> None:
        if path := dialogs.ask_to_open(form, form.translator, tr("Open your table of people by place and race")):
            change(places=str(path))

    form.note(lambda: Path(attribute().get("places", "")).name, tone="")
    own = button(tr("Own table of places…"), browse, tr("Your count of people by place and race, for the Census's."))
    remove = button(tr("Remove"), partial(change, places=None))
    form.add(
        "", hbox(own, remove, None), key("places"), lambda: remove.setVisible("places" in attribute()), visible=race
    )


def _add_shares(form: Form, key: Callable[[], Key], change: Callable[..., None], visible: Callable[[], bool]) -> None:
    """Add the rows for the lender's own mix of races: typed in percent, or read from its HMDA register."""
    translator, tr = form.translator, form.translator.tr

    def read(text: str) -> dict[str, float | str | None]:
        items = (re.fullmatch(r"(.*?)[\s:=]*([\d.,]*\s*%?)", item) for item in split_list(text))
        return {each[1]: read_number(each[2], translator, 100) for each in items if each}

    def show(shares: dict[str, float]) -> str:
        return "; ".join(f"{group} {show_number(share, translator, 100)}" for group, share in shares.items())

    def from_register() -> None:
        if path := dialogs.ask_to_open(form, translator, tr("Open your HMDA register")):
            failed = partial(dialogs.show_error, form, translator)
            job = Job(lambda progress, _: shares_in_register(path, progress), lambda x: change(shares=x), failed)
            form.state.job_wanted.emit(job)

    tip = tr("Each race's share of your applicants, in percent. Knowing it makes the intervals far narrower.")
    hint = "White 62; Black 21; Hispanic 11"
    form.line(tr("Your mix (%)"), key, read, show, hint, put=lambda x: change(shares=x), tip=tip, visible=visible)
    form.add("", hbox(button(tr("Read it from your HMDA register…"), from_register), None), visible=visible)


def _add_probabilities(
    form: Form, attribute: Callable[[], Settings], key: Callable[[], Key], change: Callable[..., None]
) -> None:
    """Add the row of probability columns. A ticked one keeps its group's name, or takes the one in its heading."""
    box = MultiSelect(lambda columns: put(columns), form.translator.tr("(tick the columns)"))

    def put(columns: list[str]) -> None:
        named = {name: group for group, name in attribute()["probabilities"].items()}
        groups: dict[str, str] = {}
        for name in columns:
            group = named.get(name) or census_group(name) or name
            groups[name if group in groups else group] = name
        reference = attribute().get("reference")
        change(probabilities=groups, reference=reference if reference in groups else None)

    def load() -> None:
        box.set_choices(by_name(form.column_names("number")), list(attribute()["probabilities"].values()))

    form.add(form.translator.tr("Probabilities"), box, key, load, visible=lambda: "probabilities" in attribute())
