"""From the lender's own model and limits to a scorecard in its loan system."""

import pandas as pd
import pytest

from fairdesk import load_policy
from fairdesk.engine.study import load_study
from fairdesk.gui.pages.policy_buttons import ReasonsEditor
from tests.engine.deployment.systems import by_sqlite
from tests.engine.lender import REPAIR, loans, written
from tests.gui.driver import field_of

CARDS = REPAIR | {"methods": ["scorecard", "flip"], "limits": [0.1], "allow_training": True}
POINTS = "input,bin,low,high,values,points\n(base),,,,,100\ndebt,low,,0.4,,30\ndebt,high,0.4,,,0\n"


def select(user, policy):
    page = user.page("tradeoff")
    page.choices.select_line(line := page.choices.view.policies.index(policy))
    page.choices.picked.emit(line)
    user.wait()
    return page


@pytest.mark.slow
def test_the_card_on_show_is_worded_saved_and_deployed(user, tmp_path, monkeypatch):
    user.open_study(tmp_path, repair=CARDS)
    user.window.runs.move_limit(0.1)
    page = select(user, "scorecard-0.1")
    page.tabs.setCurrentWidget(page.points)
    user.wait()
    shown = user.copied(page.points)
    user.more("Word the reasons for a denial…")
    editor = user.window.findChild(ReasonsEditor)
    user.qtbot.keyClicks(editor.lines["debt"], "Debt is <b>too</b> high")
    user.click("Keep this wording")
    user.paths += [tmp_path / "card.fairpolicy", tmp_path / "system"]
    user.more("Save the policy…")
    monkeypatch.setattr("fairdesk.gui.dialogs.ask_to_pick", lambda parent, question, choices: choices[0])
    user.click("Deploy…")

    policy, rows = load_policy(tmp_path / "card.fairpolicy"), loans(200, 9)
    decided = policy.decide(rows)
    assert "Debt is <b>too</b> high" in set(decided.reason_1)
    assert by_sqlite(tmp_path / "system", rows).approved.tolist() == decided.approved.tolist()
    points = [f"{each.points:g}" for bins in policy.policy.rule.card.bins for each in bins]
    assert [line[shown[0].index("Points")] for line in shown[2:]] == points


@pytest.mark.slow
def test_a_policy_that_cannot_be_deployed_says_why(user, tmp_path):
    user.open_study(tmp_path, repair=CARDS)
    page = select(user, "flip-0.1")
    assert not page.buttons.deploy.isEnabled()
    assert "decides by the protected attribute" in page.buttons.deploy.toolTip()
    assert not page.tabs.isTabVisible(page.tabs.indexOf(page.points))


def test_limits_that_are_typed_reach_the_study_file(user, tmp_path):
    user.open_study(tmp_path, run=False, repair=CARDS)
    user.click("Add another limit")
    user.type("Limit, points", "4")
    user.type("Approve at least, %", "20")
    user.type("Bad rate at most, %", "15")
    user.pick("Inputs that stay", "debt")
    user.menu("save_study", tmp_path / "mine.toml")
    repair = load_study(tmp_path / "mine.toml").repair
    assert [(each.attribute, each.limit) for each in repair.also] == [("sex", 0.04)]
    assert (repair.min_approval_rate, repair.max_bad_rate, repair.keep_inputs) == (0.2, 0.15, ("debt",))


def test_the_lenders_points_table_is_audited(user, loan_file, tmp_path):
    (tmp_path / "points.csv").write_text(POINTS)
    user.open(loan_file)
    user.pick("Your decision", "(none)")
    user.paths.append(tmp_path / "points.csv")
    user.click("Your model…")
    user.type("Your cut-off", "120")
    user.run()
    page = user.page("disparities")
    user.pick(page.bar.pickers["attribute"], "sex")
    shown = {line[0][0]: line[2].split()[0] for line in user.copied(page.table)[1:]}
    rows = pd.read_csv(loan_file)
    assert shown == {sex: f"{(own.debt <= 0.4).mean():.1%}" for sex, own in rows.groupby("sex")}


def test_a_model_is_read_at_once_and_its_question_answered_on_its_page(user, loan_file, tmp_path):
    with pd.ExcelWriter(tmp_path / "card.xlsx") as book:
        for sheet, points in (("old", 9), ("new", 30)):
            card = {"Characteristic": "debt", "Attribute": ["< 0.4", ">= 0.4"], "Points": [points, 0]}
            pd.DataFrame(card).to_excel(book, sheet_name=sheet, index=False)
    user.open(loan_file)
    user.pick("Your decision", "(none)")
    user.paths.append(tmp_path / "card.xlsx")
    user.click("Your model…")
    page = user.page("model")
    user.qtbot.waitUntil(lambda: "leaves a question open" in page.headline.text())
    user.qtbot.waitUntil(lambda: "several scorecards" in user.visible_text())
    user.pick(field_of(page.answers, "existing", "reading", "card"), "new")
    user.qtbot.waitUntil(lambda: "is read as shown" in page.headline.text())
    assert [line[1:] for line in user.copied(page.table)[2:4]] == [
        ["< 0.4 (under 0.4)", "30"],
        [">= 0.4 (0.4 or more)", "0"],
    ]
    user.pick(field_of(page.form, "existing", "score"), "debt")
    user.qtbot.waitUntil(lambda: "does not give your own scores" in page.headline.text())


@pytest.mark.slow
def test_a_score_that_was_only_recognised_is_not_taken_for_the_model_s(user, tmp_path):
    (tmp_path / "points.csv").write_text(POINTS)
    frame = loans(1000)[["sex", "debt", "bureau"]]
    frame = frame.assign(approved=(frame.debt <= 0.4).astype(int), risk_score=frame.debt * 100)
    user.open(written(frame, tmp_path / "loans.csv"))
    assert user.state.draft.get(("existing", "higher_is_better")) is False
    user.paths.append(tmp_path / "points.csv")
    user.click("Your model…")
    user.run()
    assert user.state.results.study.existing.higher_is_better is None
