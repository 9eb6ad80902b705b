"""A CSV of several megabytes is parsed in blocks. What shows only in a late block must still count."""

import hashlib

import pytest
from pyarrow import csv as arrow_csv

from fairdesk.engine.base import CancelledError, FairDeskError, Progress
from fairdesk.engine.reading import raw_table as limits
from fairdesk.engine.reading.loading import load_table
from fairdesk.engine.study.reading import Source
from tests.engine.reading.contents import contents, steps

ROWS = 600
# With a name this long, the first block of 4 MiB ends near row 524.
NAME = "Zoé" + "x" * 8000


def loans(last="7", name=NAME):
    """Row i has i % 13 in `count`, but for the last."""
    lines = [f"{NAME},{row % 13}" for row in range(ROWS - 1)]
    return "\n".join(["name,count", *lines, f"{name},{last}", ""])


def counts(last):
    return [*(row % 13 for row in range(ROWS - 1)), last]


def names(last):
    return [*[NAME] * (ROWS - 1), last]


@pytest.mark.slow
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("before", "after"), [("", ""), ("\ufeff", "\x1a"), ("Loan book\n", "\n" * 100)])
def test_every_row_is_read_and_the_fingerprint_is_of_every_byte(read, line_end, before, after):
    content = (before + loans() + after).replace("\n", line_end).encode()
    table = read(content)
    assert contents(table) == {"name": names(NAME), "count": counts(7)}
    assert steps(table) == {"file": ROWS}
    assert table.sha256 == hashlib.sha256(content).hexdigest()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("last", "value"),
    [
        *[("", None), ("NA", None), ("300", 300), ("70000", 70_000), ("999999999", 999_999_999)],
        *[("4294967296", 2**32), ("-5", -5), ("+5", 5), (" 5", 5), ("2.5", 2.5), ("1e3", 1000), ('"1 200"', 1200)],
        *[("Exempt", "Exempt"), ("0x1F", "0x1F")],
    ],
)
def test_the_last_block_counts_for_a_column_of_whole_numbers(read, last, value):
    assert contents(read(loans(last)))["count"] == counts(value)


@pytest.mark.parametrize("last", ["007", "00", "1234567890123456789"])
def test_a_code_in_the_last_block_makes_the_column_text(read, last):
    assert contents(read(loans(last)))["count"] == list(map(str, counts(last)))


def test_empty_cells_stay_empty_when_a_later_block_has_words(read):
    table = read(loans("007").replace(",0\n", ",\n"))
    assert contents(table)["count"] == [str(count) if count else None for count in counts("007")]


def test_whole_numbers_follow_the_settings_as_their_text_would(read):
    assert contents(read(loans(""), id="count"))["count"] == [*map(str, counts(0)[:-1]), None]
    recoded = read(loans("99"), column={"count": {"recode": {"99": "1,5"}}})
    assert contents(recoded)["count"] == counts(1.5)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (loans(name="Léa").replace("Zoé", "Zoe").encode("cp1252"), "Léa"),
        (loans(name="Max\0\0"), "Max"),
        (loans(name="M" * 2_000_000), "M" * 2_000_000),
    ],
    ids=["another encoding", "padding", "a very long cell"],
)
def test_what_shows_only_in_the_last_block_is_still_found(read, content, name):
    table = read(content)
    assert contents(table)["name"][-1] == name
    assert table.rows == ROWS
    assert table.sha256 == hashlib.sha256(content if isinstance(content, bytes) else content.encode()).hexdigest()


@pytest.mark.slow
@pytest.mark.parametrize("row", range(500, 545))
def test_a_quotation_mark_is_followed_wherever_a_block_ends(read, row):
    lines, note = [f"{each},{NAME}" for each in range(ROWS)], f"a\n{NAME}"
    two_lines, unclosed = (
        "\n".join(["count,name", *lines[:row], f"{row},{cell}", *lines[row + 1 :]]) for cell in (f'"{note}"', '"a')
    )
    assert contents(read(two_lines))["name"] == [note if each == row else NAME for each in range(ROWS)]
    with pytest.raises(FairDeskError, match=f"quotation mark on line {row + 2}"):
        read(unclosed)


@pytest.mark.parametrize("after", [0, 100])
def test_a_late_quotation_mark_after_a_space_opens_a_cell(read, after):
    assert set(contents(read(loans(' "7"') + "Zoé,1\n" * after))["count"]) == set(range(13))


@pytest.mark.slow
@pytest.mark.parametrize("after", [ROWS, 3 * ROWS])
@pytest.mark.parametrize("end", ["", '\nMax",1\n'], ids=["never closed", "closed by another"])
def test_a_stray_quotation_mark_that_swallows_whole_blocks_is_named(read, after, end):
    with pytest.raises(FairDeskError, match=f"quotation mark on line {ROWS + 1}"):
        read(loans(name='"Léa') + f"{NAME},1\n" * after + end)


@pytest.mark.parametrize("blanks", [1, 150])
def test_a_footer_is_left_out(read, blanks):
    table = read(loans() + "\n" * blanks + f"({ROWS} rows affected)\n")
    assert contents(table) == {"name": names(NAME), "count": counts(7)}
    assert steps(table) == {"file": ROWS + blanks + 1, "empty_rows": blanks, "remarks": 1}


def test_rows_with_a_spare_separator_keep_their_places(read):
    assert contents(read(loans().replace("1\n", "1,\n").replace("5\n", '5,"", \n')))["count"] == counts(7)


@pytest.mark.parametrize(("line_end", "line"), [("\n", ROWS + 1), ("\r\n", ROWS + 1), ("\r\r\n", 2 * ROWS + 1)])
def test_a_ragged_line_in_the_last_block_is_named(read, line_end, line):
    with pytest.raises(FairDeskError, match=f"Line {line} "):
        read(loans("7,8").replace("\n", line_end))


def test_too_many_rows_are_refused_before_any_is_split(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", ROWS)
    assert read(loans()).rows == ROWS
    monkeypatch.setattr(limits, "MOST_ROWS", ROWS - 1)
    monkeypatch.delattr(arrow_csv, "read_csv")
    with pytest.raises(FairDeskError, match=f"{ROWS - 1} rows"):
        read(loans())


def test_cancel_stops_the_parser_before_it_has_finished(tmp_path, monkeypatch):
    (path := tmp_path / "loans.csv").write_text(loans(), "utf-8")
    progress, read_csv, finished = Progress(), arrow_csv.read_csv, []
    monkeypatch.setattr(arrow_csv, "read_csv", lambda *given: progress.cancel() or finished.append(read_csv(*given)))
    with pytest.raises(CancelledError):
        load_table(Source(file=path), progress=progress)
    assert not finished
