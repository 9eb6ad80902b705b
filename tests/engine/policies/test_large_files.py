import lightgbm as lgb
import pandas as pd
import pytest

import fairdesk
from fairdesk.engine.policies.models import training, tree_model
from fairdesk.engine.policies.models.training import ModelSpec, fit
from fairdesk.engine.portfolio import portfolio
from tests.engine.lender import loans, results_for, results_of, study_of
from tests.engine.remedies.lending import set_up, simulate


@pytest.mark.slow
def test_the_short_cuts_for_large_files_change_no_figure(monkeypatch):
    plain = fairdesk.result_tables(results_of("trained"))
    monkeypatch.setattr(portfolio, "MOST_ROWS_COPIED", 0)
    monkeypatch.setattr(tree_model, "ROWS_FOR_QUICK_SCORER", 0)
    for name, table in fairdesk.result_tables(results_for(study_of("trained"), loans())).items():
        pd.testing.assert_frame_equal(table, plain[name], check_exact=True, obj=name)


def test_many_rows_get_fewer_rounds_unless_the_schedule_is_already_short(monkeypatch):
    context = set_up(simulate(2000))
    rows = context.trainer.job(context.roles.blind).rows
    short = fit(rows, ModelSpec("article", 4))
    assert lgb.Booster(model_str=fit(rows, ModelSpec())).num_trees() > 5
    monkeypatch.setattr(training, "MANY_ROWS", 500)
    monkeypatch.setattr(training, "ROUNDS_ON_MANY_ROWS", 5)
    assert lgb.Booster(model_str=fit(rows, ModelSpec())).num_trees() == 5
    assert fit(rows, ModelSpec("article", 4)) == short
