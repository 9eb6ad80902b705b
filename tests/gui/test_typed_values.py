"""Percentages as they are typed, and the names of the bands that the window proposes."""

from tests.engine.lender import loans


def test_a_percentage_is_read_in_the_units_of_its_field(user, tmp_path):
    user.open_study(tmp_path, "scored", loans(300), run=False)
    user.type("A repaid loan earns", "10 %")
    user.type("Limits, points", "5 %; 2")
    user.type("Your cut-off", "62 %")
    draft = user.state.draft
    assert (draft.get(("money", "gain")), draft.get(("repair", "limits"))) == (0.1, [0.05, 0.02])
    assert draft.get(("existing", "cutoff")) == 62
    user.state.set(("existing", "score"), "debt")
    user.type("Your cut-off", "62 %")
    assert user.state.draft.get(("existing", "cutoff")) == 0.62


def test_proposed_bands_are_named_in_the_window_s_language(user, loan_file):
    user.window.set_language("fr")
    user.open(loan_file)
    assert list(user.state.draft.attributes[0]["groups"]) == ["moins de 25", "25 à 55", "56 et plus"]
    user.window.set_language("en")
    assert list(user.state.draft.attributes[0]["groups"]) == ["under 25", "25 to 55", "56 and over"]
