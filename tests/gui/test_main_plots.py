"""Revenue against the gap and the ROC regions, in the window."""

from itertools import combinations, pairwise

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from fairdesk.gui.widgets.basic import text_colour
from tests.gui.driver import LEFT

pytestmark = pytest.mark.slow


def labels(chart):
    return {each.key or each.text: each for each in chart.panels[0].notes.labels}


def click_name(user, chart, method):
    chart.grab()
    notes = chart.panels[0].notes
    at = chart.canvas.mapFromScene(notes.mapToScene(notes.rooms[method].center()))
    user.qtbot.mouseClick(chart.canvas.viewport(), LEFT, pos=at)
    user.wait()


@pytest.mark.parametrize("page", ["tradeoff", "roc"])
def test_a_main_plot_has_half_of_the_window_and_can_fill_it(user, tmp_path, page):
    user.window.resize(1366, 768)
    user.open_study(tmp_path)
    shown = user.page(page)
    user.wait()
    chart = shown.chart if page == "tradeoff" else shown.plot.chart
    seen = chart.visibleRegion().boundingRect()
    assert seen.width() * seen.height() >= 1366 * 768 / 2
    user.click("Enlarge")
    assert chart.size().toTuple() == (1366, 768)
    user.qtbot.keyClick(QApplication.activeModalWidget(), Qt.Key.Key_Escape)
    user.wait()
    assert chart.visibleRegion().boundingRect() == seen


def test_frontiers_rise_and_beaten_policies_and_methods_come_and_go(user, tmp_path):
    user.open_study(tmp_path)
    chart, candidates = user.page("tradeoff").chart, user.state.results.candidates
    tuned = {x: (100 * y.tune.gap, y.tune.revenue_per_applicant) for x, y in candidates.items() if "cutoff-" in x}
    beaten = {x for x, (gap, earned) in tuned.items() if any(a < gap and b > earned for a, b in tuned.values())}
    line = labels(chart)["cutoff"].points
    assert len(line) > 2
    assert all(left[0] <= right[0] and left[1] <= right[1] for left, right in pairwise(line))
    assert beaten
    assert not beaten & set(chart.points)
    user.click("Show beaten policies")
    assert set(tuned) <= set(chart.points)

    click_name(user, chart, "flip")
    assert "flip-0.03" not in chart.points
    assert "group_cutoffs-0.03" in chart.points
    click_name(user, chart, "flip")
    assert "flip-0.03" in chart.points
    assert not any(a.intersects(b) for a, b in combinations(chart.panels[0].notes.rooms.values(), 2))


def test_the_selected_policy_and_today_s_are_also_drawn_on_the_test_rows(user, tmp_path):
    user.open_study(tmp_path)
    chart = user.page("tradeoff").chart
    user.state.select(policy="flip-0.03")
    for name, text in (("flip-0.03", "This policy, tested"), ("blind", "No remedy, tested")):
        own = user.state.results.candidates[name]
        assert labels(chart)[text].points == [(100 * own.gap.value, own.revenue_per_applicant)]
    assert chart.points["flip-0.03"][0] == pytest.approx(3)


def test_the_roc_regions_are_the_selected_model_s_on_the_rows_of_the_table(user, tmp_path):
    user.open_study(tmp_path)
    page, drawn = user.page("roc"), {}
    for model in ("full", "blind"):
        user.state.select(policy=model, attribute="age")
        drawn[model] = [each.points[0] for each in page.plot.chart.panels[1].notes.labels]
        assert drawn[model] == [pytest.approx((line[4].figure, line[3].figure)) for line in page.table.view.lines]
    assert drawn["full"] != drawn["blind"]
    user.click("Both models")
    assert [[each.points[0] for each in panel.notes.labels] for panel in page.plot.chart.panels] == [*drawn.values()]


def test_a_classic_study_runs_on_the_open_file_and_is_undone(user, tmp_path):
    user.open_study(tmp_path)
    before = user.state.draft
    user.menu("odds")
    assert user.window.view.current == "roc"
    assert (user.state.results.remedies.criterion, user.state.focus.policy) == ("equalized_odds", "flip-0")
    user.menu("undo")
    assert user.state.draft == before


def test_a_narrower_gap_looks_better_and_less_revenue_worse(user, tmp_path):
    user.open_study(tmp_path)
    figures = user.page("options").figures
    user.state.select(policy="flip-0.03")
    gap, *_, revenue = (each for (row, column), each in sorted(figures._labels.items()) if row and column == 3)
    assert (gap.text()[0], gap.text()[-1], revenue.text()[0], revenue.text()[-1]) == ("−", "✓", "−", "✗")
    assert text_colour("below_threshold") in gap.styleSheet()
    assert text_colour("material") in revenue.styleSheet()
