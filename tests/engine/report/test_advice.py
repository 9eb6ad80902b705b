"""One proposal, its pilot, its ranges, and the impact ratio, as the reader gets them."""

from dataclasses import replace
from functools import cache

import pytest

from fairdesk import load_policy
from fairdesk.engine.base import ENGLISH, Translator, say
from fairdesk.engine.base.i18n import RATIO, wording
from fairdesk.engine.deployment.decisions import saved_policy
from fairdesk.engine.exhibits.phrases import in_terms_of
from fairdesk.engine.monitoring.limit import judge_pilot
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.monitoring.period_summary import period_headlines
from fairdesk.engine.project.file import ProjectFile, load_project
from fairdesk.engine.remedies.proposal import Pilot
from fairdesk.engine.report import proposal
from fairdesk.engine.report.scorecards import scorecard_view
from fairdesk.engine.report.summary import remedy_headlines
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.export.bundle import policy_files, project_brief, project_report
from tests.engine.lender import OWN, loans, results_for, study_of, written
from tests.engine.report.reports import first_page, project_of, words

PILOT = Pilot(140, 0.2, 3, 12, (0.05, 0.1, 0.2), 40_000.0, 660_000.0)


def booked(seed=0):
    """Today's score also rewards age, which says nothing more of the risk. The refused have no outcome."""
    frame = loans(9000, seed)
    frame["tenure"] = (frame["age"] + 8 * frame["noise"]).round()
    frame["bureau"] += 2 * (frame["tenure"] - 47)
    frame["granted"] = (frame["bureau"] >= 640).map({True: "yes", False: "no"})
    return frame.assign(status=frame["status"].where(frame["granted"] == "yes"))


@cache
def advised():
    repair = {"attribute": "age", "methods": ["drop_input", "cutoff", "scorecard_search"]}
    return results_for(study_of("decided", existing=OWN | {"cutoff": 640}, repair=repair), booked())


def with_remedies(results, **changes):
    return replace(results, remedies=replace(results.remedies, **changes))


def with_candidate(results, name, **changes):
    return replace(results, candidates=results.candidates | {name: replace(results.candidates[name], **changes)})


def piloted():
    return with_remedies(advised(), proposals=(replace(advised().proposal, pilot=PILOT),))


def brief(results, **changes):
    return words(project_brief(project_of(results, **changes), ENGLISH).blocks)


def terminal(results):
    return [in_terms_of(results, ENGLISH).render(each.message) for each in remedy_headlines(results)]


@pytest.mark.slow
def test_the_brief_and_the_terminal_open_on_the_proposal_with_its_ranges():
    results = advised()
    own, text = results.candidates[results.proposal.policy], brief(results)
    assert terminal(results)[0].startswith("The proposal: ")
    assert f"({own.name})" in terminal(results)[0]
    assert "less discriminatory alternative" in text
    assert f"({own.kept.low:.1%} to {own.kept.high:.1%}, allowing for the unknown outcomes)" in text
    assert f"({own.bad_rate_estimate.low:.1%} to {own.bad_rate_estimate.high:.1%})" in text.replace("\xa0", " ")
    assert f"Impact ratio by age | {1 - results.base.gap.value:.3f} | {1 - own.gap.value:.3f}" in text
    assert 'Approved in "young"' in text
    assert "with the unknown outcomes estimated, the equal opportunity difference" in text


def test_a_pilot_is_asked_for_in_place_of_adoption():
    page = words(first_page(project_brief(project_of(piloted()), ENGLISH)))
    assert "book 140 loans at random" in page
    assert "about 3 months, and the outcomes 12 more. It could lose 660,000 at most, and 40,000 at the" in page
    assert "Adopt" not in page


def test_with_no_proposal_a_recommendation_does_not_take_its_place():
    text = brief(with_remedies(advised(), proposals=(), no_cost=None))
    assert "No remedy is proposed" in text
    assert "policies were tried" in text
    assert "No fairer policy that costs nothing" in text
    assert "The proposal" not in text


@pytest.mark.parametrize("fault", ["harm", "tune", "out_of_reach"])
def test_a_harmful_choice_is_never_to_be_adopted(fault):
    name = advised().proposal.policy
    tune = replace(advised().candidates[name].tune, harm=say("harm.wider"))
    results = with_candidate(advised(), name, **{fault: {"harm": tune.harm, "tune": tune, "out_of_reach": 0.3}[fault]})
    text, view = brief(results, chosen=name), proposal.options_at(results, proposal.verdict_at(results))
    assert "FairDesk advises against this policy" in text
    assert "Adopt" not in text
    assert view.lines[view.policies.index(name)][-1].render(ENGLISH).startswith("not advised: ")


def test_a_withdrawn_recommendation_does_not_return_at_another_limit():
    verdict = next(each for each in advised().verdicts if each.recommended)
    name, why = verdict.recommended, say("verdict.withdrawn", harm=say("harm.limit"))
    results = with_candidate(advised(), name, gap=Estimate(0.9, verdict.limit + 0.02, 0.95))
    results = with_remedies(
        results, verdicts=(verdict.without(why),), proposals=(), no_cost=None, withdrawn=why, overturned={name: why}
    )
    assert "A recommendation was withdrawn" in terminal(results)[0]
    assert proposal.policy_at(results, verdict.limit + 0.03) != name
    for view in (proposal.options_at(results, results.verdicts[0]), proposal.choices_with_status(results)):
        assert view.lines[view.policies.index(name)][-1].render(ENGLISH) == "withdrawn: it breaks its limit"


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_report_gives_no_limit_on_the_impact_ratio_in_points(language):
    text = words(project_report(project_of(advised()), Translator(language)).blocks)
    assert {"en": "a ratio of at least 0.80", "fr": "un ratio d’au moins 0,80"}[language] in text
    assert not [each for each in ("20.0 points", "20,0 points", "||", "on the tune rows its") if each in text]


def test_a_stored_message_is_worded_by_the_criterion_unless_it_names_its_own():
    ratios, gap = ENGLISH.under(RATIO), say("headline.gap", value=0.3, span=(0.25, 0.4))
    assert ENGLISH.render(gap) == "a gap of 30.0 points (95% interval 25.0 to 40.0)"
    assert ratios.render(gap) == "an impact ratio of 0.700 (95% interval 0.600 to 0.750)"
    other = say("caution.widens", attribute="sex", before=0.1, after=0.2, gap=say("criterion.equal_opportunity"))
    assert "from 10.0 to 20.0 points" in ratios.render(other)
    for language in ("en", "fr"):
        for text in map(Translator(language).translated, wording().values()):
            assert "||" not in text or text.count("[") == text.count("||") == text.count("]")


def test_a_correcting_card_starts_from_the_lender_s_score():
    cards = (each.policy.rule.card for each in advised().candidates.values())
    view = scorecard_view(next(card for card in cards if card and card.corrects))
    assert view.lines[0][0].render(ENGLISH) == 'Your own score, "bureau", plus:'
    assert view.lines[1][0].text != "bureau"


def test_the_officer_s_choice_is_exported():
    results = advised()
    name = next(x for x, each in results.candidates.items() if each.policy.setting and x not in results.chosen)
    assert set(policy_files(project_of(results, chosen=name))) - set(policy_files(project_of(results))) == {
        f"policies/{name}.fairpolicy"
    }


def test_the_lender_s_own_model_is_saved_at_its_cutoff_beside_its_recorded_decisions(tmp_path):
    card, frame = tmp_path / "card.csv", loans(600)
    card.write_text("input,bin,low,high,values,points\n(base),,,,,100\ndebt,low,,0.4,,30\ndebt,high,0.4,,,0\n")
    own = {"decision": "granted", "approved": ["yes"], "model": str(card), "cutoff": 120, "score": "points"}
    frame["points"] = 100 + 30 * (frame["debt"] <= 0.4)
    files = policy_files(project_of(results_for(study_of("audit", existing=own), frame)))
    (tmp_path / "p").write_bytes(files["policies/existing.fairpolicy"])
    new = frame[frame["debt"].notna() & (frame["debt"] != 0.4)].drop(columns="granted")
    assert load_policy(tmp_path / "p").decide(new).approved.tolist() == (new["debt"] < 0.4).tolist()


@pytest.mark.parametrize(
    ("defaults", "loans", "verdict"),
    [
        (0, 0, "no loan that today's rule would refuse"),
        (0, 139, "too few yet"),
        (20, 40, "by more than chance"),
        (14, 140, "within the range"),
        (30, 140, "perhaps by chance"),
        (2, 140, "below the range"),
    ],
)
def test_a_pilot_s_defaults_are_set_against_its_range(defaults, loans, verdict):
    assert verdict in ENGLISH.render(judge_pilot(PILOT, defaults, loans))


def test_a_period_counts_the_pilot_s_loans_and_keeps_its_verdict(tmp_path):
    project, frame = project_of(piloted(), chosen=advised().proposal.policy), booked(1)
    approved = saved_policy(project.results, project.chosen).decide(frame).approved == 1
    pilot = frame.index[approved & (frame["granted"] == "no")][:200]
    frame.loc[pilot, ["granted", "status"]] = "yes", "repaid"
    frame.loc[pilot[:30], "status"] = "defaulted"
    project = project.with_period(measure_period(project, written(frame, tmp_path / "q.csv")))
    (tmp_path / "p").write_bytes(ProjectFile.of(project, tmp_path / "p").content)
    text = ENGLISH.render(period_headlines(project, load_project(tmp_path / "p").periods[0])[1])
    assert "of 200 loans with an outcome that today's rule would refuse, 15.0% defaulted" in text
    study = project.study.model_copy(update={"existing": project.study.existing.model_copy(update={"cutoff": None})})
    without = replace(project, results=replace(project.results, study=study))
    assert "cannot be told from the others" in ENGLISH.render(measure_period(without, tmp_path / "q.csv").pilot)


def test_the_first_page_says_of_which_rows_and_groups_the_proposal_is():
    page = words(first_page(project_brief(project_of(advised()), ENGLISH)))
    assert f"those of {advised().base.total.applicants:,.0f} applicants on whom nothing was trained" in page
    assert "The impact ratio is the lowest group over the highest." in page
    assert any("the test rows; the lowest group over the highest" in each for each in terminal(advised()))


def test_a_policy_that_earns_less_on_the_test_rows_is_not_said_to_cost_nothing():
    name = advised().proposal.policy
    results = with_remedies(advised(), proposals=(replace(advised().proposal, kind="no_cost"),), no_cost=name)
    text = brief(with_candidate(results, name, kept=Estimate(0.97, 0.8, 1.1)))
    assert "costs nothing" not in text
    assert "lost no revenue when the choice was made" in text


def test_a_pilots_small_loss_has_a_unit_and_does_not_read_as_thousands():
    small = replace(advised().proposal, pilot=replace(PILOT, cautious_loss=4.13))
    text = brief(with_remedies(advised(), proposals=(small,)))
    assert "and 4.13 at the cautious end. Those sums are in the units of the study's gain and loss." in text
