"""A table as people read it, in the window and in the report."""

from dataclasses import dataclass, field, replace

from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.stats.counts import Share
from fairdesk.engine.stats.intervals import Estimate, rate_estimate
from fairdesk.engine.stats.judgements import Judgement


@dataclass(frozen=True)
class Entry:
    """A cell. `figure` is its sort value, `note` explains it or says why it is empty, and `better` judges a change."""

    text: Message | str | None
    figure: float | None = None
    note: Message | None = None
    finding: Judgement | None = None
    better: bool | None = None

    @property
    def tone(self) -> Judgement | None:
        return self.finding if self.better is None else "below_threshold" if self.better else "material"

    @classmethod
    def of_column(cls, name: str) -> "Entry":
        return cls(say("as.column", column=name))

    def render(self, translator: Translator) -> str:
        return translator.format_field(self.text, "")


@dataclass(frozen=True)
class View:
    """A table as people read it.

    Each heading is a message, or the key of one, which may have an `.about`. `policies` names each line's policy.
    """

    headings: tuple[str | Message, ...]
    lines: list[tuple[Entry, ...]]
    policies: list[str | None] = field(default_factory=list)
    bold_rows: set[int] = field(default_factory=set)

    def translated(self, translator: Translator) -> "View":
        """With the group name `unknown` translated."""
        if "heading.group" not in self.headings:
            return self
        at = self.headings.index("heading.group")
        lines = [
            (*line[:at], replace(line[at], text=translator.group(line[at].render(translator))), *line[at + 1 :])
            for line in self.lines
        ]
        return replace(self, lines=lines)

    def without(self, *headings: str) -> "View":
        kept = [place for place, heading in enumerate(self.headings) if heading not in headings]
        lines = [tuple(line[place] for place in kept) for line in self.lines]
        return replace(self, headings=tuple(self.headings[place] for place in kept), lines=lines)


def heading_title(heading: str | Message) -> Message:
    return say(heading) if isinstance(heading, str) else heading


def figure(kind: str, value: float | None, reason: Message | None = None) -> Entry:
    return Entry(None, note=reason) if value is None else Entry(say(f"as.{kind}", value=value), value)


def with_interval(kind: str, estimate: Estimate) -> Entry:
    if estimate.value is None or estimate.low is None:
        return figure(kind, estimate.value, estimate.reason)
    value, low, high = (say(f"as.{kind}", value=each) for each in (estimate.value, estimate.low, estimate.high))
    return Entry(say("as.ranged", value=value, low=low, high=high), estimate.value)


def gap_entry(gap: Estimate) -> Entry:
    """The gap under the remedies' criterion, with its interval."""
    if gap.value is None or gap.low is None:
        return figure("bare_gap", gap.value, gap.reason)
    return Entry(say("as.ranged_gap", value=gap.value, span=(gap.low, gap.high)), gap.value)


def finding_entry(finding: Judgement | None) -> Entry:
    return Entry(say(f"finding.{finding}"), None, say(f"finding.{finding}.about"), finding) if finding else Entry("")


def percentage(share: Share | None, reason: Message | None = None, overall: float | None = None) -> Entry:
    if not share or not share.is_measurable:
        return Entry(None, note=reason)
    return with_interval("percent", rate_estimate(share, overall))


def headings(names: str) -> tuple[str, ...]:
    return tuple(f"heading.{name}" for name in names.split())
