import numpy as np
import pytest

from fairdesk.engine.portfolio.attributes import group_attributes
from fairdesk.engine.study.schema import Attribute
from tests.engine.applicants import refused, table_of

AGES = {"young": "<35", "middle": "35-65", "old": ">65"}


def grouped(values, weight=None, **settings):
    weight = np.ones(len(values)) if weight is None else np.array(weight, float)
    groupings, warnings = group_attributes((Attribute(column="x", **settings),), table_of({"x": values}), weight)
    return groupings["x"], warnings


def labels(grouping):
    return [grouping.names[code] for code in grouping.labels]


def crossed(columns, **settings):
    attributes = (
        Attribute(cross=("AGE", "sex"), **settings),
        Attribute(column="age", groups=AGES),
        Attribute(column="sex"),
    )
    return group_attributes(attributes, table_of(columns), np.ones(len(columns["age"])))[0]["AGE × sex"]


def test_band_edges_are_exact():
    grouping, warnings = grouped([np.nextafter(35, 0), 35, 65, np.nextafter(65, 99)], groups=AGES)
    assert (labels(grouping), warnings) == (["young", "middle", "middle", "old"], [])


def test_unknown_is_shown_last_and_is_never_the_reference():
    grouping, warnings = grouped([0, 8888, None, "Unknown", 20, 40, 41, 70], groups=AGES, unknown=[0, "8888"])
    assert labels(grouping) == ["unknown"] * 4 + ["young", "middle", "middle", "old"]
    assert (grouping.names[-1], grouping.reference, warnings) == ("unknown", "middle", [])


def test_values_in_no_group_are_unknown_and_counted():
    grouping, [warning] = grouped([20, 34.5, 35, "Exempt", None], groups={"young": "18-34", "older": ">=35"})
    assert labels(grouping) == ["young", "unknown", "older", "unknown", "unknown"]
    assert (warning.key, warning.values["rows"]) == ("groups.strays", 2)


def test_the_rest_takes_what_is_left_wherever_it_is_listed():
    grouping, _ = grouped(["FR", "US", None, "MX", "?"], groups={"abroad": "*", "home": [" us"]}, unknown="?")
    assert labels(grouping) == ["abroad", "home", "unknown", "abroad", "unknown"]


@pytest.mark.parametrize(
    "groups", [{"Unknown": [9]}, {"1": [1], "2": "2", "unknown": ">5"}, {"1": 1, "2": 2, "unknown": "*"}]
)
def test_a_group_that_the_user_calls_unknown_is_the_unknown_group(groups):
    assert labels(grouped([1, 2, 9], groups=groups)[0]) == ["1", "2", "unknown"]


def test_each_value_is_a_group_in_its_natural_order():
    assert grouped([10, 2, 2.5, 10])[0].names == ("2", "2.5", "10")
    assert grouped(["b", "C", "a"])[0].names == ("a", "b", "C")


def test_the_reference_is_the_heaviest_group_unless_it_is_named():
    assert grouped(["a", "a", "b"], [1, 1, 3])[0].reference == "b"
    assert grouped(["Men", "Women", "Women"], reference=" men")[0].reference == "Men"
    assert grouped([1, 2, 2], reference=1)[0].reference == "1"


def test_an_intersection_has_full_names_and_only_the_groups_that_occur():
    columns = {"age": [20, 20, 50, 70, None, 70], "sex": ["f", "m", "m", "f", "f", None]}
    grouping = crossed(columns, reference="Old × F")
    assert labels(grouping) == ["young × f", "young × m", "middle × m", "old × f", "unknown", "unknown"]
    assert (len(grouping.names), grouping.reference) == (5, "old × f")


def test_a_rule_sorts_new_applicants_and_a_part_keeps_the_names():
    grouping, _ = grouped(["a", "b", "c"])
    assert grouping.rule.assign(table_of({"X": ["C ", "new", None, "a"]})).tolist() == [2, -1, -1, 0]
    part = grouping.take(np.array([2]))
    assert (part.names, labels(part)) == (("a", "b", "c"), ["c"])


@pytest.mark.parametrize(
    ("values", "settings", "key", "setting"),
    [
        ([20, 40], {"groups": AGES}, "groups.empty", "groups"),
        ([20, 40], {"groups": {"a": "<50", "b": [40]}}, "study.bands_overlap", "groups"),
        (["<25", "25-34"], {"groups": AGES}, "groups.rule_on_text", "groups"),
        (["a", "a", None], {}, "groups.single", "groups"),
        ([None, None], {}, "groups.single", "groups"),
        ([*range(101)] * 2, {}, "groups.too_many", "groups"),
        (range(101), {}, "groups.id", "column"),
        (["a", "b"], {"reference": "c"}, "groups.unknown", "reference"),
        (["a", "b", None], {"reference": "unknown"}, "groups.unknown", "reference"),
    ],
)
def test_faults(values, settings, key, setting):
    with refused(key, f"attribute.0.{setting}"):
        grouped(values, **settings)
