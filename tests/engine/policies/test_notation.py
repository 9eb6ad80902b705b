"""A row is read alike alone and in any batch, or is refused."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from fairdesk.engine.base import FairDeskError, Progress
from fairdesk.engine.policies.read_schema import ReadSchema
from fairdesk.engine.reading.loading import load_table
from fairdesk.engine.reading.notation import notations_of
from fairdesk.engine.study.reading import ColumnSettings, Source
from tests.engine.reading.contents import notes, values

POINT, POINT_THOUSANDS = "x,y\n57.012,0.2\n41.5,0.3\n", "x,y\n57012,0.2\n41.5,0.3\n"
COMMA_THOUSANDS = "x;y\n57.012;0,2\n41,5;0,3\n"
DMY, ISO = "x,y\n25/01/2024,1\n", "x,y\n2024-01-25,1\n"


def written(path, content):
    if isinstance(content, str):
        path.write_text(content, encoding="utf-8")
    else:
        codes, labels = content
        pyreadstat.write_sav(pd.DataFrame({"x": np.array(codes, float)}), path, variable_value_labels={"x": labels})
    return path


def schema_of(tmp_path, study, **source):
    table = load_table(Source(file=written(tmp_path / "study", study), **source))
    return ReadSchema(columns={"x": ColumnSettings(type=table.column("x").type)}, notations=notations_of(table))


def first_cell(tmp_path, schema, content):
    return values(schema.from_file(written(tmp_path / "new", content), ["x"], Progress()).column("x"))[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "new", "expected"),
    [
        (POINT, "x,y\n12.112,0.3\n41.5,0.25\n", 12.112),
        (POINT, "x;y\n12.112;1\n", 12.112),
        (POINT, "x;y\n12,112;0,3\n", 12.112),
        (POINT_THOUSANDS, 'x,y\n"12,112",1\n', 12112),
        (POINT_THOUSANDS, "x;y\n12 112,5;0,3\n", 12112.5),
        (COMMA_THOUSANDS, "x;y\n12.112;1\n", 12112),
        (COMMA_THOUSANDS, "x;y\n12,112;1\n", 12.112),
        (COMMA_THOUSANDS, "x,y\n12112.5,0.3\n", 12112.5),
        (DMY, "x,y\n01/02/2024,1\n", "2024-02-01"),
        (DMY, "x,y\n01/25/2024,1\n", "2024-01-25"),
        ("x,y\n01/25/2024,1\n", "x,y\n01/02/2024,1\n", "2024-01-02"),
        (ISO, "x,y\n01/02/2024,1\n25/02/2024,1\n", "2024-02-01"),
    ],
)
def test_a_cell_is_read_as_in_the_study(tmp_path, study, new, expected):
    assert first_cell(tmp_path, schema_of(tmp_path, study), new) == expected


@pytest.mark.parametrize(
    ("study", "new", "words"),
    [
        (POINT, "x;y\n12.112;0,3\n", "12.112 or 12,?112.*decimal point"),
        (POINT, "x;y\n12.112;1\n41,5;1\n", "decimal point"),
        (POINT, "x;y\n12,112;1\n", "decimal point"),
        (POINT_THOUSANDS, "x;y\n12,112;0,3\n", "decimal point"),
        (COMMA_THOUSANDS, "x,y\n12.112,1\n41.5,1\n", "decimal comma"),
        (COMMA_THOUSANDS, "x,y\n12.112,1\n", "decimal comma"),
        (DMY, "x,y\n01/02/2024,1\n01/25/2024,1\n", "with the day first"),
        (ISO, "x,y\n01/02/2024,1\n", "day or the month first"),
    ],
)
def test_or_it_is_refused(tmp_path, study, new, words):
    with pytest.raises(FairDeskError, match=words):
        first_cell(tmp_path, schema_of(tmp_path, study), new)


def test_a_study_that_states_its_mark_can_read_its_own_file(tmp_path):
    text = "x,y\n12.112,0.5\n"
    assert first_cell(tmp_path, schema_of(tmp_path, text, decimal=","), text) == 12112


def test_a_frame_of_text_is_read_as_a_file_is(tmp_path):
    table = schema_of(tmp_path, COMMA_THOUSANDS).from_frame(pd.DataFrame({"x": ["12.112"]}), ["x"])
    assert values(table.column("x")) == [12112]


HOMES, REFUSED = {1: "own", 2: "rent"}, {99: "refused"}


@pytest.mark.parametrize(
    ("study", "labels", "code", "expected"),
    [
        (([1, 2], HOMES), HOMES, 1, "own"),
        (([30, 99], REFUSED), REFUSED, 99, 99),
        ("x,y\nown,1\nrent,2\n", HOMES, 1, "own"),
        ("x,y\n1,1\n2,2\n", HOMES, 1, 1),
    ],
)
@pytest.mark.parametrize("others", [[], [3]])
def test_value_labels_are_used_as_in_the_study(tmp_path, study, labels, code, expected, others):
    assert first_cell(tmp_path, schema_of(tmp_path, study), ([code, *others], labels)) == expected


def test_a_policy_with_no_notation_reads_as_it_did_and_says_so(tmp_path):
    schema = ReadSchema(columns={"x": ColumnSettings(type="number")}, layout={"decimal": "."})
    table = schema.from_file(written(tmp_path / "new", "x;y\n12.112;0,3\n"), ["x"], Progress())
    assert values(table.column("x")) == [12112]
    assert "Run the study again" in notes(table)
