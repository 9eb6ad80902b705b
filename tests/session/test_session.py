from functools import cache

import pytest

from fairdesk.engine.base import ENGLISH, Progress
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.run import run
from fairdesk.session.data_profile import profile_data
from fairdesk.session.draft import Draft
from fairdesk.session.regrouping import regrouped, renamed
from fairdesk.session.slider import slider_for
from tests.engine.lender import REPAIR, loans, study_of, written

CROSSED = {
    "attribute": [{"column": "age"}, {"column": "sex"}, {"cross": ["age", "sex"]}],
    "repair": {"attribute": "age", "groups": ["30", "40"]},
}


@cache
def run_at(section, cutoff):
    changes = (
        {"existing": {"score": "bureau", "cutoff": cutoff}} if section == "existing" else {"model": {"cutoff": cutoff}}
    )
    study = study_of("trained", data={"segment": "home"}, repair=REPAIR | {"methods": ["flip"]}, **changes)
    return run(study, table_from_frame(loans(), study.column, study.data.missing, id="id"), Progress())


@pytest.mark.slow
@pytest.mark.parametrize(("section", "start", "moved"), [("existing", 620, 655), ("model", 0.8, 0.6)])
def test_the_slider_gives_the_figures_of_a_whole_run_at_that_cutoff(section, start, moved):
    first, again = run_at(section, start), run_at(section, moved).results
    slid, policy = slider_for(first.rows, first.results).at(moved, "rent")
    for attribute in ("age", "sex"):
        for segment in (None, "rent"):
            own, whole = (each.audit(policy, attribute, segment) for each in (slid, again))
            assert own.counts == whole.counts != first.results.audit(policy, attribute, segment).counts
            assert own.disparities == whole.disparities
    assert slid.base.gap == again.base.gap
    assert slid.base.tune == again.base.tune


def test_removing_an_attribute_removes_what_names_it():
    draft = Draft(CROSSED).with_attribute(0, None)
    assert draft.settings == {"attribute": [{"column": "sex"}]}


def test_renaming_an_attribute_is_followed_by_its_intersection_and_its_repair():
    draft = Draft(CROSSED).with_attribute(0, {"column": "age", "name": "Age"})
    assert draft.labels == ["Age", "sex", "Age × sex"]
    assert draft.get(("repair", "attribute")) == "Age"


def test_another_outcome_column_forgets_which_value_meant_repaid():
    draft = Draft({"outcome": {"column": "paid", "good": [1]}}).set(("outcome", "column"), "defaulted")
    assert draft.settings == {"outcome": {"column": "defaulted"}}


def test_regrouping_leaves_unlisted_values_where_they_were():
    attribute = {"column": "race", "groups": {"Asian": [2, 21], "White": [5]}, "unknown": [7], "reference": "White"}
    changed = regrouped(attribute, [("2", 10, "Asian"), ("5", 30, "White")], {"2": "Asian", "5": "Majority"})
    assert changed["groups"] == {"Asian": ["2", 21], "Majority": ["5"]}
    assert (changed["unknown"], changed["reference"]) == ([7], "Majority")


def test_the_reference_follows_a_renamed_band():
    attribute = {"column": "age", "groups": {"a": "<35", "b": ">=35"}, "reference": "b"}
    changed = renamed(attribute, {"a": ("young", "<30"), "b": ("old", ">=30")})
    assert (changed["groups"], changed["reference"]) == ({"young": "<30", "old": ">=30"}, "old")


def test_suggested_bands_leave_no_one_out_and_part_the_elderly(tmp_path):
    frame = loans()
    draft = Draft({"data": {"file": str(written(frame, tmp_path / "loans.csv"))}})
    data_profile = profile_data(draft, None, Progress())
    sizes = data_profile.grouped(data_profile.suggest("age", ENGLISH), "attribute.0").sizes
    assert "unknown" not in sizes
    assert sizes["62 and over"] == (frame.age >= 62).sum()
    assert sum(sizes.values()) == len(frame)
    assert profile_data(draft, data_profile, Progress()) is data_profile
