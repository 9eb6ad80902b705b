from dataclasses import replace

import pyqtgraph as pg
import pytest

from fairdesk.engine.base import ENGLISH
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.export.bundle import project_report
from fairdesk.export.figures import draw_figures
from fairdesk.plots.periods import PeriodsChart, period_attributes
from fairdesk.plots.style import LIGHT
from tests.engine.lender import loans, written
from tests.engine.report.reports import audit, repair


@pytest.fixture
def chart(qtbot):
    qtbot.addWidget(chart := PeriodsChart(ENGLISH, LIGHT))
    return chart


def followed(project, folder, **frames):
    for label, frame in frames.items():
        project = project.with_period(measure_period(project, written(frame, folder / f"{label}.csv"), label))
    return project


def items(panel, kind):
    return [item for item in panel.items if isinstance(item, kind)]


def test_the_points_are_the_gaps_that_the_rows_give_and_a_period_with_no_outcome_has_no_eod(chart, tmp_path):
    frame = loans(900, 1)
    project = followed(audit(), tmp_path, Q1=loans(900, 2).drop(columns="status"), Q2=frame)
    assert chart.show_periods(project, "sex")
    approved = frame.granted == "yes"
    rate, good = approved.groupby(frame.sex).mean(), approved[frame.status == "repaid"].groupby(frame.sex).mean()
    # The two between them are other gaps that breached a period.
    (eod,), _, _, (ratio,) = (items(panel, pg.ScatterPlotItem) for panel in chart.panels)
    assert (list(eod.getData()[0]), list(ratio.getData()[0])) == ([0, 2], [0, 1, 2])
    assert eod.getData()[1][-1] == pytest.approx(100 * (good.M - good.F))
    assert ratio.getData()[1][-1] == pytest.approx(rate.F / rate.M)
    (whiskers,) = items(chart.panels[0], pg.PlotCurveItem)
    estimate = project.periods[-1].audit("sex").disparity("F", "eod").estimate
    assert list(whiskers.getData()[1][-2:]) == pytest.approx([100 * estimate.low, 100 * estimate.high])


def test_the_limit_is_drawn_for_the_repaired_attribute_and_another_policy_is_set_apart(chart, tmp_path):
    project = followed(repair(), tmp_path, Q1=loans(900, 1))
    chart.show_periods(project, "age")
    assert set(items(chart.panels[0], pg.PlotCurveItem)[0].getData()[1]) == {3}
    assert (len(chart.panels), "hollow" in chart.legend.text()) == (3, False)
    chart.show_periods(replace(project, chosen="blind"), "sex")
    assert (len(chart.panels), "hollow" in chart.legend.text()) == (2, True)


@pytest.mark.slow
def test_only_what_a_later_period_measured_is_drawn_and_reported(chart, tmp_path):
    assert period_attributes(audit()) == []
    project = followed(audit(), tmp_path, Q1=loans(900, 1).drop(columns="sex"))
    assert period_attributes(project) == ["age"]
    assert not chart.show_periods(project, "sex")
    figures = [each for each in draw_figures(project, ENGLISH) if each.kind == "periods"]
    assert [each.subject for each in figures] == ["age"]
    assert figures[0] in project_report(project, ENGLISH, figures).blocks
