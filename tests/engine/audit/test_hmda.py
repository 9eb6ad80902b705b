"""HMDA files: their three layouts, their codes, and the standard examination."""

import re

import openpyxl
import pandas as pd
import pytest

import fairdesk
from fairdesk.cli import main
from fairdesk.engine.audit.hmda_study import HmdaFile, standard_study
from fairdesk.engine.base import FairDeskError
from fairdesk.engine.reading.hmda.fields import MODIFIED, REGISTER, field_name
from tests.engine.registers import LEI, blind_lender, overcharging, register
from tests.engine.studies import line, lines

DERIVED = ["derived_race", "derived_ethnicity", "derived_sex"]


def saved(folder, text):
    (folder / "lar.txt").write_text(text)
    return folder / "lar.txt"


def cells(table, name):
    return [None if pd.isna(each) else each for each in table.column(name).cells.tolist()]


def run(file, folder, *more):
    return main(["run", str(file), "--out", str(folder), "--export", "csv", *more])


def test_a_register_s_codes_are_words_or_missing_as_each_field_says(tmp_path):
    rows = {62: 7777, 57: 1111, 55: 8888, 80: "Exempt"}, {11: 2, 55: 62, 109: 1}, {11: 6, 6: 32, 62: 1111}
    table = HmdaFile.read(saved(tmp_path, register(*rows))).table
    assert cells(table, "credit_score") == [None, "720", None]
    assert cells(table, "income") == ["1111", "90", "90"]
    assert cells(table, "debt_to_income_ratio") == [None, "35", "35"]
    assert cells(table, "age") == [None, "62 or older", "under 62"]
    assert cells(table, "action_taken") == ["Originated", "Approved, not accepted", "Purchased"]
    assert cells(table, "product") == ["Home purchase", "Open-end line of credit", "Cash-out refinancing"]
    assert cells(table, "rate_spread") == ["0.5", None, None]


def test_the_groups_come_from_both_applicants_codes(tmp_path):
    rows = {33: 22, 19: 11, 51: 2}, {41: 3, 25: 1, 52: 2}, {33: 3, 34: 1}, {33: 5, 34: 3}, {33: 6, 19: 3, 51: 3}
    table = HmdaFile.read(saved(tmp_path, register(*rows))).table
    races = ["Asian", "Joint", "2 or more minority races", "Black or African American", "Race Not Available"]
    assert cells(table, "derived_race") == races
    assert cells(table, "derived_ethnicity")[:3] == ["Hispanic or Latino", "Joint", "Not Hispanic or Latino"]
    assert cells(table, "derived_sex") == ["Female", "Joint", "Male", "Male", "Sex Not Available"]


@pytest.mark.slow
def test_a_register_is_examined_with_no_settings_and_its_study_can_be_edited(tmp_path, capsys):
    file, out = saved(tmp_path, register(*overcharging(), {11: 4}, {11: 5}, {11: 6}, {11: 7})), tmp_path / "out"
    assert run(file, out) == 0
    first = pd.read_csv(out / "focal_points.csv").iloc[0]
    assert (first.group, first.stage, first.finding) == ("Black or African American", "price", "material")
    assert first.adjusted == pytest.approx(0.5, abs=0.03)
    assert pd.read_csv(out / "reconciliation.csv").rows.tolist() == [604, 1, 1, 2, 600]
    assert set(pd.read_csv(out / "outliers.csv").unit) == {1000, 1001, 1002, 1003}
    assert set(pd.read_csv(out / "denial_reasons.csv").reason) == {"Credit history"}
    study = out / "study.toml"
    study.write_text(study.read_text() + "\n[thresholds]\nadjusted_price_gap = 1\n")
    assert run(file, out) == 2
    assert '"study.toml". They would be lost' in capsys.readouterr().err
    assert run(study, out) == 0
    assert line(pd.read_csv(out / "focal_points.csv"), group=first.group, stage="price")["finding"] == "below_threshold"
    assert main(["monitor", str(out / "project.fairdesk"), str(file)]) in (0, 3)
    assert "Black or African American borrowers pay" in capsys.readouterr().out


@pytest.mark.slow
def test_the_review_workbook_shows_a_debt_ratio_s_band_as_it_was_filed(tmp_path):
    debts = ["<20%", "41", ">60%", "41", "41"]
    file = saved(tmp_path, register(*(each | {80: debts[n % 5]} for n, each in enumerate(overcharging(150)))))
    assert main(["run", str(file), "--out", str(tmp_path / "out"), "--export", "review"]) == 0
    headings, *rows = openpyxl.load_workbook(tmp_path / "out" / "file_review.xlsx")["Price pairs"].values
    pairs = pd.DataFrame(rows, columns=headings)
    shown = pairs["debt_to_income_ratio: applicant"].astype(str).tolist()
    assert shown == [debts[int(uli[-7:]) % 5] for uli in pairs["Applicant"]]
    assert "<20%" in shown


def test_a_truncated_register_gives_its_whole_lines_and_says_so(tmp_path):
    text = register(*overcharging(50))
    table = HmdaFile.read(saved(tmp_path, text[: text.index(f"{LEI}0000030") + 60])).table
    assert table.rows == 30
    assert {note.key for note in table.notes} >= {"hmda.cut_line", "hmda.fewer_lines"}
    with pytest.raises(FairDeskError, match="no whole application of 110 fields"):
        HmdaFile.read(saved(tmp_path, text[:150]))


@pytest.mark.slow
def test_a_file_of_several_lenders_asks_which(tmp_path, capsys):
    other = "MADEUP00000000000002"
    file = saved(tmp_path, register(*overcharging(90), *({2: other} | each for each in overcharging(60))))
    assert run(file, tmp_path / "out") == 2
    assert f"{LEI}: 90 rows and {other}: 60 rows" in capsys.readouterr().err
    assert run(file, tmp_path / "out", "--lender", other) == 0
    assert pd.read_csv(tmp_path / "out" / "reconciliation.csv").rows.iloc[-1] == 60


def test_another_file_is_refused_and_a_study_may_have_any_name(tmp_path):
    with pytest.raises(FairDeskError, match="neither a study file nor an HMDA file"):
        standard_study(saved(tmp_path, "a,b\n1,2\n3,4\n"))
    assert standard_study(saved(tmp_path, '[data]\nfile = "loans.csv"\n')) is None


@pytest.fixture(scope="module")
def public(shared):
    return shared / "data" / "hmda" / "data_browser_2024.csv.gz"


@pytest.mark.slow
def test_the_public_file_gives_its_known_figures(public):
    tables = fairdesk.result_tables(fairdesk.run_study(standard_study(public)))
    decided = pd.read_csv(public).query("action_taken <= 3")
    white = decided.query("derived_race == 'White' and derived_ethnicity == 'Not Hispanic or Latino'")
    groups = lines(tables["groups"]).set_index(["attribute", "group"])
    expected = {
        ("ethnicity", "Hispanic or Latino"): (74, 191),
        ("ethnicity", "Non-Hispanic White"): (int((white.action_taken == 3).sum()), len(white)),
        ("sex", "Female"): (65, 195),
        ("sex", "Male"): (97, 259),
        ("age", "62 or older"): (132, 390),
        ("age", "under 62"): (247, 823),
    }
    assert {key: (groups.n[key] - groups.approved[key], groups.n[key]) for key in expected} == expected
    gaps = lines(tables["disparities"], group="Hispanic or Latino").set_index("metric")
    assert gaps.value[["denial_ratio", "price_gap"]].tolist() == pytest.approx(
        [74 / 191 / (white.action_taken == 3).mean(), 1.4102 - white.query("action_taken == 1").rate_spread.mean()],
        abs=5e-4,
    )
    assert "no credit score" in gaps.note["adjusted_approval_gap"]


def test_the_derived_groups_are_those_of_the_public_file(public, tmp_path):
    frame = pd.read_csv(public, dtype=str, keep_default_na=False)
    frame.drop(columns=DERIVED).rename(columns=lambda x: x.replace("-", "_")).to_csv(tmp_path / "x.csv", index=False)
    table = HmdaFile.read(tmp_path / "x.csv").table
    assert [cells(table, name) for name in DERIVED] == [frame[name].tolist() for name in DERIVED]


@pytest.mark.slow
@pytest.mark.parametrize("header", [True, False])
def test_the_modified_register_reads_as_the_export_does(public, tmp_path, header):
    frame = pd.read_csv(public, dtype=str, keep_default_na=False).rename(columns=lambda x: field_name(x) or x)
    frame[list(MODIFIED)].to_csv(tmp_path / "m.txt", sep="|", index=False, header=header)
    ours, theirs = (HmdaFile.read(each).table for each in (tmp_path / "m.txt", public))
    assert (len(MODIFIED), ours.layout.hmda) == (85, "modified")
    for name in (*DERIVED, "age", "product", "action_taken", "rate_spread", "debt_to_income_ratio"):
        assert cells(ours, name) == cells(theirs, name)


def material(folder, text):
    tables = fairdesk.result_tables(fairdesk.run_study(standard_study(saved(folder, text))))
    return tables, lines(tables["findings"], finding="material")


@pytest.mark.slow
def test_overcharges_on_two_groups_are_each_measured_against_non_hispanic_white_borrowers(tmp_path):
    groups = [{}, {}, {33: 3}, {19: 1}]
    rows = (
        groups[n % 4] | {59: round(0.5 + 0.065 * (n % 4 > 1) + n % 7 / 100, 3), 62: 700 + n % 50} for n in range(1400)
    )
    tables, found = material(tmp_path, register(*rows))
    assert set(found.reference) == {"Non-Hispanic White"}
    assert found.set_index("group").value.to_dict() == pytest.approx(
        {"Black or African American": 0.065, "Hispanic or Latino": 0.065}, abs=0.003
    )
    other = line(tables["disparities"], attribute="race", group="Other White", metric="price_gap")
    assert (other["value"], other["finding"]) == (pytest.approx(0.065, abs=0.003), None)


@pytest.mark.slow
@pytest.mark.parametrize("field", ["construction_method", "activity_year"])
def test_a_blind_lender_is_not_accused_over_a_field_of_the_file(tmp_path, field):
    tables, found = material(tmp_path, blind_lender(1500, 1, field))
    assert line(tables["disparities"], group="Black or African American", metric="price_gap")["value"] > 0.15
    assert found.empty


def test_a_field_that_is_blank_when_the_lender_denies_is_no_control_of_the_decision(tmp_path):
    rows = (
        x | {88: "NA" if x.get(11) == 3 and n % 2 else 300_000 + n, 91: 1 + n % 3} for n, x in enumerate(overcharging())
    )
    existing = standard_study(saved(tmp_path, register(*rows))).existing
    assert ("property_value" in existing.controls, "total_units" in existing.controls) == (False, True)
    assert "property_value" in existing.price_controls


def exported():
    cells = [each.split("|") for each in register(*overcharging(90)).splitlines()[1:]]
    frame = pd.DataFrame(cells, columns=REGISTER).drop(columns="-").assign(activity_year="2025")
    return frame.reindex(columns=MODIFIED, fill_value="")


@pytest.mark.parametrize("layout", ["before_2020", "stata", "derived_alone", "joined"])
@pytest.mark.slow
def test_every_layout_gives_the_same_groups(tmp_path, layout):
    frame, file = exported(), tmp_path / "hmda.txt"
    if layout == "before_2020":
        frame.assign(activity_year=2).to_csv(file, sep="|", index=False, header=False)
    elif layout == "stata":
        frame.rename(columns=lambda x: re.sub(r"(?<=co)_|_(?=\d)", "", x)[:32]).to_csv(file, index=False)
    elif layout == "derived_alone":
        race = frame.applicant_race_1.map({"5": "White", "3": "Black or African American"})
        frame[["action_taken"]].assign(derived_race=race, derived_ethnicity="Not Hispanic or Latino").to_csv(
            file, index=False
        )
    else:
        hyphens = frame.rename(columns=lambda x: re.sub(r"(?<=co)_|_(?=\d)", "-", x))
        file.write_text(hyphens[:40].to_csv(index=False) + "\ufeff" + hyphens[40:].to_csv(index=False), "utf-8")
    hmda = HmdaFile.read(file)
    assert cells(hmda.table, "race_group") == ["Black or African American", *["Non-Hispanic White"] * 2] * 30
    assert hmda.study().attribute[0].reference == "Non-Hispanic White"
    assert len(hmda.lenders) <= 1


def test_exports_with_their_columns_in_another_order_are_refused(tmp_path):
    frame = exported()
    swapped = frame.rename(columns={"income": "loan_amount", "loan_amount": "income"})
    with pytest.raises(FairDeskError, match="column names in another order"):
        HmdaFile.read(saved(tmp_path, frame.to_csv(index=False) + swapped.to_csv(index=False)))
