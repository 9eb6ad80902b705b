"""A scorecard as a result table, and as a table for people to read."""

from collections.abc import Iterator
from functools import reduce

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.sheet import ResultTable, cells
from fairdesk.engine.exhibits.view import Entry, View, figure, headings
from fairdesk.engine.policies.models.scorecard import BASE, Bin, Bins, Scorecard
from fairdesk.engine.policies.rule import Line


def scorecards_table(results: Results) -> ResultTable:
    """One policy's lines are a points table that a study can name as the lender's model."""
    heading = "policy input bin low high values points share bad_rate points_before cutoff closed"
    return ResultTable("scorecards", heading, _lines(results))


def _lines(results: Results) -> Iterator[Line]:
    for policy in results.chosen:
        if card := (rule := results.candidates[policy].policy.rule).card:
            base: Line = {"input": BASE, "points": card.base, "points_before": card.base_before}
            yield {"policy": policy, "cutoff": rule.common_cutoff} | base
            for name, bins in zip(card.names, card.bins, strict=True):
                for each in bins:
                    yield {
                        "policy": policy,
                        "input": name,
                        "bin": each.kind if each.kind in ("missing", "other") else each.title,
                        "values": each.listed,
                        **cells(each, "low high points share bad_rate"),
                        "points_before": each.before,
                        "closed": each.closed if each.kind == "range" else None,
                    }


def binned_inputs(card: Scorecard) -> list[tuple[str, Bins]]:
    """Without the lender's own score, if the card corrects one."""
    return list(zip(card.names, card.bins, strict=True))[card.corrects :]


def _described(line: Bin) -> Message | str:
    """The lender's own label need not say what the bin takes."""
    takes = line.edges if line.kind == "range" else ", ".join(line.values)
    return say("bin.labelled", label=line.label, range=takes) if takes and line.label not in ("", takes) else line.title


def scorecard_view(card: Scorecard) -> View:
    """An input is named on its first line. The points before the remedy are left out if none has moved."""

    def entries(now: float, before: float | None) -> tuple[Entry, ...]:
        moved = round(now - before, 6) if before is not None else 0
        change = Entry(say("as.rise" if moved > 0 else "as.exact", value=moved), moved) if moved else Entry("", 0)
        return figure("exact", now), figure("exact", now if before is None else before), change

    lines = [(Entry(say("card.base")), Entry(""), *entries(card.base, card.base_before), Entry(""), Entry(""))]
    if card.corrects:
        lines = [(Entry(say("card.own_score", column=card.names[0])), *[Entry("")] * 6)]
    view = View(headings("input bin points points_before moved bin_share bin_bad_rate"), lines)
    for name, bins in binned_inputs(card):
        for place, each in enumerate(bins):
            shares = figure("percent", each.share), figure("percent", each.bad_rate, say("reason.empty_bin"))
            title = Entry("") if place else Entry.of_column(name)
            lines.append((title, Entry(_described(each)), *entries(each.points, each.before), *shares))
    view = view.without("heading.bin_bad_rate") if card.corrects else view
    return view if any(line[4].text for line in lines) else view.without("heading.points_before", "heading.moved")


def scorecard_on_a_page(card: Scorecard) -> View:
    """One line for each input. A bin that has moved says by how much."""

    def points(now: float, before: float | None) -> Message:
        moved = round(now - before, 6) if before is not None else 0
        change = say("as.rise" if moved > 0 else "as.exact", value=moved)
        return say("card.points_moved", points=now, moved=change) if moved else say("as.exact", value=now)

    lines = [(Entry(say("card.base")), Entry(points(card.base, card.base_before)))]
    if card.corrects:
        lines = [(Entry(say("card.own_score", column=card.names[0])), Entry(""))]
    for name, bins in binned_inputs(card):
        each = (say("card.bin_points", bin=_described(x), points=points(x.points, x.before)) for x in bins)
        listed = reduce(lambda first, second: say("card.next", first=first, second=second), each)
        lines.append((Entry.of_column(name), Entry(listed)))
    return View(("heading.input", "card.bins_and_points"), list(lines))
