"""No file that is written by default holds a value that could identify an applicant."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fairdesk
from fairdesk.cli import main
from fairdesk.engine.base import ENGLISH, Progress
from fairdesk.engine.large_files import audit as chunked
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.portfolio.roles import inferred_role
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.project.project import Project
from fairdesk.engine.reading.loading import load_table
from fairdesk.engine.reading.table import Column
from fairdesk.engine.study import parse_study, save_study
from fairdesk.engine.study.profile import load_profile
from fairdesk.engine.study.reading import Source
from fairdesk.export.bundle import format_files
from tests.engine.studies import line, lines, run_on, tables_on
from tests.privacy import REGIONS, leaks, marked_loans, texts_in

KEPT = Path(__file__).parents[1] / "engine" / "files"
FIRST_NAMES = [
    "Ann",
    "Bob",
    "Carl",
    "Dana",
    "Emma",
    "Finn",
    "Gina",
    "Hugo",
    "Ivan",
    "Jade",
    "Karl",
    "Lena",
    "Mei",
    "Nora",
    "Omar",
    "Paul",
    "Rosa",
    "Sam",
    "Tina",
    "Uma",
    "Vera",
]
RACE = {"column": "race", "reference": "White", "groups": {"White": ["White"], "Black": ["Black"]}}
EXISTING = {"decision": "decision", "approved": ["yes"], "refused": ["no"], "price": "rate"}
AUDIT = {
    "attribute": [RACE],
    "outcome": {"column": "repaid", "good": ["True"], "bad": ["False"]},
    "existing": EXISTING | {"controls": ["score", "income", "home", "region", "b"], "reasons": ["why", "remark"]},
}
REPAIR = {"attribute": "race", "criterion": "demographic_parity", "limits": [0.5], "methods": ["cutoff", "scorecard"]}
TRAINED = AUDIT | {"model": {"train": True}, "repair": REPAIR}


def command(line):
    assert main(line.split()) in (0, 3, 4)


def study_of(file, settings, **data):
    return parse_study({"data": {"file": str(Path(file).absolute()), "id": "id", **data}} | settings)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "export"), [(0, "csv,png,xlsx,docx,pdf"), (1, "csv"), (2, "csv")])
def test_no_command_writes_a_marked_value(desk, seed, export):
    marked_loans(seed).to_csv("loans.csv", index=False)
    marked_loans(seed + 10, 900).to_csv("q2.csv", index=False)
    assert set(leaks(".")) == {"loans.csv", "q2.csv"}
    save_study(study_of("loans.csv", TRAINED, impute="mode" if seed == 2 else "none"), Path("study.toml").absolute())
    command(f"run study.toml --out out --export {export}")
    policies = sorted(Path("out/policies").iterdir())
    assert {path.name.partition("-")[0] for path in policies} >= {"scorecard"}
    for path in policies:
        command(f"deploy {path} --out out/{path.stem}")
        command(f"apply {path} q2.csv --out out/{path.stem}.csv")
    command(f"monitor out/project.fairdesk q2.csv --policy {policies[0].stem} --out out/q2 --export {export}")
    command("estimate q2.csv --surname a --id id --out out/estimates.csv")
    assert leaks("out") == {}

    roles = pd.read_csv("out/columns.csv").set_index("column").role
    assert set(roles[["score", "income", "region", "home"]]) == {"input"}
    assert set(roles[list("abcdefg")]) <= {"identifying", "id_like"}
    inputs = {each.name: each for each in load_project("out/project.fairdesk").results.base.policy.rule.inputs}
    assert inputs["home"].categories == ("own", "rent")
    assert len(set(inputs["region"].categories) & {name.lower() for name in REGIONS}) > 50


def test_a_file_that_is_read_in_parts_leaves_no_marked_value(desk, monkeypatch):
    monkeypatch.setattr(chunked, "MOST_ROWS_WHOLE", 100)
    marked_loans(3).astype({"income": str, "repaid": str}).to_parquet("loans.parquet")
    save_study(study_of("loans.parquet", AUDIT), Path("study.toml").absolute())
    command("run study.toml --out out --export csv")
    assert load_project("out/project.fairdesk").results.provenance.chunked
    assert leaks("out") == {}


def test_a_rare_value_is_named_on_screen_alone(desk, capsys):
    frame = marked_loans(4, 600)
    frame.to_csv("loans.csv", index=False)
    save_study(study_of("loans.csv", {"attribute": [RACE], "existing": EXISTING}), Path("study.toml").absolute())
    command("run study.toml --out out --export csv")
    stray = frame.decision.value_counts().index[2]
    assert f"{stray}: 2 rows" in capsys.readouterr().out
    assert "a rare value: 2 rows" in Path("out/warnings.csv").read_text("utf-8")


def test_what_one_customer_with_many_loans_holds_is_not_a_category(desk):
    frame = marked_loans(5, 1500).drop(columns=list("bcdefg"))
    frame.loc[:59, "a"], frame["backer"] = "Zqxaaaaa", ["Zqxbbbbb Pumpernickel"] * 60 + [None] * 1440
    frame["ssn_last4"], frame["given"] = frame.id // 3 * 37 % 9000 + 1000, np.resize(FIRST_NAMES, len(frame))
    frame["phone_last4"] = frame.id * 37 % 9000 + 1000
    frame.to_csv("loans.csv", index=False)
    settings = {key: AUDIT[key] for key in ("attribute", "outcome")} | {"model": {"exclude": ["why", "remark"]}}
    save_study(study_of("loans.csv", settings), Path("study.toml").absolute())
    command("run study.toml --out out --export csv")
    assert leaks("out") == {}
    roles = pd.read_csv("out/columns.csv").set_index("column").role
    assert set(roles[["ssn_last4", "given"]]) == {"identifying"}
    assert roles["phone_last4"] == "id_like", "a number that differs on every row is taken for an id first"


def test_a_rare_category_is_still_adjusted_for():
    """Its 15 applicants are all of "b" and all refused. Among the others, the groups fare alike."""
    usual = pd.DataFrame({"group": [*"ab"] * 200, "approved": [1, 1, 1, 1, 0, 0, 1, 1] * 50, "home": "house"})
    frame = pd.concat([usual, pd.DataFrame({"group": "b", "approved": 0, "home": ["Zqxboat"] * 15})])
    terms = tables_on(frame, existing={"decision": "approved", "approved": [1], "controls": ["home"]})["regressions"]
    assert line(terms, kind="group")["coefficient"] == pytest.approx(0, abs=0.02)
    assert list(lines(terms, control="home").term) == ["home: (rare)"]


def test_the_rare_values_of_a_group_of_all_the_rest_make_no_period_incomplete(desk):
    for name, first in (("loans.csv", 0), ("q2.csv", 100)):
        origin = ["here"] * 700 + [f"place {first + number % 30}" for number in range(300)]
        pd.DataFrame({"id": range(1000), "origin": origin, "ok": [0, 1, 1, 1] * 250}).to_csv(name, index=False)
    attribute = {"column": "origin", "groups": {"here": ["here"], "elsewhere": "*"}}
    study = study_of("loans.csv", {"attribute": [attribute], "existing": {"decision": "ok", "approved": [1]}})
    assert measure_period(Project(study, fairdesk.run_study(study)), "q2.csv").limit.status == "holds"


@pytest.mark.parametrize(
    ("heading", "values", "rows_each", "role"),
    [
        ("x", REGIONS, 25, "input"),
        ("x", [f"{name} County" for name in (*REGIONS, "Lee", "Madison")], 40, "input"),
        ("x", [f"branch {number}" for number in range(300)], 30, "input"),
        ("x", [f"branch {number}" for number in range(300)], 12, "identifying"),
        ("x", [f"Maria {first}{second}son" for first in "bcdfghjk" for second in "aeiouyrl"], 36, "identifying"),
        ("x", [f"({number}) 555-0134" for number in range(200, 300)], 36, "identifying"),
        ("Last name", REGIONS, 36, "identifying"),
    ],
)
def test_a_column_is_judged_by_its_shape_and_then_by_its_look(heading, values, rows_each, role):
    column = Column(heading, "text", text=pd.Categorical(np.repeat(values, rows_each)))
    assert inferred_role(column, load_profile("us-ecoa")) == role


def test_large_sums_of_money_are_no_personal_numbers():
    sums = np.random.default_rng(0).integers(100_000, 999_999, 500) * 1000.0
    assert inferred_role(Column("x", "number", np.tile(sums, 2)), load_profile("us-ecoa")) == "input"


@pytest.mark.slow
def test_the_public_files_keep_every_honest_input(shared):
    files = [path for path in (shared / "data").iterdir() if path.is_file() and path.suffix != ".md"]
    tables = [load_table(Source(file=path)) for path in (*files, shared / "data/hmda/data_browser_2024.csv.gz")]
    roles = ((name, inferred_role(x, load_profile("us-ecoa"))) for each in tables for name, x in each.columns.items())
    assert {name for name, role in roles if role == "identifying"} <= {"census_tract"}


def test_a_policy_of_format_2_with_names_decides_alike_and_says_what_it_holds(desk, capsys):
    path, applicants = KEPT / "format-2-names.fairpolicy", marked_loans(0).head(200)
    decided = fairdesk.load_policy(path).decide(applicants)
    pd.testing.assert_frame_equal(decided, pd.read_csv(KEPT / "format-2-names.csv", dtype=decided.dtypes.to_dict()))
    assert 'holds values of "a", "b"' in decided.attrs["notes"][-1].replace('"region", ', "")
    command(f"deploy {path} --out out")
    assert "run the study again" in capsys.readouterr().out
    assert set(pd.read_csv("out/test_cases.csv").a.dropna()) == {"never seen before"}


@pytest.mark.slow
def test_a_project_of_format_2_with_names_says_so_until_it_is_run_again(desk):
    old = load_project(KEPT / "format-2-names.fairdesk")
    (warning,) = (each for each in old.results.warnings if each.key == "privacy.held")
    assert set(warning.values["columns"]) >= set("abcf")
    assert "home" not in warning.values["columns"]
    Path("out").mkdir()
    save_project(old, "out/p.fairdesk")
    assert leaks("out")

    marked_loans(0).to_csv("loans.csv", index=False)
    study = study_of("loans.csv", TRAINED | {"repair": REPAIR | {"methods": ["cutoff"]}})
    save_project(replace(old, study=study, results=fairdesk.run_study(study), chosen=None), "out/p.fairdesk")
    assert [each.audits for each in load_project("out/p.fairdesk").periods] == [old.periods[0].audits]
    assert leaks("out") == {}


def test_no_other_released_file_is_said_to_hold_names():
    notes = [load_project(path).results.warnings for path in KEPT.glob("*.fairdesk") if "names" not in path.stem]
    notes += [fairdesk.load_policy(path).notes for path in KEPT.glob("*.fairpolicy") if "names" not in path.stem]
    assert "privacy.held" not in {each.key for own in notes for each in own}


def with_two_people(first, second):
    """Two groups of one, alike but for what became of them, and a group of eight with one denial."""
    draw, rows = np.random.default_rng(0), 400
    frame = pd.DataFrame({"group": draw.choice([*"ab"], rows), "score": draw.integers(600, 760, rows), "branch": "x"})
    frame["approved"] = (frame.score + draw.normal(0, 30, rows) - 20 * (frame.group == "b") > 650).astype(int)
    frame["repaid"] = draw.integers(0, 2, rows)
    frame.loc[:9, ["group", "score", "approved", "repaid"]] = [
        *((group, 680, approved, approved) for group, approved in (("one", first), ("other", second))),
        *(("eight", 680, int(place > 0), 1) for place in range(8)),
    ]
    frame = frame.assign(rate=np.where(frame.approved, 6 + frame.score % 7 / 10, np.nan))
    existing = {"decision": "approved", "approved": [1], "price": "rate", "reasons": ["why"], "controls": ["score"]}
    frame["why"] = np.where(frame.approved, None, "Bankruptcy")
    settings = {"existing": existing | {"score": "score", "cutoff": 650}, "outcome": {"column": "repaid", "good": 1}}
    return run_on(frame, **settings)


@pytest.mark.slow
def test_a_document_does_not_show_which_of_two_people_was_refused(qapp):
    def documents(results):
        files = format_files(Project(results.study, results), ENGLISH, {"docx"}, None, Progress())
        return dict(texts_in(files["report.docx"], ""))["/word/document.xml"]

    one, other = (documents(with_two_people(*decisions)) for decisions in ((0, 1), (1, 0)))
    assert ">other<" in one
    assert one == other


def test_a_table_has_no_price_score_or_reason_of_under_five_applicants():
    tables = fairdesk.result_tables(with_two_people(0, 1))
    assert line(tables["groups"], group="other")["n"] == 1
    gaps = lines(tables["disparities"], group="other")
    assert gaps.value[gaps.metric.str.contains("price|smd")].isna().tolist() == [True] * 4
    assert line(tables["disparities"], group="eight", metric="price_gap")["value"] is not None
    assert set(tables["denial_reasons"].group) == {"a", "b"}
    assert lines(tables["focal_points"], group="other", stage="price").raw.isna().all()
    assert lines(tables["performance"], group="other").mean_score.isna().all()
