import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest

from fairdesk.engine.base import say
from fairdesk.engine.policies.group_rules import CutoffShare, Flip, FlipRates, GroupCutoffs
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.tree_model import TreeModel
from fairdesk.engine.policies.rules import BreakEven, Cutoff
from fairdesk.engine.policies.saved import random_draws
from fairdesk.engine.policies.scores import Amount, ColumnScore, ModelScore, Payoffs
from fairdesk.engine.policies.tilt import GroupAdjustment, Tilt, margin_contributions
from fairdesk.engine.portfolio.groups import GroupRule
from fairdesk.engine.reading.loading import table_from_frame
from tests.engine.lender import loans, results_of

SEX = GroupRule("sex", "sex", groups={"F": ("F",), "M": ("M",)})
BUREAU = Cutoff(ColumnScore("bureau"), 600)
EVEN = Payoffs(Amount(1.0), Amount(1.0), Amount(1.0))


def applicants(**columns):
    return Applicants(table_from_frame(pd.DataFrame(columns)))


def step(name, off, on):
    """A model whose output is `off` where the column is 0 and `on` where it is 1, which are equally common."""
    cells = np.tile([[0.0], [1.0]], (50, 1))
    settings = {"objective": "regression", "learning_rate": 1, "num_threads": 1, "verbose": -1}
    booster = lgb.train(settings, lgb.Dataset(cells, np.where(cells[:, 0], on, off)), 1)
    return TreeModel((Input(name, "number"),), booster.model_to_string())


def test_a_refusal_by_the_tilt_names_the_input_behind_the_tilt():
    # The score is above average, and approves: 2σ(1) − 1 = 0.462. The tilt takes σ(3) = 0.953 off.
    rule = Tilt(ModelScore(step("debt", 1, -1)), EVEN, (GroupAdjustment("all", step("tenure", -3, 3), (0.0, -1.0)),))
    refused = applicants(debt=[0], tenure=[1])
    assert rule.approval(refused).tolist() == [0]
    parts = {name: part[0] for name, part in margin_contributions(rule, refused).items()}
    assert parts == pytest.approx({"debt": 0.4621, "tenure": 0.5 - 0.9526}, abs=1e-3)
    assert rule.reasons(refused) == [("tenure",)]


def test_a_large_loss_is_a_reason_although_no_model_reads_it():
    rule = BreakEven(ModelScore(step("debt", 2, 0)), Amount(1.0), Amount(2.0, "loss"))
    assert rule.reasons(applicants(debt=[0, 1], loss=[30, 1.5])) == [("loss",), ("debt",)]


def test_the_parts_add_up_to_the_margin_less_one_constant():
    results = results_of("per_loan")
    rule = results.candidates["blind_tilt-0.03"].policy.rule
    assert len(rule.adjustments) == 2
    rows = Applicants(results.schema(rule.columns()).from_frame(loans(100, 5), rule.columns()))
    margin = rule.margin([rows.margins(model) for model in rule.models], rows.table)
    assert np.ptp(margin - sum(margin_contributions(rule, rows).values())) < 0.01 * margin.std()


def test_a_refusal_with_nothing_against_it_still_has_a_reason():
    rule = Cutoff(ModelScore(step("debt", 1, -1)), 0.99)
    assert rule.reasons(applicants(debt=[0, 1])) == [(say("refusal.cutoff"),), ("debt",)]


def test_a_flip_blames_the_lot_only_where_the_base_approved():
    rule = Flip(BUREAU, SEX, {"M": FlipRates(0.5, 0.0), "F": FlipRates(1.0, 0.2)})
    reasons = rule.reasons(applicants(sex=["M", "M", "F", None], bureau=[700, 500, 500, 500]))
    assert reasons == [(say("refusal.flip_by_lot", group="M", attribute="sex"),), *[("bureau",)] * 3]


def test_a_groups_own_cutoff_is_named():
    rule = GroupCutoffs(BUREAU, BUREAU.score, SEX, {"M": (CutoffShare(620, 0.5), CutoffShare(680, 0.5))})
    assert rule.reasons(applicants(sex=["M", "M", "F"], bureau=[610, 650, 500])) == [
        (say("refusal.group_cutoffs", group="M", attribute="sex"), "bureau"),
        (say("refusal.group_cutoffs_by_lot", group="M", attribute="sex"), "bureau"),
        ("bureau",),
    ]


def test_lots_are_even_and_change_with_the_seed():
    table = table_from_frame(pd.DataFrame({"id": range(10_000)}), id="id")
    first, second = (random_draws(table, table.column("id"), (), seed) for seed in (0, 1))
    assert np.histogram(first, 10, (0, 1))[0] == pytest.approx([1000] * 10, abs=100)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.04
