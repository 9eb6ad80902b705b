"""Points tables as libraries and people lay them out, against points that were added by hand."""

import openpyxl
import pandas as pd
import pytest

from fairdesk.engine.policies.models.own_model.evidence import Evidence
from fairdesk.engine.policies.models.own_model.file import read_own_model
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.report.sheets import result_tables
from fairdesk.export.csv_file import csv_bytes
from tests.engine.studies import REPAID, lines, run_on

FICO = pd.DataFrame({"fico": [659, 660, 699, 700, 701]})
UP, DOWN = [0, 25, 25, 45, 45], [0, 0, 25, 25, 45]


def read(tmp_path, content, frame=FICO, scores=None, **answers):
    file = tmp_path / "card"
    if isinstance(content, str):
        file.write_text(content, encoding="utf-8")
    else:
        (book := openpyxl.Workbook()).remove(book.active)
        for name, rows in content.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(file)
    table = table_from_frame(frame)
    found = read_own_model(
        file, table, Evidence(None if scores is None else pd.Series(scores).to_numpy(float)), answers
    )
    return found.problem or found.model.score(found.model.encode(table), lambda: None).tolist()


def card(name, labels, points=(0, 25, 45, 7)):
    return "Characteristic\tAttribute\tPoints\n" + "".join(
        f"{name}\t{x}\t{y}\n" for x, y in zip(labels.split("|"), points, strict=False)
    )


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("(-inf, 660.00)|[660.00, 700.00)|[700.00, inf)", UP),
        ("[-Inf,660)|[660,700)|[700, Inf)%,%missing", UP),
        ("(-inf, 660.0]|(660.0, 700.0]|(700.0, inf]", DOWN),
        ("]-∞ ; 660[|[660 ; 700[|[700 ; +∞[", UP),
        ("< 660|660 - 699|>= 700", UP),
        ("<660|660-700|700+", UP),
        ("≤ 660|660–700|> 700", DOWN),
        ("300-659|660-699|700-900", UP),
        ("<= 660|661 - 700|701+", DOWN),
        ("Under 660|660 to 699|700 or more", UP),
        ("up to 660|over 660 to 700|over 700", DOWN),
        ("moins de 660|de 660 à moins de 700|700 et plus", UP),
        ("fico< 660|660<= fico< 700|700<= fico", UP),
        ("LOW -< 660|660 -< 700|700 - HIGH", UP),
        ("<660 or missing|>=660 and <700|>=700", UP),
        ("less than 660|between 660 and 699|700 and above", UP),
    ],
)
def test_a_label_says_which_edge_a_bin_takes(labels, expected, tmp_path):
    assert read(tmp_path, card("fico", labels)) == expected


@pytest.mark.parametrize(
    ("values", "labels", "expected"),
    [
        ([0, 1, 2, 3, -9], "0|1 - 2|3+|No file (-9)", [0, 25, 25, 45, 7]),
        ([0, 1, 2, 5, None], "0|1|2 or more|Missing", [0, 25, 45, 45, 7]),
        ([29999, 30000, 60000], "< $30,000|$30,000 - $59,999|$60k+", [0, 25, 45]),
        ([0.29, 0.3, 0.43], "< 30%|30% - 43%|>= 43%", [0, 25, 45]),
        ([29, 30, 43], "< 30%|30% - 43%|>= 43%", [0, 25, 45]),
        ([0.4, 0.5, 1.5], "< 0,5|[0,5 ; 1,5[|>= 1,5", [0, 25, 45]),
        ([11, 12, 24], "< 12 months|12-23 months|24+ months", [0, 25, 45]),
        ([False, True], "(-inf, 0.50)|[0.50, inf)", [0, 25]),
        (["a b", "c", "d", "e"], "['a b' 'c']|['d']|['e']", [0, 0, 25, 45]),
        (["own", "flat, let", "rent", "van", "boat"], "own|flat, let|rent / van|All others", [0, 25, 45, 45, 7]),
        (["< 1", "1-3", "10+"], "< 1|1-3|10+", [0, 25, 45]),
    ],
)
def test_single_numbers_units_and_categories(values, labels, expected, tmp_path):
    assert read(tmp_path, card("x y", labels), pd.DataFrame({"x y": values})) == expected


BINS = [["< 660", 0], ["660 - 699", 25], [">= 700", 45]]
HEAD, NAMED = ["Variable", "Range", "Score"], [["fico", *each] for each in BINS]


@pytest.mark.parametrize(
    "sheets",
    [
        {"a": [["Card v3"], [], HEAD, ["Intercept", None, 500], *NAMED, [], ["Cut-off", None, 540], ["Source: risk"]]},
        {"a": [HEAD, ["fico"], *([None, *each] for each in BINS), HEAD, ["Base points", None, 500]]},
        {"a": [["Characteristic", "Points"], ["Constant", 500], ["fico"], *BINS]},
        {"a": [["Attribute", "Band", "Points"], ["Base score", None, 500], *NAMED]},
        {"data": [["id", "score"], *[[1, 2]] * 30], "card": [HEAD, ["basepoints", None, 500], *NAMED]},
        {
            "a": [
                ["Input", "From (>=)", "To (<)", "Points"],
                ["Base", None, None, 500],
                ["fico", None, 660, 0],
                [None, 660, 700, 25],
                [None, 700, None, 45],
            ]
        },
    ],
)
def test_a_sheet_is_read_as_its_modeller_means_it(sheets, tmp_path):
    assert read(tmp_path, sheets) == [500 + each for each in UP]


TWO_SHEETS = {"old": [HEAD, ["Base", None, 9], *NAMED], "new": [HEAD, *NAMED]}
WITH_CODE = pd.DataFrame({"fico": [659, 660, 699, 700, -9]})


@pytest.mark.parametrize(
    ("content", "frame", "key", "answer", "expected"),
    [
        (TWO_SHEETS, FICO, "card", "new", UP),
        ({"a": [["Base score", 500], [], HEAD, *NAMED]}, FICO, "base", "500", [500 + x for x in UP]),
        (card("fico", "300-660|660-700|700-900"), FICO, "fico: edges", "upper", UP),
        (card("fico", "<660|660-699|700+"), FICO + 0.5, "fico: between", "lower", UP),
        (card("fico", "<660|660-699|700+|No hit"), WITH_CODE, "fico: No hit", "-9", [*UP[:4], 7]),
    ],
)
def test_what_a_table_leaves_open_is_asked_unless_the_scores_say(content, frame, key, answer, expected, tmp_path):
    assert read(tmp_path, content, frame).setting == f"existing.reading.{key}"
    assert read(tmp_path, content, frame, **{key: answer}) == expected
    assert read(tmp_path, content, frame, expected) == expected


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("<=660|660-700]|>700", "not a range"),
        ("<660|02-Jan|700+", "made a date"),
        ("<=660|[660,700]|>700", "overlap"),
        ("<660|670-699|700+", "gap"),
    ],
)
def test_a_table_that_cannot_be_meant_is_refused_with_the_cause(labels, cause, tmp_path):
    assert cause in str(read(tmp_path, card("fico", labels)))


def test_labels_that_no_row_has_do_not_send_everyone_to_the_bin_for_others(tmp_path):
    frame = pd.DataFrame({"home": ["O", "R"]})
    assert "no row has any" in str(read(tmp_path, card("home", "Owner|Renter|Other"), frame))


@pytest.mark.slow
def test_the_closed_edges_survive_a_remedy_and_our_own_table(tmp_path):
    rows = pd.RangeIndex(3000)
    frame = pd.DataFrame({"fico": FICO.fico.to_numpy()[rows % 5], "group": ["a", "b"] * 1500})
    frame = frame.assign(late=rows // 5 % 3, repaid=(rows * 7 % 11 < 5 + rows % 5) * 1)
    (tmp_path / "own").write_text(card("fico", "<660|660-700|700+") + "late\t0\t9\nlate\t1+\t0\n")
    repair = {"attribute": "group", "methods": ["scorecard"], "limits": [0.2], "allow_training": True}
    results = run_on(frame, existing={"model": str(tmp_path / "own"), "cutoff": 25}, outcome=REPAID, repair=repair)
    table = lines(result_tables(results)["scorecards"], policy=results.chosen[0])
    table = table[table.input == "fico"].assign(bin="", points=[0, 25, 45, 0])[:3]
    assert (
        read(
            tmp_path,
            csv_bytes(table.columns, table.astype(object).where(table.notna(), None).to_numpy().tolist()).decode(),
        )
        == UP
    )


def test_thousands_points_a_row_of_dashes_and_a_total_are_no_trouble(tmp_path):
    text = "input;low;high;points\n;-;-;-\n(base);;;1.500\nx;;30.000;0,5\nx;30.000;;12,125\nTotal;30.000;30.000;1.512\n"
    assert read(tmp_path, text, pd.DataFrame({"x": [31, 30000, 30001]})) == [1500.5, 1500.5, 1512.125]
