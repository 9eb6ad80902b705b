"""A large CSV is read a block at a time. With tiny blocks, a small one must read as it was written."""

import hashlib

import pytest

from fairdesk.engine.data.reading import blocks, delimited, formats, limits, read_table
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.progress import CancelledError, Progress
from fairdesk.engine.study.reading import Source
from tests.engine.data.reading.contents import contents, steps

ROWS = 600


@pytest.fixture(autouse=True)
def tiny_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK", 300)
    monkeypatch.setattr(delimited, "_HEAD", 5000)
    monkeypatch.setattr(delimited, "_FOOTER_BYTES", 100)


def loans(last="7", name="Zoé"):
    """Row i has i % 13 in `count`, but for the last."""
    lines = [f"Zoé,{row % 13}" for row in range(ROWS - 1)]
    return "\n".join(["name,count", *lines, f"{name},{last}", ""])


def counts(last):
    return [*(row % 13 for row in range(ROWS - 1)), last]


def names(last):
    return [*["Zoé"] * (ROWS - 1), last]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("before", "after"), [("", ""), ("\ufeff", "\x1a"), ("Loan book\n", "\n" * 100)])
def test_a_regular_file_is_never_held_whole_and_its_fingerprint_is_of_every_byte(
    read, monkeypatch, line_end, before, after
):
    monkeypatch.delattr(formats, "read_delimited")
    content = (before + loans() + after).replace("\n", line_end).encode()
    table = read(content)
    assert contents(table) == {"name": names("Zoé"), "count": counts(7)}
    assert steps(table) == {"file": ROWS}
    assert table.sha256 == hashlib.sha256(content).hexdigest()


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
        (loans(name="M" * 1000), "M" * 1000),
    ],
    ids=["another encoding", "padding", "a line longer than a block"],
)
def test_what_shows_only_in_the_last_block_is_still_found(read, content, name):
    table = read(content)
    assert contents(table)["name"][-1] == name
    assert table.rows == ROWS
    assert table.sha256 == hashlib.sha256(content if isinstance(content, bytes) else content.encode()).hexdigest()


@pytest.mark.parametrize("row", range(500, 545))
def test_a_quotation_mark_is_followed_wherever_a_block_ends(read, row):
    lines = [f"{each},Zoé" for each in range(ROWS)]
    two_lines, unclosed = (
        "\n".join(["count,name", *lines[:row], f"{row},{cell}", *lines[row + 1 :]]) for cell in ('"a\nb"', '"a')
    )
    assert contents(read(two_lines))["name"] == ["a\nb" if each == row else "Zoé" for each in range(ROWS)]
    with pytest.raises(FairDeskError, match=f"quotation mark on line {row + 2}"):
        read(unclosed)


@pytest.mark.parametrize("after", [0, 100])
def test_a_late_quotation_mark_after_a_space_opens_a_cell(read, after):
    assert set(contents(read(loans(' "7"') + "Zoé,1\n" * after))["count"]) == set(range(13))


@pytest.mark.parametrize("blanks", [1, 150])
def test_a_footer_leaves_the_rest_of_the_file_to_the_quick_way(read, monkeypatch, blanks):
    by_line, rows = delimited._read_by_line, []
    monkeypatch.setattr(delimited, "_read_by_line", lambda *given: rows.append(found := by_line(*given)) or found)
    table = read(loans() + "\n" * blanks + f"({ROWS} rows affected)\n")
    assert contents(table) == {"name": names("Zoé"), "count": counts(7)}
    assert steps(table) == {"file": ROWS + blanks + 1, "empty_rows": blanks, "remarks": 1}
    assert len(rows[0][0][0]) < blanks + 20


@pytest.mark.parametrize(("line_end", "line"), [("\n", ROWS + 1), ("\r\n", ROWS + 1), ("\r\r\n", 2 * ROWS + 1)])
def test_a_ragged_line_in_the_last_block_is_named(read, line_end, line):
    with pytest.raises(FairDeskError, match=f"Line {line} "):
        read(loans("7,8").replace("\n", line_end))


def test_too_many_rows_are_refused_before_any_is_split(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", ROWS)
    assert read(loans()).rows == ROWS
    monkeypatch.setattr(limits, "MOST_ROWS", ROWS - 1)
    monkeypatch.delattr(blocks, "_split")
    with pytest.raises(FairDeskError, match=f"{ROWS - 1} rows"):
        read(loans())


def test_cancel_stops_the_reading_between_blocks(tmp_path, monkeypatch):
    (path := tmp_path / "loans.csv").write_text(loans(), "utf-8")
    progress, split, calls = Progress(), blocks._split, []
    monkeypatch.setattr(blocks, "_split", lambda *given: calls.append(progress.cancel()) or split(*given))
    with pytest.raises(CancelledError):
        read_table(Source(file=path), progress=progress)
    assert len(calls) < path.stat().st_size // 300 / 2
