"""A scorecard as a result table, and as a table for people to read."""

from collections.abc import Iterator

from fairdesk.engine.display.sheet import ResultTable, cells
from fairdesk.engine.display.view import Entry, View, figure, headings
from fairdesk.engine.i18n import say
from fairdesk.engine.models.scorecard import BASE, Bin, Scorecard
from fairdesk.engine.policy.rule import Line
from fairdesk.engine.results import Results


def scorecards_table(results: Results) -> ResultTable:
    """One policy's lines are a points table that a study can name as the lender's model."""
    return ResultTable(
        "scorecards", "policy input bin low high values points share bad_rate points_before cutoff", _lines(results)
    )


def _lines(results: Results) -> Iterator[Line]:
    for policy in results.chosen:
        if card := (rule := results.candidates[policy].policy.rule).card:
            base: Line = {"input": BASE, "points": card.base, "points_before": card.base_before}
            yield {"policy": policy, "cutoff": rule.common_cutoff} | base
            for name, each in _bins(card):
                yield {
                    "policy": policy,
                    "input": name,
                    "bin": each.kind if each.kind in ("missing", "other") else each.title,
                    "values": each.listed,
                    **cells(each, "low high points share bad_rate"),
                    "points_before": each.before,
                }


def _bins(card: Scorecard) -> Iterator[tuple[str, Bin]]:
    return ((name, each) for name, bins in zip(card.names, card.bins, strict=True) for each in bins)


def scorecard_view(card: Scorecard) -> View:
    """An input is named on its first line. The points before the remedy are left out if none has moved."""

    def entries(now: float, before: float | None) -> tuple[Entry, ...]:
        moved = round(now - before, 6) if before is not None else 0
        change = Entry(say("as.rise" if moved > 0 else "as.exact", value=moved), moved) if moved else Entry("", 0)
        return figure("exact", now), figure("exact", now if before is None else before), change

    lines = [(Entry(say("card.base")), Entry(""), *entries(card.base, card.base_before), Entry(""), Entry(""))]
    view, last = View(headings("input bin points points_before moved bin_share bin_bad_rate"), lines), None
    for name, each in _bins(card):
        shares = figure("percent", each.share), figure("percent", each.bad_rate, say("reason.empty_bin"))
        lines.append(
            (Entry(name if name != last else ""), Entry(each.title), *entries(each.points, each.before), *shares)
        )
        last = name
    return view if any(line[4].text for line in lines) else view.without("heading.points_before", "heading.moved")
