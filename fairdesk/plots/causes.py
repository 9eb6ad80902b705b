"""The proxies, the inputs that carry a gap, and whether a score means the same in each group."""

import pyqtgraph as pg

from fairdesk.engine.analyses.drivers import ROWS_PER_GROUP
from fairdesk.engine.analyses.proxies import TOGETHER
from fairdesk.engine.display.phrases import policy_title
from fairdesk.engine.i18n import say
from fairdesk.engine.results import Results
from fairdesk.plots.chart import Chart, Focus, dashed
from fairdesk.plots.style import GREY, faded, group_colour, group_symbol

MOST_INPUTS = 12


class ProxyChart(Chart):
    def _draw(self, results: Results, focus: Focus) -> bool:
        proxies = [each for each in results.causes.proxies if each.attribute == focus.attribute]
        areas = {(each.input, each.group): each.auc for each in proxies if each.auc is not None}
        if not areas:
            return False
        tr, groups = self.translator.tr, results.attributes[focus.attribute]
        ranked = sorted(areas, key=lambda key: (key[0] != TOGETHER, -areas[key]))
        inputs = list(dict.fromkeys(name for name, _ in ranked))[: MOST_INPUTS + 1]
        self.title.setText(tr("How well the blind inputs tell the groups of {attribute}", attribute=focus.attribute))
        panel = self.panel(tr("AUC: 0.5 is chance, and 1 gives the group away"))
        self.name_rows(
            panel, [self.translator.render(say("as.all_inputs")) if name == TOGETHER else name for name in inputs]
        )
        panel.showGrid(True, True, 0.18)
        panel.addItem(pg.InfiniteLine(0.5, pen=dashed(GREY)))
        for group in groups.known:
            if points := [(areas[name, group], row) for row, name in enumerate(inputs) if (name, group) in areas]:
                colour, symbol = group_colour(groups, group), group_symbol(groups, group)
                self.dots(panel, points, brush=faded(colour, 0.85), symbol=symbol, size=11)
                self.key(colour, symbol, group)
        panel.setXRange(min(0.48, *(areas[key] for key in areas if key[0] in inputs)), 1.01, padding=0.02)
        return True


class DriversChart(Chart):
    def _draw(self, results: Results, focus: Focus) -> bool:
        if not (found := results.gap_parts(focus.policy, focus.attribute, focus.group)):
            return False
        (drivers, gap), tr, groups = found, self.translator.tr, results.attributes[focus.attribute]
        largest = sorted(gap.parts, key=lambda name: -abs(gap.parts[name]))[:MOST_INPUTS]
        bars = [(name, part) for name, part in gap.parts.items() if name in largest]
        if rest := [part for name, part in gap.parts.items() if name not in largest]:
            bars.append((tr("{count:other input|other inputs}", count=len(rest)), sum(rest)))
        if drivers.fit is not None:
            bars.append((tr("not explained"), gap.unexplained))
        policy = policy_title(results.candidates[drivers.policy].policy)
        names = {"group": gap.group, "reference": groups.reference, "policy": policy}
        self.title.setText(tr('What carries the gap between "{group}" and "{reference}": {policy}', **names))
        units = {
            "log_odds": tr("Part of the gap in mean score (log-odds)"),
            "score": tr("Part of the gap in mean score (score points)"),
            "approval": tr("Part of the approval gap (points)"),
        }
        scale = 100 if drivers.unit == "approval" else 1
        panel, colour = self.panel(units[drivers.unit]), group_colour(groups, gap.group)
        self.name_rows(panel, [name for name, _ in bars])
        brushes = [faded(colour if row < len(largest) else GREY, 0.8) for row in range(len(bars))]
        ends = [scale * part for _, part in bars]
        panel.addItem(
            pg.BarGraphItem(x0=0, y=list(range(len(bars))), width=ends, height=0.6, brushes=brushes, pen=pg.mkPen(None))
        )
        panel.addItem(pg.InfiniteLine(0, pen=pg.mkPen(GREY)))
        panel.setXRange(min(0, *ends), max(0, *ends), padding=0.08)
        self.key(colour, "s", tr('to the right: against "{group}"', group=gap.group))
        self.remark(
            tr(
                "The whole gap is {gap:number}, on up to {most:count} held-out applicants of each group.",
                gap=scale * gap.gap,
                most=ROWS_PER_GROUP,
            )
        )
        if drivers.fit is not None:
            self.remark(self.translator.render(say("headline.imitation", fit=max(drivers.fit, 0.0))))
        return True


class CalibrationChart(Chart):
    def _draw(self, results: Results, focus: Focus) -> bool:
        policy, groups, tr = results.scored(focus.policy), results.attributes[focus.attribute], self.translator.tr
        found = [each for each in results.causes.performance if (each.policy, each.attribute) == (policy, groups.name)]
        if not policy or not any(each.calibration for each in found):
            return False
        names = {"policy": policy_title(results.candidates[policy].policy), "rows": say(f"rows.{found[0].rows}")}
        self.title.setText(tr("Does a score mean the same in each group? {policy}, on {rows}", **names))
        own = policy == "existing"
        panel = self.panel(tr("Mean score") if own else tr("Predicted chance of repayment"), tr("Really repaid"))
        panel.getAxis("bottom").worded = self.translator.number
        self.as_percent(panel, "left", *([] if own else ["bottom"]))
        if not own:
            panel.addItem(pg.InfiniteLine((0, 0), angle=45, pen=dashed(GREY)), ignoreBounds=True)
            self.key(GREY, "╌", tr("as predicted"))
        for each in found:
            colour, symbol = group_colour(groups, each.group), group_symbol(groups, each.group)
            bands = [(band.mean_score, band.good_rate) for band in each.calibration]
            if points := [(at, rate.value or 0.0) for at, rate in bands]:
                self.whiskers(
                    panel, [(at, rate.low or 0, at, rate.high or 0) for at, rate in bands], faded(colour, 0.45)
                )
                self.line(panel, points, pg.mkPen(colour, width=1.4))
                self.dots(panel, points, brush=colour, symbol=symbol, size=8)
                self.key(colour, symbol, each.group)
        self.remark(tr("Each point is one tenth of all scores, with its 95% interval."))
        panel.enableAutoRange()
        return True
