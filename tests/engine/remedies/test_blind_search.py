import pytest

from fairdesk.engine.base import ENGLISH
from fairdesk.engine.policies.models.store import ModelStore
from fairdesk.engine.policies.models.trainer import FOLDS
from fairdesk.engine.remedies.blind_search import blind_search
from tests.engine.remedies.lending import policies, problem_of, set_up, simulate


@pytest.fixture(scope="module")
def search():
    store = ModelStore()
    problem = problem_of(set_up(simulate(8000), store, repair={"limits": [0.08], "base": "full"}))
    assert problem.today.gap  # The base is fitted in folds before the search is.
    before = store.fits
    return problem, policies(blind_search, problem), store.fits - before


def test_drops_the_input_that_drives_the_gap_and_meets_the_limit(search):
    problem, found, _ = search
    measured = {serial: problem.assess(policy.rule) for serial, policy in found.items()}
    meeting = [serial for serial in found if measured[serial].gap <= 0.08]
    best = max(meeting, key=lambda serial: measured[serial].revenue_per_applicant)
    assert "tenure" not in found[best].rule.columns()
    assert '"tenure"' in ENGLISH.render(found[best].change)
    assert measured[best].revenue_per_applicant > 0.6 * problem.assess(problem.base).revenue_per_applicant


def test_every_model_tried_is_on_record_with_its_own_change(search):
    _, found, fits = search
    assert list(found) == list(range(1, len(found) + 1))
    assert len({ENGLISH.render(policy.change) for policy in found.values()}) == len(found)
    # The first is the blind baseline, which was trained before the search. Each is fitted again in folds.
    assert len({ENGLISH.render(policy.change.values["model"]) for policy in found.values()}) * (1 + FOLDS) == fits + 1


def test_no_model_reads_the_attribute_even_where_the_base_does(search):
    problem, found, _ = search
    assert "cohort" in problem.base.columns()
    assert not any("cohort" in policy.rule.columns() for policy in found.values())
    assert {policy.attribute_use for policy in found.values()} == {"selection"}


def test_a_single_input_is_never_dropped():
    found = policies(blind_search, problem_of(set_up(simulate(2000)[["tenure", "cohort", "repaid"]])))
    assert {tuple(policy.rule.columns()) for policy in found.values()} == {("tenure",)}


def test_says_so_when_there_is_no_input():
    frame = simulate(2000)[["income", "cohort", "repaid"]]
    (message,) = blind_search(problem_of(set_up(frame, existing={"score": "income", "cutoff": 0})))
    assert message.key == "method.needs_inputs"
