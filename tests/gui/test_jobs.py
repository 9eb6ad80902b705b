"""The officer's jobs, from the start page. A file takes two clicks to open, and one to save as proposed."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pypdf import PdfReader
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractButton, QWidget

from fairdesk.gui.widgets.layouts import Scrolled
from tests.engine.lender import loans, written
from tests.engine.residents import lend, loan_file, residents
from tests.gui.driver import LEFT

pytestmark = pytest.mark.slow
POINTS = """input,bin,low,high,values,points
taux_endettement,1,,20,,60
taux_endettement,2,20,35,,40
taux_endettement,3,35,,,10
anciennete,1,,5,,0
anciennete,2,5,,,20
"""


class Clicks:
    """Uses only what is on show, and counts."""

    def __init__(self, user):
        self.user, self.count = user, 0

    def press(self, text, path=None):
        self.user.paths += [path] if path else []
        self.count += 2 + path.exists() if path else 1
        self.user.click(text)
        self.user.wait()
        assert not self.user.searched

    def classic(self, study, text, path=None):
        self.user.paths += [path] if path else []
        self.count += 3 if path else 1
        card = self.user.window.findChild(QWidget, study)
        next(each for each in card.findChildren(QAbstractButton) if each.text() == text).click()
        self.user.wait()

    def pick(self, title, text):
        self.user.pick(title, text)
        self.count += 2 + hasattr(self.user.field(title), "toggle")
        assert not self.user.searched

    def type(self, title, text):
        self.user.type(title, text)
        self.count += 1
        assert not self.user.searched

    def line(self, table, place):
        table.scrollTo(index := table.model().index(place, 0))
        self.user.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(index).center())
        self.user.wait()
        self.count += 1


@pytest.fixture
def clicks(user):
    return Clicks(user)


def first_page(path):
    return " ".join(PdfReader(path).pages[0].extract_text().split())


def test_hmda_to_a_brief_and_a_review_workbook(user, clicks, shared, tmp_path):
    clicks.press("Open a loan file…", shared / "data" / "hmda" / "data_browser_2024.csv.gz")
    clicks.press("Save the brief…", tmp_path / "brief.pdf")
    clicks.press("Save the matched pairs…", tmp_path / "review.xlsx")
    assert clicks.count <= 8
    assert "Approval after controls" in first_page(tmp_path / "brief.pdf")
    assert max(sheet.max_row for sheet in openpyxl.load_workbook(tmp_path / "review.xlsx")) > 10


def test_german_credit_in_french_to_a_brief_that_says_how_little_it_shows(user, clicks, shared, tmp_path):
    clicks.press("Français")
    clicks.press("Ouvrir un fichier de prêts…", shared / "data" / "german_credit.xlsx")
    clicks.pick("Remboursé si", "1")
    clicks.type("Gain si remboursé", "€900")
    clicks.type("Perte sur défaut", "4 500,50")
    clicks.press("▶  Lancer")
    clicks.press("Enregistrer la note…", tmp_path / "note.pdf")
    assert "Un fichier aussi petit ne permet guère de conclure" in first_page(tmp_path / "note.pdf")
    assert clicks.count <= 15


def test_taiwan_to_a_chosen_scorecard_its_brief_and_its_sql(user, clicks, shared, tmp_path, monkeypatch):
    monkeypatch.setattr("fairdesk.gui.dialogs.ask_to_pick", lambda _, question, choices: choices[0])
    clicks.press("Open a loan file…", shared / "data" / "taiwan_credit_cards.xls")
    clicks.type("A repaid loan earns", "900")
    clicks.type("A default loses", "4,500")
    clicks.press("▶  Run")
    clicks.press("What would a remedy cost?")
    clicks.press("Look for remedies by AGE")
    clicks.press("5 points")
    table = user.window.view.pages["options"].table
    clicks.line(table, next(at for at, name in enumerate(table.view.policies) if name.startswith("scorecard-")))
    clicks.press("Choose this policy")
    clicks.press("Save the brief…", tmp_path / "brief.pdf")
    clicks.press("Deploy…", tmp_path / "system")
    clicks.count += 1  # OK, to the first database.
    assert user.state.results.candidates[user.state.chosen].tune.gap <= 0.05
    assert "The proposal: Scorecard" in first_page(tmp_path / "brief.pdf")
    assert "SELECT" in (tmp_path / "system" / "policy.sql").read_text("utf-8")
    assert clicks.count <= 20


def test_a_french_file_and_its_points_to_a_proposal_by_age(user, clicks, tmp_path):
    """By the longest way: the money is given only once the window asks for it."""
    draw, rows, day = np.random.default_rng(0), 6000, pd.Timestamp("2025-06-15")
    age, debt = draw.integers(20, 70, rows), draw.uniform(5, 45, rows).round(1)
    tenure = ((age - 18) * draw.uniform(0.1, 0.7, rows)).round(1)
    accepted = (debt <= 20) | ((debt <= 35) & (tenure > 5))
    columns = {
        "date_demande": day.strftime("%d/%m/%Y"),
        "date_naissance": (day - pd.to_timedelta(age * 365.25 + 120, "D")).strftime("%d/%m/%Y"),
        "taux_endettement": debt,
        "anciennete": tenure,
        "montant": 100 * draw.integers(10, 60, rows),
        "decision": np.where(accepted, "Accordé", "Refusé"),
        "defaut": np.where(accepted, (draw.random(rows) < debt / 600).astype(int).astype(str), ""),
    }
    pd.DataFrame(columns).to_csv(tmp_path / "prets.csv", sep=";", decimal=",", index=False)
    (tmp_path / "points.csv").write_text(POINTS)
    clicks.press("Français")
    clicks.press("Ouvrir un fichier de prêts…", tmp_path / "prets.csv")
    assert list(user.state.data_profile.table.column("âge").numbers) == list(age)
    clicks.press("Votre modèle…", tmp_path / "points.csv")
    clicks.type("Votre seuil d’octroi", "60")
    clicks.press("▶  Lancer")
    clicks.press(user.window.view.pages["findings"].remedy.text())
    clicks.press(user.window.view.pages["options"].attributes[0].text())
    clicks.type("Gain si remboursé", "8 %")
    clicks.type("Perte sur défaut", "60 %")
    clicks.pick("Multiplié par", "montant")
    clicks.press("▶  Lancer")
    assert (user.window.view.current, user.state.results.remedies.attribute) == ("options", "âge")
    assert user.state.results.proposal, user.visible_text()
    assert clicks.count <= 18


def test_names_and_zip_codes_to_a_finding_by_race(user, clicks, tmp_path):
    clicks.press(
        "Open a loan file…", written(loan_file(lend(residents(8000, level="zip"), by_race=0.25)), tmp_path / "a.csv")
    )
    clicks.press("▶  Run")
    assert user.window.view.pages["findings"].headline.text().startswith("Black applicants are")
    assert clicks.count <= 12


def test_a_saved_project_to_next_quarter_s_verdict(user, clicks, tmp_path):
    user.open_study(tmp_path, "scored")
    user.menu("save", tmp_path / "work.fairdesk")
    user.menu("close")
    clicks.press("work.fairdesk")
    clicks.press("Measure a new period…", written(loans(1500, seed=5), tmp_path / "q2.csv"))
    assert "The limit of" in user.visible_text(user.window.view.pages["periods"])
    assert clicks.count <= 6


def test_a_file_to_both_sweeps_of_the_young_against_the_old_and_a_picture(user, clicks, loan_file, tmp_path):
    clicks.classic("sweeps", "On your file…", loan_file)
    assert "answer the questions" in user.window.view.banner.text()
    clicks.type("Bands begin at", "35; 66")
    clicks.type("A repaid loan earns", "1")
    clicks.type("A default loses", "4")
    clicks.press("▶  Run")
    clicks.press("Save as PNG", tmp_path / "plot.png")
    chart = user.window.view.pages["tradeoff"].chart
    assert user.state.results.remedies.groups == ("under 35", "66 and over")
    assert {"Cost sweep", "Fairness sweep"} <= {each.text for each in chart.panels[0].notes.labels}
    assert "EOD" in chart.panels[0].getAxis("bottom").labelText
    assert QImage(str(tmp_path / "plot.png")).width() == 2 * chart.width()
    assert clicks.count <= 15


def test_the_adult_sample_to_equalised_odds_on_the_roc_regions(user, clicks):
    clicks.classic("odds", "On a sample")
    chart = user.window.view.pages["roc"].plot.chart
    assert chart.isVisible()
    assert chart.title.text().startswith("Equalised odds by linear programme, by sex")
    (women, first), (men, second) = chart.panels[1].notes.arrows
    assert women != pytest.approx(men, abs=0.03)
    assert first == pytest.approx(second, abs=1e-6)
    assert not user.state.document.modified
    assert clicks.count <= 3


@pytest.mark.parametrize("kind", ["trained", "audit"])
def test_nothing_is_cut_off_in_french_on_a_small_screen(user, tmp_path, kind):
    """1366 × 768 at 150% leaves 910 × 480 for the window."""
    user.open_study(tmp_path, kind)
    user.menu("fr")
    user.window.resize(910, 480)
    for name in user.window.view.pages:
        user.page(name)
        user.wait()
        assert user.window.size().toTuple() == (910, 480)
        visible = [each for each in user.window.findChildren(Scrolled) if each.isVisible()]
        areas = 3 if (kind, name) == ("trained", "what_if") else 2
        assert [each.horizontalScrollBar().maximum() for each in visible] == [0] * areas, name
        buttons = [each for each in user.window.findChildren(QAbstractButton) if each.isVisible() and each.text()]
        assert [x.text() for x in buttons if x.width() < x.minimumSizeHint().width()] == []
