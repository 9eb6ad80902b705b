"""What an analysis gives the run, the project file, the tables, the window and the report."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar, Generic, Literal, TypeVar

from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.display.document import Block
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.phrases import Headline, joined, policy_title
from fairdesk.engine.display.plot import Plot
from fairdesk.engine.display.sheet import ResultTable
from fairdesk.engine.display.view import View
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.examination.sample import Target
from fairdesk.engine.i18n import Message, Translator, say
from fairdesk.engine.results import Groups, Results
from fairdesk.engine.storage.schema import Schema

Found = TypeVar("Found")
MOST_LINES = 10


def whose(results: Results, policy: str, focus: Focus) -> Message | None:
    """Says so where the figures on show are another policy's than the one that is selected."""
    if policy == focus.policy:
        return None
    shown, selected = (policy_title(results.candidates[name].policy) for name in (policy, focus.policy))
    return say("headline.other_policy", policy=shown, selected=selected)


def figure_kind(name: str, focus: Focus) -> str:
    """An exported plot's name, which ends with its stage if the analysis shows one at a time."""
    return f"{name}_{focus.target}" if focus.target else name


class Analysis(ABC, Generic[Found]):
    """`compute` alone sees rows. Its result is kept in Results and in projects, so it must hold none."""

    name: ClassVar[str]
    stored: ClassVar[Schema]
    empty: Found
    """Its result in a run that did not reach it, or in an older project."""
    page: ClassVar[Literal["disparities", "examination", "causes"]] = "causes"
    section: ClassVar[str] = "causes"
    """The report's section, whose title is the message `report.SECTION`."""
    on_pooled_rows: ClassVar[bool] = False
    """Whether it is right on the aggregated rows of a file that was read in chunks."""
    in_summary: ClassVar[bool] = True
    """Whether the summary lists its findings among the causes."""
    by_attribute: ClassVar[bool] = True
    """Whether it shows the attribute in focus, or else all of them at once."""
    by_segment: ClassVar[bool] = False
    """Whether it shows the segment in focus, which the window then lets the user pick."""

    @abstractmethod
    def compute(self, rows: StudyRows) -> Found: ...

    @abstractmethod
    def tables(self, results: Results) -> Iterable[ResultTable]: ...

    @abstractmethod
    def title(self, translator: Translator) -> str: ...

    @abstractmethod
    def findings(self, results: Results, focus: Focus) -> Iterable[Headline]: ...

    @abstractmethod
    def why_none(self, results: Results, focus: Focus, translator: Translator) -> str:
        """The sentence in place of a finding."""

    @abstractmethod
    def view(self, results: Results, focus: Focus) -> View: ...

    def of(self, results: Results) -> Found:
        found: Found = results.analyses.get(self.name, self.empty)
        return found

    def leads(self, results: Results) -> Iterable[Headline]:
        """Its findings that stand with the gaps, in the summary and on the report's first page."""
        return ()

    def plot(self, results: Results, focus: Focus, translator: Translator) -> Plot | None:
        return None

    def figure_name(self, groups: Groups) -> str | None:
        """The name under which its plot by that attribute is exported, if it is."""
        return self.name

    def has_tab(self, results: Results) -> bool:
        return self.name in results.analyses or self.name in results.skipped

    def group_choices(self, results: Results, focus: Focus) -> tuple[list[str], str] | None:
        """If it shows one group at a time: those on offer, and the one that is shown."""
        return None

    def targets(self, results: Results) -> tuple[Target, ...]:
        """If it shows one stage at a time: those on offer. The window gets a picker, and each an exported plot."""
        return ()

    def target(self, results: Results, focus: Focus) -> Target | None:
        """The stage that is shown: the one in focus if it is on offer, or else the first."""
        offered = self.targets(results)
        return focus.target if focus.target in offered else next(iter(offered), None)

    def each_target(self, results: Results, focus: Focus) -> list[Focus]:
        return [replace(focus, target=target) for target in self.targets(results)] or [focus]

    def remark(self, results: Results, focus: Focus) -> Message | None:
        """A note for under its table."""
        return None

    def introduction(self, results: Results) -> Message | None:
        """Its part of the first paragraph of its section."""
        return None

    def terms(self, results: Results) -> list[str]:
        """The headings that its section explains."""
        return []

    def blocks(self, writer: Writer, results: Results, focus: Focus) -> list[Block]:
        """Its part of the report, for one attribute."""
        blocks: list[Block] = []
        for each in self.each_target(results, focus):
            blocks += writer.figure(figure_kind(self.name, each), focus.attribute)
            blocks += writer.table(self.view(results, each), self.title(writer.translator))
        return blocks

    def first_lines(
        self, writer: Writer, view: View, label: Message, note: Message | None = None, lines: int = 0
    ) -> list[Block]:
        """The top of a long table, and where to find the rest. It has so many `lines`, if the view holds fewer."""
        more = say("report.first_lines", shown=MOST_LINES, lines=lines or len(view.lines), sheet=self.name)
        notes = joined([note, more if len(view.lines) > MOST_LINES else None])
        table = writer.table(View(view.headings, view.lines[:MOST_LINES]), label)
        return [*table, writer.text(notes, "small")] if notes else table
