import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from fairdesk.engine.base import ENGLISH, CancelledError, Progress
from fairdesk.engine.policies.baselines import trained_policies
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.inputs import learn_input
from fairdesk.engine.policies.models.store import ModelStore
from fairdesk.engine.policies.models.training import ModelSpec, TrainingRows, TrainingSet, article_objective, fit
from tests.engine.remedies.lending import set_up, simulate, table_of


def blind(frame, store=None, **sections):
    context = set_up(frame, store, **sections)
    return context, trained_policies(context.trainer, context.roles)[1]


def test_article_objective_by_hand():
    # A good loan approved, a bad one approved, and a good one refused in each of the two weighted groups.
    examples = TrainingSet(np.zeros((4, 1), np.float32), np.array([1.0, 0, 1, 1]), np.ones(4))
    rows = TrainingRows(examples, None, (), np.array([1, 1, 1, -1], np.int8))
    gradient, hessian = article_objective(rows, cost=10, factor=2)(np.log([4, 4, 0.25, 0.25]), None)
    assert gradient == pytest.approx([-0.2, 8, -0.16, -0.04], rel=1e-5)
    assert hessian == pytest.approx([0.16, 1.6, 0.032, 0.008], rel=1e-5)


@pytest.mark.parametrize(("impute", "stand_in"), [(False, np.nan), (True, 1)])
def test_a_category_that_was_not_among_the_fit_rows_is_missing(impute, stand_in):
    seen = table_of(pd.DataFrame({"channel": ["web", "shop", "web"]})).column("channel")
    new = table_of(pd.DataFrame({"channel": ["Web", "phone", None, "shop"]}))
    np.testing.assert_equal(
        learn_input(seen, np.ones(3), impute, {"web", "shop"}).encode(new), [1, stand_in, stand_in, 0]
    )


def test_other_money_trains_nothing_again_and_a_fresh_store_gives_the_same_model():
    frame, store = simulate(2000), ModelStore()
    model, fits = blind(frame, store)[1].rule.score.model, store.fits
    assert blind(frame, store, money={"loss": 9})[1].rule.score.model == model
    assert store.fits == fits > 0
    assert blind(frame)[1].rule.score.model == model


def test_contributions_add_up_to_the_margin():
    context, policy = blind(simulate(2000))
    applicants, model = Applicants(context.test.table, context.store.predictions), policy.rule.score.model
    assert applicants.contributions(model).sum(axis=1) == pytest.approx(applicants.margins(model))


def test_a_fit_stops_when_cancelled():
    context, progress = set_up(simulate(500)), Progress()
    progress.cancel()
    with pytest.raises(CancelledError):
        fit(context.trainer.job(context.roles.blind).rows, ModelSpec(), progress.check)


def test_tuning_comes_closer_to_the_true_chances():
    frame, new = simulate(4000), simulate(4000, seed=1)

    def error(context, policy):
        margins = context.trainer.applicants(table_of(new)).margins(policy.rule.score.model)
        return np.mean((expit(margins) - new.chance) ** 2)

    context, tuned = blind(frame, model={"tune": True})
    assert error(context, tuned) < 0.9 * error(*blind(frame))
    assert " = " in ENGLISH.render(tuned.change)


def test_an_in_sample_study_is_not_tuned_on_its_own_rows():
    frame, split = simulate(1000), {"in_sample": True}
    _, asked = blind(frame, split=split, model={"tune": True})
    assert asked.rule == blind(frame, split=split)[1].rule
    assert asked.change.key == "change.not_tuned"
