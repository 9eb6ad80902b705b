import pytest

from fairdesk.engine.base import FairDeskError
from fairdesk.engine.base.bundled import RESOURCES
from fairdesk.engine.study.profile import PROFILES, load_profile


def copy_of_us_ecoa(folder, old="", new=""):
    text = (RESOURCES / "profiles" / "us-ecoa.toml").read_text(encoding="utf-8")
    assert old in text
    (folder / "ours.toml").write_text(text.replace(old, new), encoding="utf-8")
    return str(folder / "ours.toml")


def test_every_bundled_file_is_listed():
    assert {file.stem for file in (RESOURCES / "profiles").glob("*.toml")} == set(PROFILES)


@pytest.mark.parametrize("name", PROFILES)
def test_a_profile_has_sources_and_the_default_thresholds(name):
    profile = load_profile(name)
    assert profile.name == name
    assert profile.sources
    gaps = dict.fromkeys(["eod", "aod", "fpr_gap", "approval_gap"], 0.05)
    stages = {"adjusted_approval_gap": 0.02, "withdrawal_gap": 0.05} | ({"denial_ratio": 1.5} if "us" in name else {})
    assert profile.thresholds == {"impact_ratio": 0.8, "smd": 0.3, **gaps, **stages}
    assert profile.price_basis_points == 5
    expected = ("convention", 0.9, 62) if name == "us-ecoa" else ("lender", None, None)
    assert (profile.threshold_basis, profile.watch_ratio, profile.elder_age) == expected


@pytest.mark.parametrize(
    ("heading", "american", "european"),
    [
        ("applicant_race-1", "race", "origin"),
        ("marital.status", "marital status", "family situation"),
        ("MARITALSTATUS", "marital status", "family situation"),
        ("MARRIAGE", "marital status", "family situation"),
        ("situation_familiale", "marital status", "family situation"),
        ("État civil", "marital status", "family situation"),
        ("native.country", "national origin", "origin"),
        ("CountryOfBirth", "national origin", "origin"),
        ("Nationalité", "national origin", "origin"),
        ("DateOfBirth", "age", "age"),
        ("DOBYear", "age", "age"),
        ("ÂGE", "age", "age"),
        ("A\u0302ge du client", "age", "age"),
        ("age2", "age", "age"),
        ("age_of_account", "age", "age"),
        ("sexe", "sex", "sex"),
        ("CODE_GENDER", "sex", "sex"),
        ("receivesPublicAssistance", "public assistance", None),
        ("relationship", None, "family situation"),
        ("NumberOfDependents", None, "family situation"),
        ("code_postal", None, "place of residence"),
        ("ZIPCODE", None, "place of residence"),
        ("état de santé", None, "health"),
        ("handicap", "disability", "disability"),
        ("number_of_children", "familial status", "family situation"),
        ("black_list_sex", "sex", "sex"),
    ],
)
def test_protected_headings(heading, american, european):
    assert [load_profile(name).characteristic(heading) for name in PROFILES] == [american, european, european]


@pytest.mark.parametrize("name", PROFILES)
def test_ordinary_headings_are_left_alone(name):
    headings = ["mortgage", "average", "CLAGE", "wage", "agence", "Essex", "grace_period", "origination_fee", "", "12"]
    headings += ["on_black_list", "single_family_home", "years_at_address", "manager", "capacity", "chômage", "a_ge"]
    headings += ["unemployment_rate", "roadside_assistance", "snap_date", "politique_credit"]
    profile = load_profile(name)
    assert [heading for heading in headings if profile.characteristic(heading)] == []


def test_an_edited_copy_is_named_after_its_file(tmp_path):
    profile = load_profile(copy_of_us_ecoa(tmp_path, "[characteristics]", '[characteristics]\nservice = "veteran"'))
    assert (profile.name, profile.characteristic("IsVeteran")) == ("ours", "service")


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("watch_ratio", "wach_ratio", '"watch_ratio"'),
        ("eod = 0.05", "eod = 5", "0.05 for 5 points"),
        ("= 62", "=", "line"),
    ],
)
def test_a_faulty_copy_is_named_with_its_fault(tmp_path, old, new, told):
    with pytest.raises(FairDeskError, match=rf"ours\.toml: .*{told}") as caught:
        load_profile(copy_of_us_ecoa(tmp_path, old, new))
    assert caught.value.setting == "profile"


@pytest.mark.parametrize(("name", "told"), [("usa", '"us-ecoa", "eu"'), ("absent.toml", "no such file")])
def test_an_unknown_profile(name, told):
    with pytest.raises(FairDeskError, match=told) as caught:
        load_profile(name)
    assert caught.value.setting == "profile"


@pytest.mark.parametrize(
    ("name", "headings"),
    [
        ("us-ecoa", "pr_api pr_aian probAPI bisg_other pr_mult_other surname preferred_language FOREIGN"),
        ("us-ecoa", "social_security_income unemployment_compensation housing_assistance SSDI_amount WIC"),
        ("us-ecoa", "ss_income section_8_voucher unemp_comp public_aid pctblack applicantsex birthyr mar_status"),
        ("france", "nom_jeune_fille opinions_religieuses sitfam date_nais lanceur_alerte vulnerabilite_economique"),
        *(
            (name, "FOREIGN étranger patronyme langue syndicat syndiqué opinion_politique perte_autonomie pr_api")
            for name in ("eu", "france")
        ),
    ],
)
def test_estimates_benefits_and_the_rarer_grounds_are_protected(name, headings):
    profile = load_profile(name)
    assert [heading for heading in headings.split() if not profile.characteristic(heading)] == []


@pytest.mark.parametrize("name", PROFILES)
def test_their_look_alikes_are_not(name):
    headings = "via_api foreign_currency housing unemployment_rate compensation politique_credit credit_union_member"
    profile = load_profile(name)
    assert [heading for heading in headings.split() if profile.characteristic(heading)] == []
