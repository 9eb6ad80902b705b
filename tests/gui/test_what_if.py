"""A what-if from the proposal to its deployment, and one applicant's letter, counted in clicks."""

import zipfile

import docx
import pytest
from pypdf import PdfReader

from fairdesk.engine.audit.what_if import Workbench
from fairdesk.engine.study import save_study
from fairdesk.gui import dialogs
from tests.engine.card_lender import applicants, points, study_in

pytestmark = pytest.mark.slow


@pytest.fixture
def proposed(user, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_to_pick", lambda _, question, choices: choices[0])
    save_study(study_in(tmp_path), tmp_path / "study.toml")
    user.open(tmp_path / "study.toml")
    user.run()
    user.page("options")
    return user


def test_eight_clicks_to_a_deployed_what_if_and_four_more_to_a_letter(proposed, tmp_path):
    user, frame = proposed, applicants()
    page = user.page("what_if")  # 1
    user.click("years")  # 2
    user.click("5 points more")  # 3
    totals, choosing = 618 + points(frame).drop(columns="years").sum(axis=1), frame.part != "test"
    wanted = (frame.granted[choosing] == "yes").mean() + 0.05
    rate = min(((totals[choosing] >= x).mean() for x in totals.unique()), key=lambda x: abs(x - wanted))
    assert (page.rate.text(), page.plot.isVisible()) == (f"{100 * rate:.1f}", True)
    cutoff = float(page.cutoff.text())
    user.click("Keep")  # 4
    assert f"{(totals[~choosing] >= cutoff).mean():.1%}" in user.visible_text(user.window.view.pages["options"])
    user.paths.append(tmp_path / "deployed")
    user.click("Deploy…")  # 5; the folder, the database and the message are 6 to 8
    assert (len(user.messages), user.questions, user.state.stale) == (1, [], None)
    assert '"years"' not in (tmp_path / "deployed" / "policy.sql").read_text().partition("WITH")[2]

    page = user.page("applicant")  # 1
    refused = frame.id[(totals < cutoff) & (frame.debt > 35)].iloc[0]
    user.type("Applicant's id", refused)  # 2
    assert page.headline.text() == f"Application {refused}: denied"
    user.paths.append(tmp_path / "letter")
    user.click("Save the page and the letter…")  # 3; the folder is 4
    assert (len(user.messages), user.questions) == (1, [])
    letter = docx.Document(tmp_path / "letter" / "letter.docx")
    assert "Debts too high for the income" in [each.text for each in letter.paragraphs]

    user.menu("save", tmp_path / "p.fairdesk")
    with zipfile.ZipFile(tmp_path / "p.fairdesk") as project:
        assert not [name for name in project.namelist() if f'"{refused}"'.encode() in project.read(name)]
    user.type("Applicant's id", "nobody")
    assert ('no "nobody"' in user.visible_text(page), page.save.isVisible()) == (True, False)


def test_a_kept_what_if_is_chosen_reported_saved_run_again_and_removed(proposed, tmp_path):
    user = proposed
    page = user.page("what_if")
    user.type("Cut-off", "9999")
    assert page.rate.text() == "0.0"
    user.type("Cut-off", "610")
    user.field("debt").setValue(10)
    user.type("Cut-off", "no number")
    assert page.cutoff.text() == "610"
    user.type("Name", "R&D <b>")
    user.click("Keep")
    user.click("Choose this policy")
    user.paths.append(tmp_path / "brief.pdf")
    user.click("Save the brief…")
    brief = " ".join(PdfReader(tmp_path / "brief.pdf").pages[0].extract_text().split())
    assert "R&D <b>" in brief
    assert "at a cut-off of 610" in brief
    user.page("applicant")
    user.pick("Policy", "Your own policy")
    assert user.page("options").headline.text() == "Chosen: R&D <b>"
    assert "picked it with its held-out figures in view" in brief
    user.menu("all", tmp_path / "all")
    assert (tmp_path / "all" / "policies" / "scenario-1.fairpolicy").exists()
    for name in user.window.view.pages:
        user.page(name)
        user.wait()

    user.menu("save", tmp_path / "p.fairdesk")
    user.open(tmp_path / "p.fairdesk")
    assert (user.state.chosen, user.state.stale) == ("scenario-1", None)
    user.page("what_if")
    user.click("Keep")
    user.run()
    assert (user.state.chosen, list(user.state.results.what_ifs)) == ("scenario-1", ["scenario-1", "scenario-2"])
    table = user.page("options").table
    table.selectRow(table.view.policies.index("scenario-2"))
    user.more("Remove this what-if")
    assert (list(user.state.results.what_ifs), user.state.stale) == (["scenario-1"], None)


def test_a_settled_doubt_stays_settled_and_recorded_decisions_ask_for_a_cut_off(user, tmp_path):
    frame = applicants().assign(ratio=lambda own: own.debt / 8)
    pay = [f"${91_700 + 100 * (row % 30):,}" for row in range(len(frame))]
    frame["decision"] = frame.pop("granted").map({"yes": "Approved", "no": "Declined"})
    frame.assign(score=600 + points(frame).sum(axis=1), pay=pay).to_csv(tmp_path / "own.csv", index=False)
    user.open(tmp_path / "own.csv")
    assert "$91,700" in user.visible_text()
    user.click("It is right as it is")
    user.state.set(("attribute",), [{"column": "home"}])
    user.run()
    user.menu("save_as", tmp_path / "p.fairdesk")
    user.open(tmp_path / "p.fairdesk")
    assert "$91,700" not in user.visible_text(user.page("questions"))
    page = user.page("applicant")
    user.click("Give your cut-off")
    user.type("Your cut-off", "600")
    page.action_button.click()
    user.wait()
    user.type("Applicant's id", frame.id[0])
    assert page.headline.text().startswith(f"Application {frame.id[0]}: ")


def test_a_long_card_scrolls_and_leaves_keep_and_the_plot_on_the_screen(proposed, monkeypatch):
    inputs = Workbench.inputs
    monkeypatch.setattr(Workbench, "inputs", lambda *given: [*inputs(*given), *map(str, range(30))])
    page = proposed.page("what_if")
    proposed.wait()
    assert page.inputs.verticalScrollBar().maximum() > 0
    for each in (page.keep, page.chart.canvas):
        assert each.mapTo(proposed.window, each.rect().bottomLeft()).y() < proposed.window.height()
    assert {"Today", "What if, with its ranges"} <= {each.text for each in page.chart.panels[0].notes.labels}
