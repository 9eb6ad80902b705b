"""The probabilities, from names and places as lenders really write them."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from fairdesk import FairDeskError, estimate
from fairdesk.cli import main
from fairdesk.engine.portfolio.census import FOLDER, RACE_KEYS
from tests.engine.residents import census, residents

RACES = [f"pr_{key}" for key in RACE_KEYS]
TRACT = "01113030700"


def estimated(**columns):
    frame = pd.DataFrame({key: x if isinstance(x, list) else [x] for key, x in columns.items()})
    return estimate(frame, **{key: key for key in columns})


def notes(frame):
    return " ".join(frame.attrs["notes"])


def same(first, second):
    pd.testing.assert_frame_equal(first, second, check_exact=False)


@pytest.mark.parametrize(
    ("first_name", "surname", "tract", "expected"),
    [
        (None, "Smith", "01113030700", (0.192, 0.787, 0.006, 0.000)),
        ("Emily", "Smith", "01113030700", (0.669, 0.279, 0.013, 0.001)),
        (None, "Lee", "06075011800", (0.010, 0.001, 0.001, 0.985)),
        (None, "Lee", "01113030800", (0.032, 0.932, 0.002, 0.008)),
    ],
)
def test_the_reference_lines(first_name, surname, tract, expected):
    found = estimated(surname=surname, first_name=first_name, tract=tract)
    assert found.loc[0, RACES[:4]].tolist() == pytest.approx(expected, abs=0.002)
    assert found[RACES].sum(axis=1)[0] == pytest.approx(1)


def test_a_name_alone_has_the_census_shares():
    found = estimated(surname="Smith", first_name="Michael")
    assert found.pr_female[0] == pytest.approx(0.0021)
    alone = estimated(surname="Smith").iloc[0]
    assert (alone.pr_white, alone.pr_black) == pytest.approx((0.6799, 0.2262), abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("written", "surname"),
    [
        *(
            (each, "Smith")
            for each in (" smith ", "SMITH JR.", "Smith III", "Smith, Jr.", "Dr. Smith", "Smith (deceased)")
        ),
        *((each, "Smith") for each in ("Smith, John", "John Smith Jr.", "Mr. John A. Smith, Esq.", "SMITH JOHN")),
        *((each, "Smith") for each in ("J. Smith", "Mary Ann Smith", "John & Mary Smith", "Smith-Qqqz", "Qqqz-Smith")),
        *((each, "Obrien") for each in ("O'Brien", "O’Brien", "O Brien", "Sean O Brien")),
        *((each, "Munoz") for each in ("Muñoz", "MUN\u0303OZ", "José Muñoz", "Muñoz Qqqz", "Muñoz Washington")),
        *((each, "Delacruz") for each in ("De La Cruz", "Maria de la Cruz", "De la Cruz Washington")),
        ("MuÃ±oz", "Munoz"),
        ("Nguyễn", "Nguyen"),
        ("Sørensen", "Sorensen"),
        ("Weiß", "Weiss"),
        ("St. John", "Stjohn"),
        ("Thomas Nguyen", "Thomas"),
    ],
)
def test_a_surname_as_people_write_it(written, surname):
    others = ["Garcia", "Jones"]
    same(estimated(surname=[written, *others]), estimated(surname=[surname, *others]))
    assert estimated(surname=surname).basis[0] == "surname"


def test_a_column_of_full_names_gives_both_names():
    full = ["Emily Smith", "Washington, Tyrone J.", "Thomas Nguyen", "Dr. Maria Elena Garcia-Qqqz", "Lee Jones Sr."]
    apart = estimated(
        surname=["Smith", "Washington", "Nguyen", "Garcia", "Jones"],
        first_name=["Emily", "Tyrone", "Thomas", "Mariaelena", "Lee"],
    )
    same(found := estimate(pd.DataFrame({"name": full}), surname="name", first_name="name"), apart)
    assert "holds a full name in 5 rows" in notes(found)
    same(estimated(surname=full), estimated(surname=["Smith", "Washington", "Nguyen", "Garcia", "Jones"]))


def test_nan_and_null_are_surnames_in_a_file(tmp_path):
    (tmp_path / "a.csv").write_text("id,last\n1,NAN\n2,Null\n3,\n4,True\n")
    assert main(["estimate", str(tmp_path / "a.csv"), "--surname", "last", "--out", str(tmp_path / "b.csv")]) == 0
    found = pd.read_csv(tmp_path / "b.csv")
    assert found.basis.tolist() == ["surname", "surname", "none", "surname"]
    assert (found.pr_api[0], found.pr_white[1]) == pytest.approx((0.6767, 0.9358), abs=2e-4)
    assert "read as names" in notes(estimated(surname=["NULL"] * 30 + ["Smith"] * 30))


def test_swapped_columns_are_noticed():
    frame = residents(200)
    assert "swapped" in notes(estimate(frame, surname="first_name", first_name="surname"))
    assert "swapped" not in notes(estimate(frame, surname="surname", first_name="first_name"))


def test_a_company_has_no_group_and_a_like_surname_has():
    names = ["Smith Trucking LLC", "Garcia & Sons", "Lee, Inc.", "The Jones Family Trust", "Acme L.L.C.", "Bank", "Co"]
    found = estimated(surname=names, tract=[TRACT] * 7)
    assert found.basis.tolist() == ["company"] * 5 + ["surname+tract"] * 2
    assert found[RACES][:5].isna().all(axis=None)
    assert "5 rows have the name of a company" in notes(found)


@pytest.mark.parametrize(
    "written",
    [
        1113030700,
        1113030700.0,
        "1.113030700E9",
        "1.1130307e+09",
        "01113030700.0",
        "011130307.00",
        11130307.0,
        "01-113-0307.00",
        "1400000US01113030700",
        '="01113030700"',
        "'01113030700",
        "011130307001000",
    ],
)
def test_a_tract_as_files_hold_it(written):
    same(estimated(surname="Smith", tract=written), estimated(surname="Smith", tract=TRACT))


@pytest.mark.parametrize(
    "written", [1002, "1002", 1002.0, "01002-1234", "01002 1234", "010021234", 10021234, "1002-1234"]
)
def test_a_zip_code_as_files_hold_it(written):
    same(found := estimated(surname="Smith", zip=written), estimated(surname="Smith", zip="01002"))
    assert found.basis[0] == "surname+zip"


def test_each_row_takes_the_finest_place_and_whatever_name_it_has():
    found = estimated(
        surname=["Smith"] * 5 + ["Qqqz", None, "Qqqz"],
        first_name=[None] * 7 + ["Emily"],
        block_group=["011130307001", "011130307009", None, None, None, None, None, None],
        tract=[TRACT, None, TRACT, "01113999999", None, TRACT, None, None],
        zip=["01002"] * 4 + [None] * 4,
    )
    places = ["surname+block_group", "surname+tract", "surname+tract", "surname+zip"]
    assert found.basis.tolist() == [*places, "surname", "tract", "none", "first_name"]
    people = census("tract").set_index("code").loc[int(TRACT)]
    assert found.loc[5, RACES].tolist() == pytest.approx((people / people.sum()).tolist(), abs=1e-3)
    assert found.loc[6, RACES].isna().all()


@pytest.mark.parametrize(
    ("level", "cells", "said"),
    [
        ("zip", ["00901", "96910", "96799"], 'In 3 rows, the column "zip" is in Puerto Rico'),
        ("tract", ["72029100601"], "Puerto Rico or another territory"),
        ("tract", ["0307.00", "307", "none"], 'In 3 rows, the column "tract" does not hold a tract'),
        ("zip", ["K1A 0B1", "99999"], "holds a code that the table of places lacks"),
        # The first is a real tract's code, but only by chance.
        ("tract", ["1.00301E+09"], "rounded by a spreadsheet"),
        ("block_group", [1.31210e11, 3.71190e11, 6.07501e10], "rounded by a spreadsheet"),
    ],
)
def test_a_place_that_cannot_serve_is_counted(level, cells, said):
    found = estimated(surname=["Smith"] * len(cells), **{level: cells})
    assert set(found.basis) == {"surname"}
    assert said in notes(found)


def test_tracts_of_another_census_are_noticed():
    codes = census("tract").code[:100].to_numpy()
    assert "2010" not in notes(estimated(surname=["Smith"] * 100, tract=codes.tolist()))
    older = np.where(np.arange(100) % 10 < 3, codes // 100 * 100 + 77, codes)
    assert "Only 70.0% of the codes" in notes(estimated(surname=["Smith"] * 100, tract=older.tolist()))


def test_the_lenders_own_places_are_shares_of_the_country(tmp_path):
    own = tmp_path / "places.csv"
    own.write_text("ZIP,white,black,hispanic,api,aian,mult_other\n01002,1e8,1e7,1,1,1,1\n2,0,0,0,0,0,0\n")
    frame = pd.DataFrame({"last": ["Smith"], "zip": ["01002"]})
    with pytest.raises(FairDeskError, match="in 1 row, the place is not a ZIP code"):
        estimate(frame, surname="last", zip="zip", places=own)
    own.write_text("ZIP,white,black,hispanic,api,aian,mult_other\n01002,1e8,1e7,0,0,0,0\n01003,1e8,3e7,9,9,9,9\n")
    white, black = 67.99 / 2, 22.62 / 4
    assert estimate(frame, surname="last", zip="zip", places=own).pr_black[0] == pytest.approx(black / (white + black))
    with pytest.raises(FairDeskError, match='is a table by "zip"'):
        estimate(frame, surname="last", tract="zip", places=own)


def test_a_table_of_one_state_gives_what_the_nations_does(tmp_path):
    tracts = census("tract")
    tracts[tracts.code < 2e9].rename(columns={"code": "tract"}).to_csv(tmp_path / "alabama.csv", index=False)
    frame = pd.DataFrame({"last": ["Smith"], "tract": [TRACT]})
    found = estimate(frame, surname="last", tract="tract", places=tmp_path / "alabama.csv")
    assert found.pr_black[0] == pytest.approx(0.787, abs=0.002)


def test_the_cfpbs_table_of_adults_serves_as_the_lenders_own(shared):
    path = shared / "data" / "census_2020_adults_by_zip.csv.gz"
    adults = pd.read_csv(path, index_col="zip")
    chances = np.array([67.99, 22.62, 3.50, 0.68, 0.83, 4.37]) * adults.loc[1002] / adults.sum()
    found = estimate(pd.DataFrame({"last": ["Smith"], "zip": [1002]}), surname="last", zip="zip", places=path)
    assert found.loc[0, RACES].tolist() == pytest.approx((chances / chances.sum()).tolist(), abs=1e-4)


def test_the_command_writes_a_line_for_each_row_and_keeps_ids_as_text(tmp_path, capsys):
    source, out = tmp_path / "a.csv", tmp_path / "b.csv"
    source.write_text('Ref;Last;First;Tract\n007;Smith;Emily;1113030700\n=1+1;;;\n"a,""b";Lee;Zzqx;6075011800\n')
    options = ["--surname", "last", "--first-name", "First", "--tract", "Tract", "--id", "Ref"]
    assert main(["estimate", str(source), *options, "--out", str(out)]) == 0
    found = pd.read_csv(out, dtype={"Ref": str})
    assert found.columns.tolist() == ["Ref", *RACES, "basis", "pr_female"]
    assert found.Ref.tolist() == ["007", "'=1+1", 'a,"b']
    assert found.pr_white.tolist() == pytest.approx([0.669, np.nan, 0.010], abs=0.002, nan_ok=True)
    assert found.pr_female.notna().tolist() == [True, False, False]
    assert "2 of the 3 rows of a.csv are estimated" in capsys.readouterr().out
    assert main(["estimate", str(source), "--surname", "Lats", "--out", str(tmp_path / "c.csv")]) == 2
    assert 'Did you mean "Last"?' in capsys.readouterr().err
    assert main(["estimate", str(source), *options, "--out", str(source)]) == 2
    assert source.read_text().startswith("Ref;")


@pytest.mark.slow
def test_the_tables_are_small_and_read_only_when_used():
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 25e6
    code = (
        "import fairdesk; from fairdesk.engine.portfolio import census; fairdesk.run_study, fairdesk.estimate;"
        "print(census.name_table.cache_info().misses, census.place_table.cache_info().misses)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split() == ["0", "0"]
