"""A remedy's reach and a corrected score: saved, applied, and run by other people's programs."""

import math
from dataclasses import replace
from functools import cache
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.special import expit

import fairdesk
from fairdesk.engine.deployment.decisions import saved_policy
from fairdesk.engine.policies.file import policy_bytes
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.scorecard import Bin, Scorecard
from fairdesk.engine.policies.rule import Policy, Reach
from fairdesk.engine.policies.rules import Cutoff
from fairdesk.engine.policies.scores import CardScore, ColumnScore
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.project.project import Project
from tests.engine.deployment import systems
from tests.engine.deployment.test_deploy import DEBT, HOME, LATE, POINTS, awkward, loans, own_trees
from tests.engine.studies import REPAID, run_on

OWN, MISSING = ColumnScore("score"), Bin("missing")
RARE = "Houseboat of Mr Quill"


def bound(column, *bins):
    return Cutoff(CardScore(Scorecard.of([column], [bins], 0.0)), 0.0)


NOT_LATE = bound(Input(LATE, "number"), Bin("range", None, 1.0), Bin("range", 1.0, None, points=-1.0), MISSING)
HOUSED = bound(
    Input(HOME, "text", ("a|b", "owner")), Bin("values", values=("a|b",), points=-1.0), Bin("other"), MISSING
)
# The lender's card reads the region as text.
NEAR = bound(
    Input("region", "number"), Bin("range", None, 3.0), Bin("range", 3.0, points=-1.0), Bin("missing", points=-1.0)
)
_LATE_AND_IN_DEBT = [(Bin("range", None, x), Bin("range", x, points=-1.0), MISSING) for x in (0.0, 0.5)]
BOTH = Cutoff(CardScore(Scorecard.of([Input(LATE, "number"), Input(DEBT, "number")], _LATE_AND_IN_DEBT, 1.0)), 0.0)


def corrected(higher_is_better=True):
    debt = (Bin("range", None, 0.5), Bin("range", 0.5, None, points=0.07), Bin("missing", points=0.013))
    lines = [(Bin("range", label="score"), MISSING), debt]
    card = Scorecard.of([Input("score", "number"), Input(DEBT, "number")], lines, 0.0, corrects=True)
    return CardScore(card, higher_is_better)


def scored(frame):
    """Scores of seven decimals, a tenth of which are half-way between two of six."""
    score = np.random.default_rng(4).integers(10**7, size=len(frame)) / 1e7
    return frame.assign(
        score=np.select([frame.id % 23 == 5, frame.id % 29 == 0, frame.id % 43 == 0], [np.nan, -9, 7], score)
    )


@cache
def study(trains=False):
    column = {"score": {"missing": [-9], "recode": {"7": 0.9}}, HOME: {"recode": {"old name": "Owner"}}}
    column |= {"income": {"missing": [99999999]}, "term": {"recode": {"open": 120}}}
    return run_on(
        scored(loans(3000)).fillna({"score": 0.5}),
        {"id": "id", "missing": ["?"]},
        existing=None if trains else {"score": "score", "cutoff": 0.3},
        model={"exclude": ["score"] * trains},
        outcome=REPAID,
        money={"gain": 1, "loss": 2},
        column=column,
        repair={"attribute": "group", "criterion": "demographic_parity", "limits": [0.1], "methods": ["cutoff"]},
    )


def by_hand(rule):
    found, names = study(), list(rule.columns())
    return replace(
        saved_policy(found, "existing"),
        policy=Policy("cutoff", 1.0, "selection", rule),
        schema=found.schema(names),
        baseline=found.monitoring.usual.only(names),
        wording={LATE: "Late payments"},
    )


def own_score(existing):
    column = {"term": {"recode": {"open": 120}}}
    found = run_on(loans(500), {"missing": ["?"]}, existing=existing, outcome=REPAID, column=column)
    return found.candidates["existing"].policy.rule.score


def rule_of(kind, folder):
    (folder / "points.csv").write_text(POINTS, encoding="utf-8")
    card = Cutoff(own_score({"model": str(folder / "points.csv"), "cutoff": 1, "higher_is_better": False}), 545.0)
    return {
        "column": lambda: Cutoff(OWN, 0.30000005).within(Reach(None, (NOT_LATE, HOUSED))),
        "corrected": lambda: Cutoff(corrected(), 0.4).within(Reach(Cutoff(OWN, 0.37), (NOT_LATE,))),
        "everyone": lambda: Cutoff(card.score, math.inf).within(
            Reach(Cutoff(corrected(False), 0.7), (NEAR, HOUSED, BOTH))
        ),
        "trees on a card": lambda: study(True).candidates["blind"].policy.rule.within(Reach(card, (NOT_LATE,))),
        "card on trees": lambda: card.within(Reach(Cutoff(own_score(own_trees(folder, "lightgbm")), 0.3), (HOUSED,))),
    }[kind]()


def book(rows, seed):
    """A lender that marks down a proxy, refuses the late and the lodgers, and sees only its own loans' outcomes."""
    draw = np.random.default_rng(seed)
    young, income, debt = draw.random(rows) < 0.4, draw.integers(10, 90, rows), draw.integers(100, size=rows)
    proxy, late = (draw.random(rows) < np.where(young, 0.7, 0.1)) * 1, draw.poisson(0.2, rows)
    home = draw.choice(["owner", "tenant", "lodger"], rows, p=[0.5, 0.42, 0.08]).astype(object)
    home[::1500] = RARE
    score = 500 + 10 * (income // 10) - 5 * (debt // 10) - 25 * proxy
    approved = (score >= 500) & (late < 1) & np.isin(home, ["owner", "tenant"])
    repaid = draw.random(rows) < expit(2.5 + (score + 25 * proxy - 500) / 25 - late)
    inputs = {"income": income, "debt": debt, "check_casher": proxy, "late": late, "home": home, "score": score}
    facts = {"group": np.where(young, "b", "a"), "approved": approved * 1, "repaid": np.where(approved, repaid, np.nan)}
    return pd.DataFrame(inputs | facts | {"id": np.arange(rows)})


def run_of(kind, folder):
    frame, existing = book(6000, 0), {"score": "score"}
    if kind == "run on a card":
        lines = [f"income,,{x - 1},{x + 9},,{x}" for x in range(10, 90, 10)]
        lines += [f"debt,,{x - 1},{x + 9},,{-x / 2}" for x in range(0, 100, 10)]
        lines += ["(base),,,,,500", "check_casher,,,0,,0", "check_casher,,0,,,-25"]
        (folder / "points.csv").write_text("\n".join(["input,bin,low,high,values,points", *lines]))
        frame, existing = frame.drop(columns="score"), {"model": str(folder / "points.csv")}
    return run_on(
        frame,
        {"id": "id"},
        existing=existing | {"decision": "approved", "approved": [1], "cutoff": 500},
        outcome=REPAID,
        money={"gain": 1, "loss": 8},
        repair={"attribute": "group", "criterion": "demographic_parity", "limits": [0.08], "methods": ["drop_input"]},
    )


BY_HAND, RUNS = (
    ["column", "corrected", "everyone", "trees on a card", "card on trees"],
    ["run on a card", "run on a column"],
)


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    @cache
    def of(kind):
        folder = tmp_path_factory.mktemp("reach")
        if kind in RUNS:
            found = run_of(kind, folder)
            save_project(Project(found.study, found), folder / "p.fairdesk")
            policy = saved_policy(found, found.chosen[0])
            assert saved_policy(load_project(folder / "p.fairdesk").results, policy.name).policy == policy.policy
        else:
            policy = by_hand(rule_of(kind, folder))
        (folder / "p.fairpolicy").write_bytes(policy_bytes(policy))
        assert fairdesk.load_policy(folder / "p.fairpolicy").policy == policy.policy
        fairdesk.deploy(folder / "p.fairpolicy", folder)
        return policy, folder

    return of


def with_reach(policy, reach):
    return replace(policy, policy=replace(policy.policy, rule=policy.policy.rule.within(reach)))


def new_applicants(kind):
    if kind in BY_HAND:
        return scored(awkward(500))
    frame = book(500, 1).drop(columns=["group", "approved", "repaid"])
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.04).assign(id=frame.id)


PAIRS = [(kind, system) for kind in BY_HAND + RUNS for system in ("sqlite", "duckdb", "postgresql", "pypmml")]


@pytest.mark.parametrize(("kind", "system"), [*PAIRS, *((kind, "libreoffice") for kind in BY_HAND[:3] + RUNS)])
@pytest.mark.slow
def test_decides_as_apply_does(kind, system, deployed, request):
    (policy, folder), frame = deployed(kind), new_applicants(kind)
    decide = request.getfixturevalue("by_postgresql") if system == "postgresql" else getattr(systems, f"by_{system}")
    if system == "libreoffice":
        # A spreadsheet rounds a half away from zero.
        frame = frame.round({"score": 6})
    expected = policy.decide(frame)
    assert 50 < expected.approved.sum() < with_reach(policy, Reach()).decide(frame).approved.sum()
    if kind == "card on trees":
        rule = policy.policy.rule
        alone, floored = (with_reach(policy, x).decide(frame).approved for x in (Reach(), Reach(rule.reach.floor)))
        expected.loc[alone > floored, "reason_1":"reason_4"] = None
    systems.check_alike(decide(folder, frame), expected)
    cases = systems.read_csv(folder / "test_cases.csv")
    systems.check_alike(decide(folder, cases[["id", *policy.columns]]), cases)


@pytest.mark.parametrize("kind", BY_HAND + RUNS)
def test_the_cases_catch_a_system_that_leaves_out_any_condition(kind, deployed):
    policy, folder = deployed(kind)
    cases, reach = pd.read_csv(folder / "test_cases.csv"), policy.policy.rule.reach
    assert list(cases)[1 : len(policy.columns) + 1] == list(policy.columns)
    for each in reach.conditions:
        others = Reach(None, tuple(x for x in reach.conditions if x is not each))
        assert (with_reach(policy, others).decide(cases).approved > cases.approved).any()


def test_the_cases_sit_on_the_floor_and_the_corrected_cutoff_and_just_under(deployed):
    cases = pd.read_csv(deployed("corrected")[1] / "test_cases.csv").query("needs_text == 0")
    assert {0.37, 0.369999} <= set(cases.score.astype(float))
    assert {0.4, 0.399999} <= set(cases.policy_score)
    assert {1, 1.00000001} <= set(cases[LATE].astype(float))


def test_the_sql_states_the_reach_and_never_names_a_dropped_input(deployed):
    policy, folder = deployed("run on a card")
    assert policy.policy.dropped_from_own == ("check_casher",)
    assert 'next to no loan where "late" is over 0' in systems.sql_of(folder).replace("\n--", "")
    assert all(
        "check_casher" not in (folder / x).read_text("utf-8") for x in ("policy.sql", "policy.pmml", "test_cases.csv")
    )


@pytest.mark.parametrize("kind", RUNS)
def test_a_bound_stores_no_rare_value_and_warns_of_no_category(kind, deployed):
    policy, folder = deployed(kind)
    assert "home" in policy.policy.rule.reach.columns()
    for name in ("p.fairpolicy", "p.fairdesk", "scorecard.xlsx"):
        with ZipFile(folder / name) as parts:
            assert not any(b"quill" in parts.read(each).lower() for each in parts.namelist())
    assert policy.decide(book(500, 1)).attrs["unseen_categories"] == {}


def test_the_reasons_and_warnings_of_a_corrected_score_and_its_reach(deployed):
    lines = [
        (0.9, 0.1, 0),
        (0.1, 0.1, 0),
        (0.35, 0.9, 0),
        (0.9, 0.1, 2),
        (None, 0.1, 0),
        (0.9, 0.1, None),
        (0.9, None, 0),
    ]
    decided = deployed("corrected")[0].decide(pd.DataFrame(lines, columns=["score", DEBT, LATE]))
    assert decided.approved.tolist() == [1, 0, 0, 0, 0, 1, 1]
    assert decided.reason_1[1:5].tolist() == ["score", "score", "Late payments", 'No score in the column "score"']
    assert decided.review.tolist() == [0, 0, 0, 0, 1, 1, 1]
    said = " ".join(decided.attrs["notes"])
    assert '"score" has no score in 1 row' in said
    assert f'"{LATE}" has no usable value in 1 row' in said
    assert "least favourable" not in said


def test_a_blank_that_a_floor_or_a_bound_refuses_is_named(deployed):
    frame = scored(loans(2)).assign(score=[None, 0.1], region=[1, None], **{HOME: "Owner"})
    decided = deployed("everyone")[0].decide(frame)
    assert decided.reason_1.tolist() == ['No score in the column "score"', 'No usable value in the column "region"']
    assert decided.review.tolist() == [1, 1]


def test_the_pmml_names_the_condition_that_fails_and_no_corrected_input(deployed):
    frame = pd.DataFrame([(0.1, 0.9, 0), (0.9, 0.1, 2), (0.9, 0.1, 0)], columns=["score", DEBT, LATE])
    found = systems.by_pypmml(deployed("corrected")[1], frame)
    assert found.out_of_reach.fillna("").tolist() == ["score", "Late payments", ""]
    assert found.reason_1[0] == "score"


def test_the_workbook_stores_each_total_and_is_left_out_where_the_floor_is_trees(deployed):
    folder = deployed("corrected")[1]
    heading, *lines = openpyxl.load_workbook(folder / "scorecard.xlsx", data_only=True)["applicants"].values
    stored = pd.DataFrame(lines, columns=heading)
    policy_score, floor, late = (pd.to_numeric(stored[x]) for x in ("policy_score", "reach 1", "reach 2"))
    assert ((policy_score >= 0.4) & (floor >= 0.37) & (late >= 0)).tolist() == (stored.approved == 1).tolist()
    folder = deployed("card on trees")[1]
    assert "no workbook" in systems.sql_of(folder)
    assert not (folder / "scorecard.xlsx").exists()
