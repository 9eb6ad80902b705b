"""What an analysis gives the run, the project file, the findings, the tables, the window and the report."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, Generic, Literal, NamedTuple, TypeVar, cast

from fairdesk.engine.audit.findings import Finding
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.rows import EXAMINATION_SETTINGS, StudyRows
from fairdesk.engine.base import Message, Translator, Value, say
from fairdesk.engine.base.storage import Schema
from fairdesk.engine.exhibits.exhibit import Exhibit, Focus
from fairdesk.engine.exhibits.gap_units import GapUnit
from fairdesk.engine.exhibits.phrases import policy_title
from fairdesk.engine.exhibits.sheet import ResultTable, Sheet
from fairdesk.engine.stats.intervals import Estimate

Found = TypeVar("Found")


class RowTables(NamedTuple):
    """Tables of single applicants, by the name of their file: one sheet for a `.csv`, and any number for an `.xlsx`."""

    files: dict[str, list[Sheet]]
    headline: Message


class Analysis(ABC, Generic[Found]):
    """One question about a run, with its answer's tables, exhibits and findings. Its title is the message `tab.NAME`.

    `compute` sees the rows. Its result is kept in Results and in projects, so it must hold none.
    """

    name: ClassVar[str]
    stored: ClassVar[Schema]
    empty: Found
    """Its result in a run that did not reach it, or in an older project."""
    depends_on: ClassVar[tuple[str, ...]] = (*EXAMINATION_SETTINGS, "money", "repair")
    """The parts of the study that it reads, beside the `ROW_SETTINGS`. It is computed again only if one changes."""
    page: ClassVar[Literal["disparities", "examination", "redlining", "causes"]] = "causes"
    section: ClassVar[str] = "causes"
    """The report's section, whose title is the message `report.SECTION`."""
    on_pooled_rows: ClassVar[bool] = False
    """Whether it is right on the aggregated rows of a file that was read in chunks."""
    in_summary: ClassVar[bool] = False
    """Whether the summary lists its sentences among the causes."""
    by_attribute: ClassVar[bool] = True
    """Whether it shows the attribute in focus, or else all of them at once."""
    by_segment: ClassVar[bool] = False
    """Whether it shows the segment in focus, which the window then lets the user pick."""
    hidden_if_empty: ClassVar[bool] = False
    """Whether the window has no tab for it when it found nothing, or was skipped."""
    figure: ClassVar[str | None] = None
    """The name of its exported plots, if that is not its own."""
    export: ClassVar[str | None] = None
    """The format of `--export` that asks for its `row_tables`. The window's button is the message `export.FORMAT`."""

    @abstractmethod
    def compute(self, rows: StudyRows) -> Found: ...

    @abstractmethod
    def tables(self, results: Results) -> Iterable[ResultTable]: ...

    @abstractmethod
    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterable[Exhibit]:
        """One exhibit, or one for each stage. The window opens on the first."""

    def findings(self, results: Results, policy: str) -> Iterable[Finding]:
        """What it adds to that policy's list. A `kind` of its own gets a column of the grid, titled `grid.KIND`."""
        return ()

    def notes(self, results: Results) -> Iterable[Message]:
        """What the summary says after the findings, such as that it looked and found none."""
        return ()

    def limits(self, results: Results) -> Iterable[Message]:
        """What it could not test, which the brief says among its first limitations."""
        return ()

    def row_tables(self, results: Results, rows: StudyRows | None, translator: Translator) -> RowTables:
        """Its tables of single applicants, which are written only on request. Only one with an `export` is asked."""
        raise NotImplementedError

    def applies(self, results: Results) -> bool:
        """Whether the window has a tab for it."""
        reached = self.name in results.analyses or self.name in results.skipped
        return bool(self.of(results)) if self.hidden_if_empty else reached

    @classmethod
    def of(cls, results: Results) -> Found:
        return cast(Found, results.analyses.get(cls.name, cls.empty))

    @property
    def title(self) -> Message:
        return say(f"tab.{self.name}")

    def figure_name(self, exhibit: Exhibit) -> str:
        return "_".join(filter(None, (self.figure or self.name, exhibit.stage)))


def exhibit_in_focus(exhibits: Iterable[Exhibit], focus: Focus) -> Exhibit | None:
    """The exhibit of the stage in focus if there is one, or else the first."""
    return min(exhibits, key=lambda each: each.stage != focus.stage, default=None)


def whose(results: Results, policy: str, focus: Focus) -> Message | None:
    """A sentence for where the figures on show are another policy's than the one that is selected."""
    if policy == focus.policy:
        return None
    shown, selected = (policy_title(results.candidates[name].policy) for name in (policy, focus.policy))
    return say("headline.other_policy", policy=shown, selected=selected)


def gap_values(results: Results, stage: str, attribute: str, group: str, gap: Estimate) -> dict[str, Value]:
    """What a sentence on a gap names: the group and its reference, and the gap with its interval."""
    unit = GapUnit.of(results.stages[stage])
    figures = {"gap": unit.words(gap.value), "low": unit.bare(gap.low), "high": unit.bare(gap.high)}
    return {"attribute": attribute, "group": group, "reference": results.attributes[attribute].reference, **figures}
