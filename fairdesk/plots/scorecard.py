"""A scorecard as a picture: each bin's points, against those before the remedy."""

import math

import pyqtgraph as pg

from fairdesk.engine.audit.results import Results
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.policies.models.scorecard import Bin, Bins
from fairdesk.engine.report.scorecards import binned_inputs
from fairdesk.plots.chart import Chart
from fairdesk.plots.style import GREY, colour_at, faded

MOST_INPUTS = 9
PANELS = 3
LINE_HEIGHT = 15
LONGEST_BIN = 20


class ScorecardChart(Chart):
    of_remedies = True

    def _draw(self, results: Results, focus: Focus) -> bool:
        policy, tr = results.candidates[focus.policy].policy, self.translator.tr
        if not (card := policy.rule.card):
            return False
        seen = {name: tuple(each for each in bins if each.share != 0) for name, bins in binned_inputs(card)}
        ranked = sorted(seen, key=lambda name: -_range(seen[name]))
        columns: list[list[tuple[str, Bin | None]]] = [[] for _ in range(min(PANELS, len(ranked)))]
        for name in ranked[:MOST_INPUTS]:
            lines = ((self.translator.format_field(each.title, ""), each) for each in seen[name])
            min(columns, key=len).extend([(self.translator.label(name), None), *lines])
        ends = [x for name in ranked[:MOST_INPUTS] for each in seen[name] for x in (each.points, each.before or 0, 0)]
        longest = max(map(len, columns))
        for column in columns:
            self._panel(column, longest, min(ends), max(ends))
        self.wanted_height = 110 + LINE_HEIGHT * longest
        self.title.setText(tr("{policy}: the points of each bin", policy=self.policy_name(policy)))
        self.key(colour_at(0), "s", tr("points added to your own score") if card.corrects else tr("points"))
        if any(_has_moved(each) for bins in seen.values() for each in bins):
            self.key(self.theme.ink, "o", tr("before the remedy"))
        if len(ranked) > MOST_INPUTS:
            self.remark(tr("The {count:count} inputs whose points differ most. The table has all.", count=MOST_INPUTS))
        return True

    def _panel(self, lines: list[tuple[str, Bin | None]], longest: int, low: float, high: float) -> None:
        """An input's name has a line to itself, above its bins."""
        panel = self.panel(self.term("heading.points"))
        self.name_rows(panel, [title if each else "" for title, each in lines], longest=LONGEST_BIN)
        panel.getAxis("left").setStyle(tickLength=0)
        panel.setYRange(-0.6, longest - 0.4, padding=0)
        panel.setXRange(low, high if high > low else low + 1, padding=0.04)
        bins = {row: each for row, (_, each) in enumerate(lines) if each}
        self.bars(panel, list(bins), [each.points for each in bins.values()], [faded(colour_at(0), 0.8)] * len(bins))
        moved = [(x.before or 0.0, row) for row, x in bins.items() if _has_moved(x)]
        self.dots(panel, moved, brush=self.theme.ink, size=6)
        for row, (name, each) in enumerate(lines):
            if each is None:
                panel.addItem(pg.InfiniteLine(row - 0.5, angle=0, pen=pg.mkPen(faded(GREY, 0.5))))
                font = self.font()
                font.setBold(True)
                self.text(panel, name, low, row).setFont(font)


def _range(bins: Bins) -> float:
    points = [x for each in bins for x in (each.points, each.points if each.before is None else each.before)]
    return max(points, default=0) - min(points, default=0)


def _has_moved(each: Bin) -> bool:
    return each.before is not None and not math.isclose(each.before, each.points)
