import pytest

from fairdesk.engine.study.cells import cell_key, parse_band
from tests.engine.applicants import refused


@pytest.mark.parametrize(
    "alike",
    [(1, "1", 1.0, " 1.00 ", "+1"), ("Très  bon", " TRE\u0300S bon"), (True, "TRUE"), (0.5, "0.50"), (0, "0.0")],
)
def test_values_that_read_the_same(alike):
    assert len(set(map(cell_key, alike))) == 1


def test_values_that_differ():
    assert len(set(map(cell_key, [1, 10, 100, "01", -1, 1.01, True]))) == 7


@pytest.mark.parametrize(
    ("rule", "inside", "outside"),
    [
        ("<35", [-1, 34.999999999], [35]),
        ("≤ 35", [35], [35.000000001]),
        (">65", [65.000000001], [65]),
        ("35-65", [35, 65], [34.99, 65.01]),
        ("35 to 65", [35, 65], [34.99, 65.01]),
        (">=25 <40", [25, 39.99], [24.99, 40]),
        ("-5--1", [-5, -1], [0, 1]),
        ("0,5–1,25", [0.5, 1.25], [0.4, 1.3]),
        ("62", [62], [61.9, 62.1]),
    ],
)
def test_band_edges(rule, inside, outside):
    band = parse_band(rule)
    assert [value for value in inside + outside if band.low <= value <= band.high] == inside


@pytest.mark.parametrize("rule", ["", "young", "<", "<25,000", "1 2"])
def test_what_is_not_a_rule(rule):
    with refused("study.rule", "here"):
        parse_band(rule, "here")


def test_typographic_apostrophes_and_dashes_are_those_that_were_typed():
    assert cell_key("Côte d’Ivoire") == cell_key("côte d'ivoire")
    assert cell_key("25–34") == cell_key("25-34") != cell_key("2534")
