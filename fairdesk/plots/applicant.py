"""One applicant's score as a waterfall, against the cut-off."""

import math
from itertools import accumulate

import pyqtgraph as pg

from fairdesk.engine.deployment.explanation import Explanation
from fairdesk.engine.exhibits.exhibit import WaterfallPlot
from fairdesk.plots.analysis import ALARM, draw_waterfall
from fairdesk.plots.chart import Chart, dashed
from fairdesk.plots.style import GREY, PALETTE, faded

MOST_STEPS = 12


class ApplicantChart(Chart):
    def explain(self, found: Explanation) -> bool:
        if not (fall := found.waterfall):
            return False
        tr, number = self.translator.tr, self._number
        ranked = sorted(fall.steps, key=lambda name: -abs(fall.steps[name]))
        steps = [(f"{name} ({self.translator.render(found.values[name])})", fall.steps[name]) for name in ranked]
        steps[MOST_STEPS:] = [(tr("The other inputs"), sum(x for _, x in rest))] if (rest := steps[MOST_STEPS:]) else []
        reached = list(accumulate((size for _, size in steps), initial=fall.start))
        bars = [(name, size, "+" * (size > 0) + number(size)) for name, size in steps]
        origin = {"start": tr("Start"), "best": tr("Best possible score"), "cutoff": tr("Cut-off")}[fall.origin]
        bars = [(origin, fall.start, number(fall.start)), *bars, (tr("Total"), reached[-1], number(reached[-1]))]
        units = {"points": tr("Score"), "log_odds": tr("Log-odds"), "money": tr("Expected margin")}
        tones = (PALETTE[2], ALARM) if fall.higher_is_better else (ALARM, PALETTE[2])
        self.title.setText(tr("How the score is made up"))
        draw_waterfall(self, WaterfallPlot("", units[fall.unit], bars, "", ""), GREY, *tones)
        self.name_rows(self.panels[0], [name for name, *_ in bars], longest=48)
        self.key(PALETTE[2], "s", tr("helps"))
        self.key(ALARM, "s", tr("counts against"))
        if fall.cutoff is not None and math.isfinite(fall.cutoff):
            self.panels[0].addItem(pg.InfiniteLine(fall.cutoff, pen=dashed(faded(self.theme.accent, 0.5), 2)))
            self.key(self.theme.accent, "|", tr("cut-off, {cutoff}", cutoff=number(fall.cutoff)))
            reached.append(fall.cutoff)
        self.panels[0].setXRange(min(reached), max(reached), padding=0.14)
        return True

    def _number(self, value: float) -> str:
        return self.translator.exact(round(value, 3) + 0.0).replace("-", "−")
