"""Redlining: figures by hand and from SciPy, the reference market, and each kind of bad input."""

import math
import zipfile

import pandas as pd
import pytest
import shapely
from scipy.stats import chi2_contingency

from fairdesk.engine.analyses.redlining import exhibits
from fairdesk.engine.analyses.registry import findings_of
from fairdesk.engine.base import ENGLISH, FairDeskError, Translator
from fairdesk.engine.exhibits.document import Text
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.project.project import Project
from fairdesk.engine.report.build import build_brief, build_report
from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.report.summary import summarise
from fairdesk.engine.run import run_study
from fairdesk.engine.study import load_study, save_study
from tests.engine import markets as m
from tests.engine.markets import BLACK, FAR, MIXED, NEXT_DOOR, WHITE, market, records, screened
from tests.engine.registers import LEI, register


@pytest.fixture
def write(tmp_path):
    def written(frame, name="market.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return written


def counts(line):
    return line.own.whole, line.own.part, line.peers, line.theirs.whole, line.theirs.part


def said(messages):
    return " ".join(map(ENGLISH.render, messages))


def line_of(found, year=None, tracts="majority_minority", kind="applications"):
    return next(x for x in found.comparisons if (x.year, x.tracts, x.records) == (year, tracts, kind))


def test_the_figures_of_a_small_market_are_those_worked_by_hand(write):
    ignored = records({"A": {BLACK: 40}, "B": {WHITE: 40}}, action_taken=6), records({"A": {BLACK: 9}}, action_taken=7)
    found = screened(write(market(*ignored)))
    line = line_of(found)
    assert counts(line) == (100, 20, 3, 350, 175)
    assert line.shortfall == 30
    assert line.odds.p_value == pytest.approx(chi2_contingency([[20, 80], [175, 175]], correction=False).pvalue)
    # The others have 275 of 600 inside.
    assert line.odds.value == pytest.approx((20 / 80) / (275 / 325))
    # Woolf's interval for that table, to which ours must be near.
    half = 1.96 * math.sqrt(1 / 20 + 1 / 80 + 1 / 275 + 1 / 325)
    woolf = [line.odds.value * math.exp(x) for x in (-half, half)]
    assert [line.odds.low, line.odds.high] == pytest.approx(woolf, rel=0.04)
    assert (line.rank, line.lenders[0], line.finding) == (2, 6, "material")
    assert counts(line_of(found, tracts="high_minority")) == (100, 5, 3, 350, 45)
    assert (found.area, found.wider) == (("01001",), ())
    assert [(x.code, x.own, x.peers, x.market) for x in found.tracts][2] == ("01001000300", 5, 45, 150)
    assert {lei for lei, (*_, peer) in found.lenders.items() if peer} == set("BCD")


def test_a_shortfall_that_the_products_explain_is_not_material_and_says_that_an_examiner_may_ask(write):
    others = {lei: {WHITE: 10, BLACK: 40} for lei in "BCD"}
    second_homes = {"A": {WHITE: 80, BLACK: 20}} | {lei: {WHITE: 40, BLACK: 10} for lei in "BCD"}
    line = line_of(screened(write(pd.concat([records(others), records(second_homes, occupancy_type=2)]))))
    assert (line.shortfall, line.odds.value, line.finding) == (30, pytest.approx(1), "below_threshold")
    assert "an examiner may still ask" in (words := ENGLISH.render(exhibits.judged(line)))
    assert "20.0% is to be expected" in words


def test_originations_have_their_own_peers_and_years_add_up(write):
    denied = records({"A": {BLACK: 100}}, action_taken=3)
    earlier = records({"A": {WHITE: 10}, "B": {BLACK: 10}, "E": {BLACK: 20}, "F": {WHITE: 5}}, activity_year=2021)
    # The same code was another place before 2022.
    earlier.loc[earlier.lei == "A", "tract_minority_population_percent"] = 51
    found = screened(write(market(denied, earlier)))
    assert counts(line_of(found, "2023")) == (200, 120, 3, 501, 250)
    assert counts(line_of(found, "2023", kind="originations")) == (100, 20, 3, 350, 175)
    assert counts(line_of(found, "2021")) == (10, 10, 3, 35, 30)
    assert counts(line_of(found)) == (210, 130, 4, 536, 280)
    assert (found.mapped, sum(x.own for x in found.tracts)) == (("2023",), 200)


def test_peers_can_be_named_and_under_three_give_way_to_the_market(write):
    file = write(market())
    assert counts(line_of(screened(file, peers=["b", "E", "F"]))) == (100, 20, 3, 350, 150)
    few = line_of(screened(file, peers=["B", "A", "C"]))
    assert counts(few) == (100, 20, 5, 600, 275)
    assert "the whole market" in ENGLISH.render(exhibits.judged(few))


def test_a_handful_of_records_is_not_material_on_the_pooled_test_alone(write):
    frame = records({"A": {WHITE: 2, BLACK: 4}, "B": {BLACK: 12}, "C": {BLACK: 12}, "D": {BLACK: 11, WHITE: 1}})
    line = line_of(screened(write(frame)))
    # Fisher's p-value is 0.049 with one of the peers' 36 outside, and 0.091 with two.
    assert line.finding == "material"
    frame.loc[6, ["census_tract", "tract_minority_population_percent"]] = WHITE, 10
    line = line_of(screened(write(frame)))
    assert (line.odds.p_value < 0.05, line.odds.value < 0.5, line.finding) == (True, True, "inconclusive")


def test_an_area_that_stops_short_of_minority_tracts_is_found_with_the_counties_beside_it(write, tmp_path):
    others = {lei: {WHITE: 60, MIXED: 15, NEXT_DOOR: 75, FAR: 40} for lei in "BCD"}
    file = write(records({"A": {WHITE: 72, MIXED: 18, NEXT_DOOR: 10}} | others))
    found = screened(file, shapes=m.shapes(tmp_path))
    assert (found.area, counts(line_of(found))) == (("01001",), (90, 18, 3, 225, 45))
    assert (counts(found.wider[0]), exhibits.leading(found).finding) == ((100, 28, 3, 450, 270), "material")
    assert [(x.code, x.in_area, x.market) for x in found.tracts][2:] == [
        ("01001000300", True, 0),
        ("01003000100", False, 235),
    ]
    unplaced = screened(file)
    assert (counts(unplaced.wider[0]), unplaced.wider[0].finding) == ((100, 28, 3, 570, 390), "inconclusive")
    assert "the whole market file" in said(exhibits.beside(unplaced))
    assert counts(line_of(screened(file, area=[1003, "01001000100"]))) == (82, 10, 3, 405, 225)


def own_register(path, year=2023):
    """50 originations, 10 of them inside, 7 withdrawn, 3 with no tract and 2 in a tract that the market lacks."""
    tracts = [WHITE] * 40 + [BLACK] * 10 + ["NA"] * 3 + [6001400100] * 2
    rows = [{18: tract, 12: f"{year}0220", 51: 1 + place % 2} for place, tract in enumerate(tracts)]
    path.write_text(register(*rows, *[{18: BLACK, 12: f"{year}0220", 11: 4}] * 7))
    return path


def test_a_register_stands_in_for_the_lender_s_rows_and_is_cut_to_the_market_s_actions(write, tmp_path):
    file, own = write(market(records({LEI: {BLACK: 60}}))), own_register(tmp_path / "lar.txt")
    found = screened(own, None, market=file)
    assert counts(line_of(found)) == (50, 10, 4, 299, 95)
    for words in ("stands in for the 60", "only some actions taken (1)", "no tract: 3 applications", "market lacks: 2"):
        assert words in said(found.notes)
    assert counts(line_of(screened(own, None, market=write(market())))) == (50, 10, 4, 299, 95)
    with pytest.raises(FairDeskError, match="are of 2024, and the market's of 2023"):
        screened(own_register(own, 2024), None, market=file)


def test_the_market_is_cut_to_the_actions_of_the_lender_s_own_extract(write):
    file = write(market(records({lei: {BLACK: 10} for lei in "AB"}, action_taken=3)))
    assert counts(line_of(screened(write(records(m.OWN), "own.csv"), market=file))) == (100, 20, 3, 350, 175)


@pytest.mark.parametrize(
    ("frame", "settings", "reason"),
    [
        (records(m.OWN), {}, "no application but those of A"),
        (market().drop(columns="tract_minority_population_percent"), {}, 'lacks "tract_minority_population_percent"'),
        (market(), {"lender": "Z"}, "No application of Z"),
        (market(), {"peers": ["B", "Z"]}, 'no lender "Z"'),
        (market(), {"area": ["11001"]}, 'no county of "11001"'),
        (market(records({"B": {FAR: 5}})), {"area": ["01005"]}, "no application in a tract of the area"),
        (market().assign(census_tract="1.00100E+09"), {}, "no application in a tract of the area"),
        (market(), {"market": "nowhere/gone.csv"}, "^[^/]*gone.csv"),
    ],
)
def test_what_cannot_be_compared_has_a_reason(write, frame, settings, reason):
    with pytest.raises(FairDeskError, match=reason):
        screened(write(frame), **settings)


@pytest.mark.parametrize(("percent", "reason"), [(50, "the area may have none"), (50.1, "the area may have no other")])
def test_a_market_with_no_minority_tract_or_no_other_has_no_test(write, percent, reason):
    line = line_of(screened(write(market().assign(tract_minority_population_percent=percent))))
    assert (line.finding, line.odds.value, line.odds.p_value) == ("not_measurable", None, None)
    assert reason in ENGLISH.render(line.odds.reason)


def test_black_or_hispanic_tracts_come_from_their_own_file(write):
    def tested(percent):
        tracts = pd.DataFrame({"census_tract": list(percent), "black_or_hispanic_percent": list(percent.values())})
        return screened(write(market()), tracts=write(tracts, "tracts.csv"))

    kind = "majority_black_hispanic"
    assert counts(line_of(tested({WHITE: 5, MIXED: 55, BLACK: 50}), tracts=kind)) == (100, 15, 3, 350, 130)
    other_census = tested({WHITE: 5, MIXED: 55})
    assert line_of(other_census, tracts=kind).finding == "not_measurable"
    assert "the census, of 700 applications" in said(other_census.notes)
    fractions = tested({WHITE: 0.05, MIXED: 0.55, BLACK: 0.5})
    assert "tracts.csv was not used" in said(fractions.notes)
    assert {x.tracts for x in fractions.comparisons} == {"majority_minority", "high_minority"}


def test_both_formats_give_the_same_shapes_to_scale(write, tmp_path):
    zipped, plain = (screened(write(market()), shapes=x) for x in (m.shapes(tmp_path), m.geojson(tmp_path)))
    assert [x.shape for x in zipped.tracts] == [x.shape for x in plain.tracts]
    west, south, east, north = shapely.from_wkt(zipped.tracts[0].shape).bounds
    assert (east - west) / (north - south) == pytest.approx(math.cos(math.radians(32.05)), rel=1e-3)


def no_shapes(folder):
    with zipfile.ZipFile(folder / "shapes.zip", "w") as archive:
        archive.writestr("readme.txt", "tracts")
    return folder / "shapes.zip"


def cut_short(folder):
    (path := m.shapes(folder)).write_bytes(path.read_bytes()[:300])
    return path


@pytest.mark.parametrize(
    ("shapes", "reason"),
    [
        (lambda folder: None, "cb_2020_"),
        (lambda folder: m.shapes(folder, {6001400100: 0}), "no tract of the area's counties"),
        (lambda folder: m.shapes(folder, {WHITE: 0, MIXED + 1: 1, BLACK: 2}), "only 2 of the area's 3 tracts"),
        (no_shapes, "holds no shapes"),
        (cut_short, "holds no shapes"),
        (lambda folder: folder / "gone.zip", "gone.zip"),
    ],
)
def test_bad_shapes_cost_only_the_map(write, tmp_path, shapes, reason):
    found = screened(write(market()), shapes=shapes(tmp_path))
    assert reason in ENGLISH.render(found.no_map)
    assert counts(line_of(found)) == (100, 20, 3, 350, 175)
    assert [each.stage for each in exhibits.of(found, ENGLISH) if each.plot] == ["lenders", "years", "bands"]


@pytest.mark.slow
def test_a_run_has_the_finding_everywhere_and_its_project_opens_without_the_files(write, tmp_path):
    files = write(market()), m.shapes(tmp_path)
    save_study(m.study_of(files[0], shapes=files[1]), tmp_path / "study.toml")
    assert 'shapes = "shapes.zip"' in (tmp_path / "study.toml").read_text()
    results = run_study(study := load_study(tmp_path / "study.toml"))
    with pytest.raises(FairDeskError):
        save_project(Project(study, results), files[1])
    save_project(Project(study, results), tmp_path / "p.fairdesk")
    for each in files:
        each.unlink()
    project = load_project(tmp_path / "p.fairdesk")
    assert project.results.analyses["redlining"] == results.analyses["redlining"]
    tables = result_tables(project.results)
    assert tables["findings"].loc[0, ["kind", "group", "finding"]].tolist() == [
        "redlining",
        "majority_minority",
        "material",
    ]
    assert tables["redlining"].loc[0, ["n", "inside", "peer_share", "shortfall"]].tolist() == [100, 20, 0.5, 30]
    brief, report = (
        [x.text for x in build(project, ENGLISH).blocks if isinstance(x, Text)] for build in (build_brief, build_report)
    )
    assert "The lender has 20.0% of its applications in majority-minority tracts, and its peers 50.0%." in brief
    assert not [text for text in report if str(tmp_path) in text]
    assert build_report(project, Translator("fr")).sections


@pytest.mark.slow
@pytest.mark.parametrize("lei", ["E", "G", "H"])
def test_a_lender_with_none_or_all_or_few_of_its_records_inside_has_a_report(write, lei):
    study = m.study_of(write(market(records({"G": {BLACK: 40}, "H": {WHITE: 2, BLACK: 2}}))), lei)
    results = run_study(study)
    (finding,) = (each for each in findings_of(results) if each.kind == "redlining")
    assert finding.judgement == {"E": "material", "G": "below_threshold", "H": "inconclusive"}[lei]
    text = " ".join(x.text for x in build_report(Project(study, results), ENGLISH).blocks if isinstance(x, Text))
    assert "∞" not in text
    assert not result_tables(results)["redlining"].isin([math.inf]).any().any()


@pytest.mark.slow
def test_a_run_that_cannot_test_says_why_and_keeps_its_other_figures(write):
    results = run_study(m.study_of(write(records(m.OWN), "own.csv"), market=write(records(m.OWN))))
    assert "no application but those of A" in said(each.message for each in summarise(results).gaps)
    assert result_tables(results)["redlining"].finding.tolist() == ["not_measurable"]
    assert results.complete


@pytest.mark.slow
def test_the_reference_values_of_the_district_of_columbia(shared):
    file = shared / "data" / "hmda" / "market_dc_2023.csv.gz"
    expected = {
        "B4TYDEB6GKMZO031MB27": (407, 285, 5, 1489, 977, -17.9),
        "549300GPO6DWUZR4UY30": (275, 160, 10, 2463, 1673, 26.8),
    }
    for lei, (n, inside, peers, peer_n, peer_inside, shortfall) in expected.items():
        line = line_of(screened(file, lei))
        assert (*counts(line), round(line.shortfall, 1)) == (n, inside, peers, peer_n, peer_inside, shortfall)
        table = [[inside, n - inside], [peer_inside, peer_n - peer_inside]]
        assert line.odds.p_value == pytest.approx(chi2_contingency(table, correction=False).pvalue, rel=1e-9)
    frame = pd.read_csv(file).assign(inside=lambda x: x.tract_minority_population_percent > 50)
    sizes, signs = frame.groupby("lei").inside.agg(["size", "sum"]), {}
    for lei, (n, inside) in sizes[sizes["size"] >= 30].iterrows():
        others = sizes.drop(lei)
        peer_n, peer_inside = others[others["size"].between(n / 2, 2 * n)].sum()
        table = [[inside, n - inside], [peer_inside, peer_n - peer_inside]]
        flagged = chi2_contingency(table, correction=False).pvalue < 0.05
        signs[lei] = n, flagged, flagged and inside / n < peer_inside / peer_n
    large = [each for each in signs.values() if each[0] >= 100]
    assert (len(large), sum(x[1] for x in large), sum(x[2] for x in large)) == (19, 15, 7)
    assert line.lenders == (len(signs), sum(x[1] for x in signs.values()), sum(x[2] for x in signs.values()))
