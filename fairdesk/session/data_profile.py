"""The data file as the window knows it, and whether it or the settings have changed since the results."""

import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any, Literal

import numpy as np
import pandas as pd

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import FairDeskError, Progress, Translator, say
from fairdesk.engine.base.files import file_versions
from fairdesk.engine.portfolio.estimated_groups import estimated_rule
from fairdesk.engine.portfolio.groups import rule_for
from fairdesk.engine.portfolio.personal import estimate_on_offer
from fairdesk.engine.portfolio.roles import inferred_role
from fairdesk.engine.portfolio.young_loans import audit_alone
from fairdesk.engine.reading.describe import ColumnSummary, describe_column
from fairdesk.engine.reading.loading import load_table
from fairdesk.engine.reading.table import Codes, Column, Floats, Table
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import REST, UNKNOWN, cell_key, cell_text, parse_band, reading_order
from fairdesk.engine.study.checks import check_groups
from fairdesk.engine.study.columns import Role
from fairdesk.engine.study.estimation import census_group
from fairdesk.engine.study.file import files_read
from fairdesk.engine.study.name_columns import heading_kind, names_race
from fairdesk.engine.study.parsing import parse_section
from fairdesk.engine.study.profile import load_profile
from fairdesk.engine.study.schema import CROSS, PRESENTATION, Attribute
from fairdesk.session.draft import Draft, is_estimated

MOST_LISTED = 200
MOST_CODES = 30
MOST_DISTINCT = 5000
BARS = 60
MOSTLY_DECLARED = 0.8
SMALLEST_BAND = 0.03
MEN = ("male", "man", "men", "m", "homme", "hommes", "h", "masculin")


@dataclass(frozen=True)
class GroupPreview:
    """The row count of each group, and the commonest values as (value, row count, group)."""

    sizes: dict[str, int]
    values: list[tuple[str, int, str]]


class DataProfile:
    """A data file, with a summary of each column.

    Built in the background. Its methods are quick: they read a column's distinct values, not its rows.
    """

    def __init__(self, reading: Study, progress: Progress, table: Table | None = None) -> None:
        """`table` is what those settings give, if it is at hand."""
        self.reading, self.versions, self.profile = reading, _file_versions(reading), load_profile(reading.profile)
        self.table = table or load_table(reading.data, reading.column, reading.demographics, progress, isolated=True)
        self.summaries: dict[str, ColumnSummary] = {}
        self.roles: dict[str, Role] = {}
        self._distinct: dict[str, tuple[Column, Codes]] = {}
        for name, column in self.table.columns.items():
            progress.check()
            self.summaries[name], self.roles[name] = describe_column(column), inferred_role(column, self.profile)
            if self.summaries[name].distinct <= MOST_DISTINCT:
                self._value_counts(name)

    def size(self, translator: Translator) -> str:
        read = len(self.summaries) - sum(each.is_derived for each in self.reading.column.values())
        shape: dict[str, Any] = {"file": self.table.file, "rows": self.table.rows, "columns": read}
        return translator.tr("{file} has {rows:row|rows} and {columns:column|columns}.", **shape)

    def names(self, *types: str) -> list[str]:
        return [name for name, each in self.summaries.items() if not types or each.type in types]

    def values(self, name: str) -> list[tuple[str, int]]:
        """The commonest values with their rows, in the column's order."""
        if (found := self.table.find(name)) is None:
            return []
        if (summary := self.summaries[found.name]).distinct > MOST_DISTINCT:
            return [*summary.values, *summary.words, *summary.codes]
        column, counts = self._value_counts(name)
        listed = _commonest(column, counts)
        return list(zip(map(str, column.take(listed).cells), counts[listed].tolist(), strict=True))

    def grouped(self, settings: dict[str, Any], setting: str) -> GroupPreview:
        """Raises FairDeskError if the groups are invalid."""
        attribute = parse_section(Attribute, settings)
        check_groups(attribute.groups, f"{setting}.groups")
        name = self.table.column(attribute.column or "", f"{setting}.column").name
        if self.roles[name] == "id_like" and not attribute.groups:
            raise FairDeskError(say("groups.id", column=name), f"{setting}.column")
        column, counts = self._value_counts(name)
        distinct = Table(self.table.file, len(counts), {column.name: column})
        rule = (estimated_rule if attribute.estimation else rule_for)(attribute, distinct, setting)
        names = (*rule.names, UNKNOWN)
        codes = rule.assign(distinct, f"{setting}.groups") % len(names)
        sizes = dict(zip(names, np.bincount(codes, counts, len(names)).astype(int).tolist(), strict=True))
        listed = _commonest(column, counts)
        shown = map(str, column.take(listed).cells)
        values = list(zip(shown, counts[listed].tolist(), (names[code] for code in codes[listed]), strict=True))
        return GroupPreview({name: size for name, size in sizes.items() if size or name != UNKNOWN}, values)

    def group_names(self, draft: Draft, label: str) -> list[str]:
        """The groups of one of the draft's attributes. Raises FairDeskError as `grouped` does."""
        attribute = dict(zip(draft.labels, draft.attributes, strict=True)).get(label, {})
        if is_estimated(attribute):
            return list(parse_section(Attribute, attribute).estimated_groups)
        if "column" in attribute:
            return list(self.grouped(attribute, "attribute").sizes)
        sides = [self.group_names(draft, side) for side in attribute.get("cross", ()) if side != label]
        return [CROSS.join(names) for names in product(*sides) if names and UNKNOWN not in names]

    def histogram(self, name: str) -> tuple[Floats, Floats]:
        """The edges and heights of the bars, without the far tails, where codes such as 8888 lie."""
        numbers, counts = self._numbers(name)
        low, high = self._quantiles(name, 0.002, 0.995)
        if self.is_whole(name):
            step = math.ceil((high - low + 1) / BARS)
            edges = np.arange(low, high + step + 1, step, dtype=float)
        else:
            edges = np.linspace(low, max(high, low + 1e-9), BARS + 1)
        return edges, np.histogram(numbers, edges, weights=counts)[0].astype(float)

    def is_whole(self, name: str) -> bool:
        return not (self._numbers(name)[0] % 1).any()

    def can_be_banded(self, name: str) -> bool:
        column = self.table.find(name)
        return column is not None and column.type == "number" and len(self._numbers(column.name)[0]) > 1

    def suggest(self, name: str, translator: Translator) -> dict[str, Any]:
        """An attribute to start from: bands for a quantity, and a group for each value otherwise."""
        summary = self.summaries[name]
        attribute: dict[str, Any] = {"column": name}
        if summary.codes:
            attribute["unknown"] = [code for code, _ in summary.codes]
        by_age = self.profile.characteristic(name) == "age" and (summary.median or 0) >= 18
        if not self.can_be_banded(name) or (summary.distinct <= MOST_CODES and not by_age):
            return attribute | self._usual_reference(name)
        return attribute | {"groups": self.bands(name, self.first_edges(name), translator)}

    def _usual_reference(self, name: str) -> dict[str, str]:
        """White applicants or men, where a value says so and they are many enough. Else the largest serves."""
        kind, fewest = self.profile.characteristic(name), SMALLEST_BAND * self.table.rows
        for value, rows in self.summaries[name].values:
            is_usual = census_group(value) == "White" if kind == "race" else kind == "sex" and cell_key(value) in MEN
            if rows >= fewest and is_usual:
                return {"reference": value}
        return {}

    def protected_attributes(self, translator: Translator) -> list[dict[str, Any]]:
        """An attribute for the first column of each characteristic that the profile names, where one can be made.

        Where race can be estimated and is not in the file, or only for some applicants, that comes first.
        """
        partial = next(filter(self._is_partly_declared, self.roles), None)
        offer = estimate_on_offer(self.table, self.profile, partial)
        if offer and partial:
            offer["column"] = partial
        found: dict[str | None, dict[str, Any]] = {"": offer} if offer else {}
        for name, role in self.roles.items():
            forbidden = not self.profile.may_estimate_race and self.profile.characteristic(name) == "origin"
            if (heading_kind(name) and (offer or forbidden)) or (offer and name == partial):
                continue
            if role == "protected" and (self.can_be_banded(name) or self.summaries[name].distinct <= MOST_CODES):
                found.setdefault(self.profile.characteristic(name), self.suggest(name, translator))
        return list(found.values())

    def _is_partly_declared(self, name: str) -> bool:
        """Whether it is a column of race that many applicants left unanswered, and whose answers name the groups."""
        named = sum(rows for value, rows in self.summaries[name].values if census_group(value))
        return names_race(name) and 0 < named < MOSTLY_DECLARED * self.table.rows

    def first_edges(self, name: str) -> list[float]:
        """Terciles. For age, the profile's young and elder ages take their places if enough applicants are beyond."""
        lowest, bottom, *edges, top = self._quantiles(name, 0.0, SMALLEST_BAND, 1 / 3, 2 / 3, 1 - SMALLEST_BAND)
        if self.profile.characteristic(name) == "age":
            young, elder = self.profile.young_age, self.profile.elder_age
            edges[0] = young if young and bottom < young < edges[1] else edges[0]
            edges[1] = elder if elder and edges[0] < elder <= top else edges[1]
        return sorted({edge for edge in edges if edge > lowest}) or [float(self._numbers(name)[0][1])]

    def edges(self, name: str, groups: dict[str, Any]) -> list[float]:
        """Where each band but the lowest begins."""
        lows = []
        for rule in groups.values():
            with suppress(FairDeskError):
                lows += [parse_band(rule).low] if isinstance(rule, str) and rule.strip() != REST else []
        finite = filter(math.isfinite, sorted(lows)[1:])
        return [float(math.ceil(low)) if self.is_whole(name) else round(low, 9) for low in finite]

    def banded(self, attribute: dict[str, Any], edges: list[float], translator: Translator) -> dict[str, Any]:
        """The attribute cut at other edges. The reference keeps its place if there are as many bands as before."""
        before, groups = attribute.get("groups", {}), self.bands(attribute["column"], edges, translator)
        names = dict(zip(before, groups, strict=True)) if len(before) == len(groups) else {}
        kept = {key: value for key, value in attribute.items() if key != "reference"} | {"groups": groups}
        return kept | ({"reference": names[old]} if (old := attribute.get("reference")) in names else {})

    def bands(self, name: str, edges: list[float], translator: Translator) -> dict[str, str]:
        """Bands that leave no number out: each begins at its edge, and ends just before the next."""
        whole = self.is_whole(name)
        edges = sorted({float(math.ceil(edge)) if whole else edge for edge in edges})
        bands = {translator.render(say("band.under", edge=edges[0])): f"<{cell_text(edges[0])}"}
        for low, high in pairwise(edges):
            label = say("band.through", low=low, high=high - 1) if whole else say("band.up_to", low=low, high=high)
            bands[translator.render(label)] = f">={cell_text(low)} <{cell_text(high)}"
        return bands | {translator.render(say("band.over", edge=edges[-1])): f">={cell_text(edges[-1])}"}

    def _value_counts(self, name: str) -> tuple[Column, Codes]:
        """A column of the distinct cells, empty ones included, and how many rows hold each."""
        column = self.table.column(name)
        if column.name not in self._distinct:
            parts: list[tuple[Floats, Codes, Codes]] = []
            text = column.text if column.text is not None else pd.Categorical([], pd.Index([], dtype=str))
            if column.numbers is not None:
                numbers, counts = np.unique(column.numbers[~np.isnan(column.numbers)], return_counts=True)
                parts.append((numbers, np.full(len(numbers), -1), counts))
            counts = np.bincount(text.codes[text.codes >= 0], minlength=len(text.categories))
            used = np.flatnonzero(counts)
            if len(used) <= MOST_LISTED:
                used = np.array(sorted(used.tolist(), key=lambda code: reading_order(text.categories[code])), np.intp)
            parts.append((np.full(len(used), np.nan), used, counts[used]))
            parts.append((np.array([np.nan]), np.array([-1]), np.array([self.summaries[column.name].missing])))
            numbers, codes, counts = (np.concatenate(each) for each in zip(*parts, strict=True))
            cells = pd.Categorical.from_codes(codes, dtype=text.dtype)
            distinct = Column(column.name, column.type, None if column.numbers is None else numbers, cells)
            self._distinct[column.name] = distinct, counts
        return self._distinct[column.name]

    def _numbers(self, name: str) -> tuple[Floats, Codes]:
        column, counts = self._value_counts(name)
        assert column.numbers is not None
        finite = np.isfinite(column.numbers)
        return column.numbers[finite], counts[finite]

    def _quantiles(self, name: str, *shares: float) -> list[float]:
        numbers, counts = self._numbers(name)
        ordinary = ~np.isin(numbers, [float(code) for code, _ in self.summaries[self.table.column(name).name].codes])
        numbers, below = numbers[ordinary], np.cumsum(counts[ordinary])
        return [float(each) for each in numbers[np.searchsorted(below, np.array(shares) * below[-1])]]


def _commonest(column: Column, counts: Codes) -> Codes:
    filled = np.flatnonzero(~column.is_empty())
    return np.sort(filled[np.argsort(-counts[filled], kind="stable")[:MOST_LISTED]])


def profile_data(draft: Draft, cached: DataProfile | None, progress: Progress) -> DataProfile:
    """`cached`, unless the settings or the files have changed."""
    reading = draft.reading()
    if cached and (cached.reading, cached.versions) == (reading, _file_versions(reading)):
        return cached
    return DataProfile(reading, progress)


def _file_versions(reading: Study) -> object:
    paths = [source.file for source in (reading.data, reading.demographics) if source]
    return file_versions([*paths, *files_read({"profile": reading.profile})])


Staleness = Literal["settings", "data"]


def staleness(results: Results, draft: Draft, data_profile: DataProfile | None) -> Staleness | None:
    """A file that has only moved changes nothing, and neither does the title, the language or a reason's wording."""
    try:
        study = draft.as_written()
    except FairDeskError:
        return "settings"
    if any(each.kind == "audit_alone" for each in results.warnings):
        study = audit_alone(study)
    if _comparable(study.labelled({})) != _comparable(results.study.labelled({})):
        return "settings"
    if data_profile and data_profile.reading.data.file == study.data.file:
        table, origin = data_profile.table, results.provenance
        same = (table.sha256, table.demographics_sha256) == (origin.sha256, origin.demographics_sha256)
        return None if same else "data"
    return None if study.data.file == results.study.data.file else "data"


def _comparable(study: Study) -> dict[str, Any]:
    return study.model_dump(exclude={**dict.fromkeys(PRESENTATION, True), "data": {"file"}, "demographics": {"file"}})
