"""Reads the market's HMDA records and the lender's own, and keeps those that can be compared."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from fairdesk.engine.base import FairDeskError, Message, Progress, say
from fairdesk.engine.base.errors import naming
from fairdesk.engine.portfolio.estimation.places import read_codes
from fairdesk.engine.reading.column_types import with_basic_type
from fairdesk.engine.reading.distinct_values import DistinctValues
from fairdesk.engine.reading.formats import read_raw_table
from fairdesk.engine.reading.hmda.fields import CODES, Cells, actions, field_name
from fairdesk.engine.reading.table import Codes, Floats, Table
from fairdesk.engine.study.reading import Source
from fairdesk.engine.study.schema import Study

MINORITY, BLACK_OR_HISPANIC = "tract_minority_population_percent", "black_or_hispanic_percent"
NEEDED = ("lei", "action_taken", "census_tract", MINORITY)
PRODUCT = ("loan_purpose", "loan_type", "lien_status", "occupancy_type")
APPLIED = actions(1, 2, 3, 4, 5)
TRACTS_IN_COUNTY = 10**6


def tract_codes(texts: Sequence[str]) -> Codes:
    """Each tract's code as a number, or −1."""
    return read_codes(DistinctValues(pa.array(texts, pa.large_string()), np.arange(len(texts))), "tract")[0]


def existing(path: Path) -> Path:
    """The usual error names the file's folder too, which a report must not."""
    if not path.exists():
        raise FairDeskError(say("redlining.missing", file=path.name))
    return path


def read_columns(source: Source, needed: Sequence[str], progress: Progress) -> tuple[dict[str, Cells], str]:
    """The columns of a file that this analysis reads, and its SHA-256."""
    progress.begin(say("task.reading", file=existing(source.file).name))
    with naming(source.file.name):
        table, digest = read_raw_table(source, progress, isolated=False)
    named = {field_name(each.name) or each.name.strip().casefold(): each for each in reversed(table.columns)}
    if lacking := tuple(name for name in needed if name not in named):
        raise FairDeskError(say("redlining.lacks", file=source.file.name, columns=lacking))
    wanted = (name for name in (*needed, *PRODUCT, "activity_year") if name in named)
    return {name: Cells.of(with_basic_type(named[name]).values) for name in wanted}, digest


def _percentages(cells: Cells) -> Floats:
    numbers = pd.to_numeric(pd.Series(cells.texts).str.replace(",", ".").str.rstrip("% "), errors="coerce")
    return np.asarray(numbers.where(numbers.between(0, 100)).to_numpy(float)[cells.places])


def read_tracts(path: Path, progress: Progress) -> tuple["pd.Series[float]", str]:
    """The percentage of each tract that is Black or Hispanic, and the file's SHA-256."""
    columns, digest = read_columns(Source(file=path), ("census_tract", BLACK_OR_HISPANIC), progress)
    tracts = columns["census_tract"]
    found = pd.Series(_percentages(columns[BLACK_OR_HISPANIC]), tract_codes(tracts.texts)[tracts.places])
    by_tract = found.drop(-1, errors="ignore").groupby(level=0)
    if not found.max() > 1 or (by_tract.nunique() > 1).any():
        raise FairDeskError(say("redlining.bad_tracts", file=path.name))
    return by_tract.first(), digest


def _frame(parts: list[dict[str, Cells]]) -> pd.DataFrame:
    """The rows of the files, end to end, with the fields that all of them have."""

    def column(name: str) -> pd.Categorical:
        cells = (x[name] if all(name in y for y in parts) else x["lei"].changed(lambda _: "") for x in parts)
        words = [
            each.changed(lambda code: CODES.get(name, {}).get(code, code.upper() if name == "lei" else code))
            for each in cells
        ]
        return pd.api.types.union_categoricals([pd.Categorical(x.texts)[x.places] for x in words], True)

    frame = pd.DataFrame({name: column(name) for name in ("lei", "action_taken", "activity_year", *PRODUCT)})
    return frame.assign(
        product=frame.groupby(list(PRODUCT)).ngroup(),
        tract=np.concatenate([tract_codes(x["census_tract"].texts)[x["census_tract"].places] for x in parts]),
        own=np.arange(len(frame)) >= len(parts[0]["lei"].places),
    ).rename(columns={"activity_year": "year", "action_taken": "action"})


def comparable_records(
    study: Study, table: Table, market: dict[str, Cells], notes: list[Message]
) -> tuple[pd.DataFrame, str]:
    """The applications of the lender and of the others, and its LEI. An HMDA `table` stands in for its rows.

    The frame has `lei`, `own`, `year`, `action`, `product`, `tract` and `minority`. What is left out goes in `notes`.
    """
    stands_in, lei = study.data.hmda and bool(study.redlining.market), study.redlining.lender or ""
    columns = {x: table.columns[x].cells for x in market if x in table.columns} if study.data.hmda else {}
    leis = {x.upper() for x in columns["lei"].categories} if "lei" in columns else set()
    if len(leis) > 1 or not (lei := (lei or min(leis, default="")).strip().upper()):
        raise FairDeskError(say("redlining.which_lender"))
    if stands_in and "census_tract" not in columns:
        raise FairDeskError(say("redlining.lacks", file=table.file, columns=("census_tract",)))
    own = {name: Cells([*cells.categories, ""], cells.codes) for name, cells in columns.items()}
    rows = _frame([market, own | {"lei": Cells([lei], np.zeros(table.rows, int))}] if stands_in else [market])
    rows["minority"] = pd.Series(_percentages(market[MINORITY]))
    rows["minority"] = rows.minority.fillna(rows.groupby(["year", "tract"]).minority.transform("first"))
    if lacking := tuple(x for x in (*PRODUCT, "activity_year") if x not in (own if stands_in else market)):
        notes.append(say("redlining.without_fields", columns=lacking))
    rows = rows[rows.action.isin(APPLIED) & ~rows.lei.isin(["", "NA"])]
    listed, held = (rows.lei == lei) & ~rows.own, set(rows.action[~rows.own].unique())
    if stands_in:
        # The lender's own file may be an extract too, which its rows of the market show.
        held -= set() if table.layout.hmda == "register" else set(rows.action[listed]) - set(rows.action[rows.own])
        key = "redlining.stands_in" if listed.any() else "redlining.not_listed"
        notes.append(say(key, lender=lei, own=int(rows.own.sum()), listed=int(listed.sum())))
    rows = rows[~listed] if stands_in else rows.assign(own=listed)
    if not rows.own.any() or rows.own.all():
        raise FairDeskError(say("redlining.one_lender" if rows.own.any() else "redlining.no_lender", lender=lei))
    if len(held) < len(APPLIED):
        notes.append(say("redlining.some_actions", actions=tuple(n for n, x in enumerate(APPLIED, 1) if x in held)))
    ours, theirs = (tuple(sorted(rows.year[side].unique())) for side in (rows.own, ~rows.own))
    if not (years := set(ours) & set(theirs)):
        raise FairDeskError(say("redlining.other_years", own=ours, market=theirs))
    rows = rows[rows.action.isin(held)]
    rules = {"year": rows.year.isin(years), "tract": rows.tract > 0, "market": rows.minority.notna()}
    kept = np.ones(len(rows), bool)
    for cause, passes in rules.items():
        if (lost := kept & ~passes).any():
            counts = {"own": int((lost & rows.own).sum()), "others": int((lost & ~rows.own).sum())}
            notes.append(say(f"redlining.left_out.{cause}", **counts))
        kept = kept & passes
    return rows[kept], lei


def area_of(rows: pd.DataFrame, named: Sequence[object]) -> list[int]:
    """The codes of the counties or tracts named, or else of the counties that give nine tenths of its applications."""
    if not named:
        sizes = (rows.tract[rows.own] // TRACTS_IN_COUNTY).value_counts().sort_index()
        sizes = sizes.sort_values(ascending=False, kind="stable")
        return sorted(sizes.index[10 * (sizes.cumsum() - sizes) < 9 * sizes.sum()].tolist())
    texts, tracts = [str(each).strip() for each in named], rows.tract.unique()
    codes = [
        int(x) if x.isdecimal() and len(x) <= 5 else int(y) for x, y in zip(texts, tract_codes(texts), strict=True)
    ]
    # A tract may have no application, but its county must be in the market.
    known = set(tracts // TRACTS_IN_COUNTY)
    if unknown := [x for x, code in zip(texts, codes, strict=True) if not known & {code, code // TRACTS_IN_COUNTY}]:
        raise FairDeskError(say("redlining.unknown_area", places=tuple(unknown[:5])))
    return codes
