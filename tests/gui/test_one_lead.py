"""One list of findings, which the table, the terminal, the brief and the window all show."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fairdesk.cli import main
from fairdesk.engine.base import ENGLISH
from fairdesk.engine.exhibits.document import Text
from fairdesk.engine.project.file import load_project
from fairdesk.engine.report.build import build_brief
from fairdesk.engine.study import parse_study, save_study
from fairdesk.gui.state import RunOutput
from tests.engine.report.reports import first_page, project_of, words
from tests.engine.studies import DECIDED, copies, line, run_on, summary_of, tables_on


def random_lender(seed):
    """Two attributes of uneven groups, each with its own penalty or none. Some files have a price or a product."""
    draw = np.random.default_rng(seed)
    rows = int(draw.integers(150, 2500))
    frame, risk, rate = pd.DataFrame(index=range(rows)), np.full(rows, draw.uniform(0.08, 0.4)), np.full(rows, 6.0)
    for name, groups in (("race", ["White", "Black", "Asian", "Other"]), ("sex", ["man", "woman"])):
        codes = draw.choice(len(groups), rows, p=draw.dirichlet(np.full(len(groups), 1.5)) * 0.96 + 0.04 / len(groups))
        codes[: len(groups)] = range(len(groups))
        frame[name] = np.array(groups)[codes]
        risk += (draw.normal(0.02, 0.07, len(groups)) * (draw.random() < 0.7))[codes]
        rate += (draw.normal(0, 0.08, len(groups)) * (draw.random() < 0.4))[codes]
    frame = frame.assign(approved=(draw.random(rows) > risk).astype(int), rate=np.round(draw.normal(rate, 0.3), 3))
    frame["product"] = draw.choice(["car", "card"], rows)
    data = {"segment": "product"} if seed % 4 == 0 else {}
    return frame, data, DECIDED | ({"price": "rate"} if seed % 2 else {})


@pytest.mark.slow
def test_every_output_has_the_same_lead(user, tmp_path, capsys, monkeypatch):
    # The causes take most of a run's time, and add no finding.
    monkeypatch.setattr("fairdesk.engine.audit.context.RunContext.for_diagnosis", lambda self: None)
    leads = set()
    for seed in range(100):
        frame, data, existing = random_lender(seed)
        frame.to_csv(file := tmp_path / "loans.csv", index=False)
        attributes = [{"column": "race", "reference": "White"}, {"column": "sex"}]
        study = parse_study({"data": {"file": str(file), **data}, "attribute": attributes, "existing": existing})
        save_study(study, tmp_path / "study.toml")
        out = tmp_path / str(seed)
        assert main(["run", str(tmp_path / "study.toml"), "--out", str(out), "--export", "csv", "--verbose"]) == 0
        first, second = capsys.readouterr().out.splitlines()[:2]

        table = pd.read_csv(out / "findings.csv")
        lead, sizes = table.iloc[0], frame[table.attribute[0]].value_counts()
        stated = first if lead.finding == "material" and "small" not in first else second
        people = {"man": r"\b(man|[Mm]en)\b", "woman": "[Ww]om[ae]n"}
        assert all(re.search(people.get(name, name), stated) for name in (lead.group, lead.reference)), seed
        assert sizes[lead.group] >= 30 or lead.finding != "material" or "small" in first, seed
        material = (table.finding == "material").to_numpy()[1:]
        assert not (~material[:-1] & material[1:]).any(), seed

        project = load_project(out / "project.fairdesk")
        brief = [x.text for x in build_brief(project, ENGLISH).blocks if isinstance(x, Text) and x.style == "lead"]
        assert brief == [first], seed
        if not seed:
            user.open(out / "project.fairdesk")
            page = user.page("findings")
        # Each later run is shown in the same window, on the attribute that a new window would open on.
        user.state.selection = replace(user.state.selection, focus=replace(user.state.focus, attribute=""))
        user.state.set_output(RunOutput(project.results))
        page.fill(project.results)
        assert (page.headline.text(), user.state.focus.attribute) == (first, lead.attribute), seed
        leads.add((lead.kind, lead.attribute, lead.finding == "material"))
    assert len(leads) >= 6


def test_a_gap_that_the_controls_explain_leads_only_if_nothing_else_does_and_says_so():
    by_grade = [("a", "good", 1, 2700), ("a", "good", 0, 300), ("a", "poor", 1, 500), ("a", "poor", 0, 500)]
    by_grade += [("b", "good", 1, 900), ("b", "good", 0, 100), ("b", "poor", 1, 1500), ("b", "poor", 0, 1500)]
    frame, existing = copies("group grade approved", *by_grade), DECIDED | {"controls": ["grade"]}
    frame["id"] = range(len(frame))
    results = run_on(frame, {"id": "id"}, existing=existing)
    page = words(first_page(build_brief(project_of(results), ENGLISH)))
    assert '"b" are approved 20.0 points less often than applicants whose group is "a". The controls explain' in page
    assert line(tables_on(frame, {"id": "id"}, existing=existing)["findings"])["raw"] == pytest.approx(0.2)

    frame["rate"] = 6 + 0.1 * (frame.group == "b") + frame.id % 7 / 10
    findings = tables_on(frame, {"id": "id"}, existing=existing | {"price": "rate"})["findings"]
    assert list(findings.measure) == ["adjusted_price_gap", "adjusted_approval_gap"]


def test_a_page_counts_the_material_findings_that_it_has_no_room_for():
    """Four of twenty officers overcharge, and fifteen groups are refused more often."""
    draw, rows = np.random.default_rng(0), 3000
    frame = pd.DataFrame({"group": draw.choice([*"ab"], rows), "officer": np.arange(rows) % 20})
    frame["rate"] = draw.normal(6, 0.1, rows) + 0.4 * ((frame.group == "b") & (frame.officer < 4))
    results = run_on(frame, existing={"price": "rate", "decided_by": ["officer"]})
    page = words(first_page(build_brief(project_of(results), ENGLISH)))
    assert sum("stands out" in each for each in summary_of(results)) == 4
    assert page.count("stands out") == 4 or f"{4 - page.count('stands out')} more material finding" in page

    cells = [(group, approved, 200) for group in "bcdefghijklmnop" for approved in (0, 1)]
    results = run_on(copies("group approved", ("a", 1, 900), ("a", 0, 100), *cells))
    assert '3 more material findings are in the table "findings".' in summary_of(results)
