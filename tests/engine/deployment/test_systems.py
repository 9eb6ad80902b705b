"""Random policies in other people's systems, each dialect, and the specification."""

import pandas as pd
import pypdf
import pytest
import sqlglot

import fairdesk
from fairdesk.cli import main
from fairdesk.engine.policies.file import policy_bytes
from tests.engine.deployment import systems
from tests.engine.deployment.random_policies import for_pmml, random_policy, write

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", range(14))
def test_no_decision_reason_or_review_differs_in_sqlite_or_duckdb(seed, tmp_path):
    saved, expected, held = random_policy(seed)
    write(saved, tmp_path)
    for decide in (systems.by_sqlite, systems.by_duckdb):
        found = decide(tmp_path, held)
        assert ("reason_4" in found) == (saved.policy.rule.score.model is None or bool(saved.policy.rule.card))
        assert "review" in found
        systems.check_alike(found, expected)


@pytest.mark.parametrize("seed", range(4))
def test_nor_in_postgresql_or_jpmml(seed, tmp_path, by_postgresql):
    saved, expected, held = random_policy(seed)
    write(saved, tmp_path)
    systems.check_alike(by_postgresql(tmp_path, held), expected)
    systems.check_alike(systems.by_jpmml(tmp_path, for_pmml(held)), expected)


@pytest.mark.parametrize("dialect", ["sqlserver", "oracle", "mysql", "snowflake"])
def test_each_dialect_parses_and_gives_every_column(dialect, tmp_path):
    write(random_policy(0, 20)[0], tmp_path, dialect)
    query = sqlglot.parse_one(systems.sql_of(tmp_path), read=dialect.replace("sqlserver", "tsql"))
    reasons = ["reason_1", "reason_2", "reason_3", "reason_4"]
    assert [each.lower() for each in query.named_selects] == ["id", "approved", "score", *reasons, "review"]


@pytest.fixture(scope="module")
def lender(tmp_path_factory):
    """A heading and a category with a line break, a flag, a code, and an edge that goes with the bin above."""
    folder, rows = tmp_path_factory.mktemp("lender"), range(240)
    inputs = {
        "debt\nratio": [(0.2, 0.43, 0.6)[row % 3] for row in rows],
        "owner": [row // 3 % 2 for row in rows],
        "home": [("own\nflat", "rent")[row // 6 % 2] for row in rows],
        "region": [1 + row // 12 % 2 for row in rows],
    }
    frame = pd.DataFrame({"ref": rows, **inputs, "sex": ["F"] * 120 + ["M"] * 120})
    frame.to_csv(folder / "loans.csv", index=False)
    card = "input,bin,points\nBase,,500\ndebt ratio,< 0.43,60\n,>= 0.43,0\nowner,<= 0,0\n,> 0,40\n"
    (folder / "points.csv").write_text(card + "home,own flat,7\n,rent,0\nregion,1,3\n,2,0\n")
    study = '[data]\nfile = "loans.csv"\nid = "ref"\n[existing]\nmodel = "points.csv"\ncutoff = 560\n'
    (folder / "study.toml").write_text(
        study + '[[attribute]]\ncolumn = "sex"\n[reasons]\nowner = "No home of your own"\n'
    )
    assert main(["run", str(folder / "study.toml"), "--out", str(folder / "out")]) == 0
    assert main(["deploy", str(folder / "out/policies/existing.fairpolicy"), "--out", str(folder)]) == 0
    return frame, folder


@pytest.mark.parametrize("system", ["sqlite", "duckdb"])
def test_the_sql_runs_on_the_lenders_own_table_and_types(system, lender):
    frame, folder = lender
    held = frame.astype({"owner": bool})
    held.attrs["types"] = {"debt\nratio": "REAL", "owner": "BOOLEAN", "region": "NUMERIC(9,2)"}
    found = getattr(systems, f"by_{system}")(folder, held)
    points = (
        60 * (frame["debt\nratio"] < 0.43) + 40 * frame.owner + 7 * (frame.home != "rent") + 3 * (frame.region == 1)
    )
    assert found.score.tolist() == (500 + points).tolist()
    # Row 7 is on the edge, owns nothing and rents, in the best region.
    assert found.loc[7, "reason_1":"reason_4"].fillna("").tolist() == ["debt ratio", "No home of your own", "home", ""]
    assert not found.review.any()


def test_the_cases_have_an_id_and_cover_each_type(lender):
    cases = pd.read_csv(lender[1] / "test_cases.csv", dtype=str)
    assert cases.ref.is_unique
    assert {"0.43", "0.429999999"} <= set(cases["debt\nratio"])
    assert {"true", "false", "10+"} <= set(cases.owner[cases.needs_text == "1"])
    assert "1.00" in set(cases.region)
    assert "OWN\nFLAT" in set(cases.home)
    systems.check_alike(systems.by_duckdb(lender[1], cases.iloc[:, :5]), systems.read_csv(lender[1] / "test_cases.csv"))


def test_the_specification_has_the_inputs_points_and_checks(lender):
    pages = pypdf.PdfReader(lender[1] / "specification.pdf").pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    assert len(pages) <= 2
    for words in (
        "usually from 0.2 to 0.6",
        "Yes or no",
        "under 0.43",
        "0.43 or more",
        "560 or above",
        "Mark it for review",
    ):
        assert words in text


def test_an_unknown_dialect_is_refused_with_those_that_there_are(tmp_path):
    (tmp_path / "p.fairpolicy").write_bytes(policy_bytes(random_policy(0, 20)[0]))
    with pytest.raises(fairdesk.FairDeskError, match="snowflake"):
        fairdesk.deploy(tmp_path / "p.fairpolicy", tmp_path, dialect="db2")


def test_the_workbook_gives_an_edge_to_the_bin_that_has_it(lender):
    cases = systems.read_csv(lender[1] / "test_cases.csv")
    systems.check_alike(systems.by_libreoffice(lender[1], cases), cases)
