"""The examination in the window, from an HMDA file and from the settings."""

import numpy as np
import openpyxl
import pyqtgraph as pg
import pytest

from fairdesk.gui import dialogs
from tests.benchmarks.lenders import CONTROLS, branches
from tests.engine.lender import written
from tests.engine.registers import overcharging, register


@pytest.mark.slow
def test_an_hmda_file_goes_from_the_start_page_to_a_ranked_finding_and_a_workbook(user, tmp_path):
    (file := tmp_path / "lar.txt").write_text(register(*overcharging()))
    user.open(file)
    user.wait()
    assert user.window.view.current == "findings"
    assert "Black or African American borrowers pay" in user.visible_text()
    page = user.page("examination")
    assert "Look first at this one. Price: the gap between Black or African American applicants" in page.headline.text()
    assert user.copied(page.table)[1][0] == "1"
    user.paths.append(tmp_path / "review.xlsx")
    user.click("Save the matched pairs…")
    assert openpyxl.load_workbook(tmp_path / "review.xlsx")["Price pairs"].max_row > 50
    for place in range(page.tabs.count()):
        page.tabs.setCurrentIndex(place)
        user.process_events()
        assert page.plot_views[page.topic].isVisible()
        assert page.table.isVisible()
    assert page.tabs.count() == 5
    user.menu("save", tmp_path / "p.fairdesk")
    user.open(tmp_path / "p.fairdesk")
    user.menu("review")
    assert "Run the study again" in user.messages[-1]


@pytest.mark.slow
def test_a_file_of_several_lenders_asks_which(user, tmp_path, monkeypatch):
    rows = *overcharging(90), *({2: "MADEUP00000000000002"} | each for each in overcharging(60))
    (file := tmp_path / "lar.txt").write_text(register(*rows))
    monkeypatch.setattr(dialogs, "ask_to_pick", lambda _, question, choices: choices[1])
    user.open(file)
    user.wait()
    assert user.state.results.audited.total.applicants == 60


@pytest.mark.slow
def test_every_setting_can_be_made_in_the_window(user, tmp_path):
    frame = branches(np.random.default_rng(0), 600).drop(columns="sex")
    action = np.where(frame.index < 40, "dropped", np.where(frame.approved, "yes", "no"))
    frame = frame.assign(approved=action, why=np.where(action == "no", "debts", None), rate=100 * frame.rate)
    user.open(written(frame, tmp_path / "loans.csv"))
    picks = {"Your decision": "approved", "Approved is": "yes", "Denied is": "no", "Withdrawn is": "dropped"}
    picks |= {"Denial reasons": "why", "Price": "rate", "The price is in": "basis points", "Controls": CONTROLS[0]}
    for title, text in (picks | {"Price controls": "ltv", "Decided by": "branch"}).items():
        user.pick(title, text)
    user.type("Applications a year", "40,000")
    form = user.page("data").form
    form.name = "score"
    form.load()
    user.type("Bands", "640; 700")
    user.run()
    study = user.state.results.study
    assert study.existing.model_dump(
        include={"withdrawn", "reasons", "price_unit", "price_controls", "decided_by"}
    ) == {
        "withdrawn": ("dropped",),
        "reasons": ("why",),
        "price_unit": "bp",
        "price_controls": ("ltv",),
        "decided_by": ("branch",),
    }
    assert (study.money.applications_per_year, study.column["score"].bands) == (40_000, (640, 700))
    user.pick("Price", "(none)")
    user.run()


@pytest.mark.slow
def test_without_segments_a_focal_point_is_a_bar_as_long_as_its_gap(user):
    user.window.projects.open_sample("mortgages", "")
    user.wait()
    page = user.page("examination")
    panels = {x.getAxis("bottom").labelText: x for x in page.plot_views[page.topic].chart.panels}
    assert list(panels) == ["Price, basis points", "Denial, points", "Withdrawal, points"]
    lines = user.copied(page.table)[1:]
    for stage, panel in panels.items():
        (bars,) = (each for each in panel.items if isinstance(each, pg.BarGraphItem))
        gaps = [float(line[6].split()[0].lstrip("'")) for line in lines if line[3] == stage]
        assert sorted(bars.opts["width"]) == pytest.approx(sorted(gaps), abs=0.051)
