"""The window on a file whose refused applicants have no outcome."""

import pytest

from tests.engine.lender import OWN
from tests.engine.report.test_advice import booked


@pytest.mark.slow
def test_one_press_gives_the_proposal_and_its_limit_is_a_ratio(user, tmp_path):
    user.open_study(
        tmp_path, "audit", booked().head(5000), existing=OWN | {"cutoff": 640}, money={"gain": 1, "loss": 4}
    )
    page = user.page("options")
    user.click("Look for remedies by age")
    state, page = user.state, user.page("options")
    assert state.draft.get(("repair",)) == {"attribute": "age"}
    assert "The proposal: " in user.visible_text(page)
    assert page.table.view.policies[0] == state.results.proposal.policy
    assert "≥ 0.80" in [each.text() for each in page.limits]

    user.click("Choose this policy")
    assert (state.chosen, state.project().limit) == (state.results.proposal.policy, state.results.proposal.limit)

    assert user.field("Ratio of at least").placeholderText() == "0.6; 0.8; 0.9"
    assert user.field("Confidence").currentText() == "90.0%"
    user.type("Ratio of at least", "0.85; 90%")
    user.type("Odds of the denied", "1; 3")
    assert state.draft.get(("repair",)) == {"attribute": "age", "limits": [0.15, 0.1], "unknown_odds": [1, 3]}

    panel = next(each for each in user.panels.values() if hasattr(each, "methods"))
    for box in [each for each in panel.methods.values() if each.isChecked()]:
        box.click()
    assert "at least one method" in user.visible_text(panel)
    assert state.draft.get(("repair", "methods")) == [name for name, box in panel.methods.items() if box.isChecked()]
