"""A lender's real file: only the loans that were made have an outcome."""

import numpy as np
import pytest

from fairdesk.engine.base import ENGLISH, Progress
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.report.summary import summarise
from fairdesk.engine.run import run
from fairdesk.session.slider import slider_for
from tests.engine.lender import OWN, REPAIR, loans, results_for, study_of
from tests.engine.remedies.lending import table_of

CUTOFF = REPAIR | {"methods": ["cutoff"]}


@pytest.fixture(scope="module")
def frame():
    every = loans()
    overridden = np.where(np.arange(len(every)) % 20, every.granted, np.where(every.granted == "yes", "no", "yes"))
    return every.assign(granted=overridden, status=every.status.where(overridden == "yes"))


def sentences(results):
    summary = summarise(results)
    return " ".join(ENGLISH.render(each.message) for each in (*summary.scope, *summary.remedies, *summary.causes))


def test_no_remedy_is_offered_for_a_gap_that_cannot_be_seen(frame):
    results = results_for(study_of("decided", repair=CUTOFF), frame)
    assert list(results.candidates) == ["existing"]
    assert "nobody knows which of them were good" in sentences(results)


def test_approving_the_refused_is_not_recommended_as_if_it_were_free(frame):
    results = results_for(study_of("decided", repair=CUTOFF | {"criterion": "demographic_parity"}), frame)
    verdict = results.remedies.verdicts[-1]
    choice = results.candidates[verdict.choices["cutoff"]]
    test = frame[frame.part == "test"]
    approved = test[test.bureau >= choice.policy.setting]
    assert (approved.granted == "yes").all()
    assert verdict.recommended is None
    lenient = min((x for x in results.candidates.values() if x.policy.setting), key=lambda x: x.policy.setting)
    approved = test[test.bureau >= lenient.policy.setting]
    approved = approved[lenient.policy.rule.approval(Applicants(table_of(approved))) > 0]
    assert lenient.cautions[0].values["share"] == pytest.approx((approved.granted == "no").mean())
    assert lenient.costing.stressed < lenient.costing.estimated == lenient.total.revenue_per_applicant


def test_another_cutoff_on_the_slider_shows_no_error_rate(frame):
    study = study_of("audit")
    done = run(study, table_from_frame(frame, study.column, study.data.missing, id="id"), Progress())
    moved, policy = slider_for(done.rows, done.results).at(640)
    young = moved.audit(policy, "age").counts["young"]
    assert young.rate("tpr") is None
    assert young.rate("approval_rate") == pytest.approx((frame.bureau[frame.age < 35] >= 640).mean())


def test_a_reversed_outcome_and_a_slipped_cutoff_are_pointed_out():
    study = study_of("audit", outcome={"column": "status", "good": "defaulted"}, existing=OWN | {"cutoff": 6200})
    results = results_for(study, loans())
    assert "ranks backwards" in sentences(results)
    assert "limit.cutoff_outside" in [each.key for each in results.warnings]
    assert "ranks backwards" not in sentences(results_for(study_of("audit"), loans()))
