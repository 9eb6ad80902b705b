import pytest

from fairdesk.engine.base import FairDeskError
from tests.engine.lender import REPAIR, study_of


def test_a_percentage_in_quotes_is_a_fraction():
    study = study_of(
        "trained",
        money={"gain": "10 %", "loss": "exposure"},
        thresholds={"impact_ratio": "80%"},
        repair=REPAIR | {"limits": ["2,5 %", 0.1], "confidence": "90 %"},
    )
    assert (study.money.gain, study.money.loss, study.thresholds) == (0.1, "exposure", {"impact_ratio": 0.8})
    assert (study.repair.limits, study.repair.confidence) == ((0.025, 0.1), 0.9)


@pytest.mark.parametrize("changes", [{"thresholds": {"price_gap": "0.25 %"}}, {"money": {"gain": "0 %"}}])
def test_a_percentage_in_doubt_or_out_of_range_is_refused(changes):
    with pytest.raises(FairDeskError, match="cannot be"):
        study_of("trained", **changes)
