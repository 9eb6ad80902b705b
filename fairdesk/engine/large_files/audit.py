"""An audit of existing decisions on a Parquet file too large to hold.

Alike rows are aggregated, chunk by chunk, into a small table of weighted lines, which is then audited like any other.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.audit.baselines import with_baseline
from fairdesk.engine.audit.context import RunContext
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.results_builder import ResultsBuilder
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import Message, Progress, say
from fairdesk.engine.large_files.aggregate import WEIGHT, Aggregation, Breakpoints, ChunkScanner
from fairdesk.engine.large_files.column_types import ColumnTypes, read_column_types
from fairdesk.engine.large_files.gaps import changed, examine_in_parts
from fairdesk.engine.large_files.parquet import ParquetChunks, parquet_chunks
from fairdesk.engine.large_files.rounding import rounded
from fairdesk.engine.policies.baselines import existing_policy
from fairdesk.engine.policies.models.store import ModelStore, Runner, ThreadRunner
from fairdesk.engine.portfolio.estimated_groups import cell_column, with_place
from fairdesk.engine.portfolio.loan_fields import expected_profit, known_chances, numbers_of, read_outcome
from fairdesk.engine.portfolio.portfolio import build_portfolio, read_withdrawals, rows_used
from fairdesk.engine.portfolio.price_units import price_limits
from fairdesk.engine.portfolio.roles import Roles
from fairdesk.engine.portfolio.split import SplitRows
from fairdesk.engine.portfolio.young_loans import opening_headings, study_window
from fairdesk.engine.reading.loading import check_questions
from fairdesk.engine.reading.table import Column, Table
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import REST, UNKNOWN, Selector, cell_key, heading_words, parse_band
from fairdesk.engine.study.columns import Role, declared_columns
from fairdesk.engine.study.profile import check_lawful, load_profile
from fairdesk.engine.study.schema import Split

MOST_ROWS_WHOLE = 2_000_000
MOST_VALUES_ALONG = 500
MOST_LINES_RANKED = 1_000_000
_GAIN, _LOSS = "\0gain", "\0loss"


def chunks_to_audit(study: Study) -> ParquetChunks | None:
    """The study's file, if the study only audits and the file is Parquet of more rows than are read whole."""
    whole = study.trains or study.repair or study.demographics or study.data.hmda
    if whole or not study.existing or study.existing.model:
        return None
    chunks = parquet_chunks(study.data.file)
    return chunks if chunks is not None and chunks.rows > MOST_ROWS_WHOLE else None


def audit_in_chunks(given: Study, chunks: ParquetChunks, runner: Runner, progress: Progress) -> Results:
    header = _header(given, chunks)
    study = given.model_copy(update={"attribute": tuple(with_place(each, header) for each in given.attribute)})
    check_lawful(study, load_profile(study.profile))
    hashing, local = Progress(), ThreadRunner()
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(chunks.sha256, hashing)
        try:
            types = read_column_types(chunks, study, header, columns_read(study, header), progress)
            check_questions(study, types.table)
            scanner = ChunkScanner(chunks, types, local, progress)
            results = _audit(study, header, _with_estimates(study, header, scanner), runner)
            provenance = replace(results.provenance, sha256=digest.result(), chunked=True)
            return replace(results, study=given, provenance=provenance)
        finally:
            hashing.cancel()
            local.cancel()


def _header(study: Study, chunks: ParquetChunks) -> Table:
    """The names of the columns, against which every name in the study is checked."""
    header = Table(chunks.path.name, 0, {name: Column(name, "text") for name in chunks.fields})
    derived = [name for name, each in study.column.items() if each.is_derived and not header.find(name)]
    header = replace(header, columns=dict(header.columns) | {name: Column(name, "number") for name in derived})
    for name in study.column:
        header.column(name, f"column.{name}")
    for name, _, setting in declared_columns(study):
        header.column(name, setting)
    return header


def _with_estimates(study: Study, header: Table, scanner: ChunkScanner) -> ChunkScanner:
    """The scanner with the estimated attributes' cells. Names and places are read only here, on this machine."""
    if not study.estimates:
        return scanner
    types = read_column_types(scanner.chunks, study, header, columns_to_estimate(study, header), scanner.progress)
    columns, cells = rounded(study, replace(scanner, types=types))
    return replace(scanner, chunks=replace(scanner.chunks, added=columns), types=scanner.types.with_cells(cells))


def _audit(study: Study, header: Table, scanner: ChunkScanner, runner: Runner) -> Results:
    """Aggregate the file and audit it. The controls' passes are local, so the rows travel to a cluster only once."""
    existing, types = study.existing, scanner.types
    assert existing
    weight = header.column(study.data.weight).name if study.data.weight else None
    averaged = averaged_columns(study, header, types, -1 if study.estimates else MOST_VALUES_ALONG)
    money, sums = study.money, {}
    if money and money.amount:
        sums = {name: partial(_per_loan, x, money.amount) for name, x in ((_GAIN, money.gain), (_LOSS, money.loss))}
    with_money = averaged | dict.fromkeys(sums, Breakpoints())
    aggregations = [Aggregation(columns_aggregated(study, header), with_money, weight, dict(sums))]

    # Ranking needs every value of the score, so it has a table of its own, with fewer other columns.
    unexamined = {"price": None, "controls": (), "price_controls": None, "reasons": ()}
    ranking = changed(study, {"segment": None}, unexamined, split=Split(), money=None, test=())
    score = header.column(existing.score).name if existing.score else None
    if score in averaged and score not in types.unlisted:
        coarse = {name: each for name, each in averaged_columns(ranking, header, types, -1).items() if name != score}
        aggregations.append(Aggregation(columns_aggregated(ranking, header), coarse, weight, most=MOST_LINES_RANKED))
    table, *by_score = replace(scanner, runner=runner).aggregate(aggregations)
    assert table
    scanner.progress.begin(say("task.measuring"))
    ids = tuple(header.column(name).name for name in (study.data.id, study.split.customer) if name)
    results = _audit_table(study, table, replace(scanner, ids=ids))
    absent = [say("parts.no_causes", most=MOST_ROWS_WHOLE)]
    left = {name: each.page == "examination" for name, each in ANALYSES.items() if name not in results.analyses}
    unread = say("parts.no_examination", most=MOST_ROWS_WHOLE)
    skipped = {name: unread if examines else absent[0] for name, examines in left.items()}
    absent += [unread] if existing.controls or existing.controls_of_price or existing.decided_by else []
    attributes = dict.fromkeys(header.column(each.column).name for each in study.attribute if each.column)
    absent += _unread_dates(study, scanner.chunks, table)
    absent += [say("parts.rounded")] if study.estimates else []
    absent += [say("parts.no_slices", column=name) for name in attributes if name in averaged]
    if score in averaged:
        ranked = _audit_table(ranking, by_score[0], scanner) if by_score and by_score[0] else None
        if ranked:
            planes, performance = ranked.planes, ranked.analyses["performance"]
            inputs = results.monitoring.inputs | ranked.monitoring.inputs
            usual = ranked.monitoring.usual
            results = replace(results, monitoring=replace(results.monitoring, inputs=inputs, usual=usual))
            own = replace(results.candidates["existing"], gini=ranked.candidates["existing"].gini)
            results = replace(results, candidates=results.candidates | {"existing": own})
        else:
            planes = tuple(replace(each, curves={}, by_cutoff=None) for each in results.planes if each.points)
            performance = ()
            absent.append(say("parts.no_ranking", column=score))
            skipped["performance"] = absent[-1]
        results = replace(results, planes=planes, analyses=results.analyses | {"performance": performance})
    return replace(results, warnings=(*results.warnings, *absent), skipped=skipped)


def _audit_table(study: Study, table: Table, scanner: ChunkScanner) -> Results:
    """The audit of an aggregated table: exact, except for metrics that rank by a score that was averaged."""
    existing, profile = study.existing, load_profile(study.profile)
    assert existing
    measured = {key: name for key in ("score", "price") if (name := getattr(existing, key))}
    for key, name in measured.items():
        numbers_of(table, name, f"existing.{key}")
    whole, table = table, rows_used(study.model_copy(update={"split": Split()}), table)
    window = study_window(study, whole, table, read_outcome(table, study.outcome))
    everyone, warnings = build_portfolio(changed(study, {"weight": WEIGHT}, {}), table, window)
    everyone, withdrawal_warnings = read_withdrawals(study, whole, everyone, WEIGHT)
    if _GAIN in table.columns:
        gain, loss = (numbers_of(table, name, None) for name in (_GAIN, _LOSS))
        profit = expected_profit(known_chances(everyone.outcome), gain, loss)
        everyone = replace(everyone, profit=np.nan_to_num(profit))
    spreads = {key: spread for key, name in measured.items() if (spread := table.column(name).spread) is not None}
    own = {name: column for name, column in everyone.table.columns.items() if not name.startswith("\0")}
    everyone = replace(everyone, table=replace(table, columns=own), spreads=spreads)

    gaps, controls, leaks = examine_in_parts(study, profile, whole, everyone, scanner)
    roles: dict[str, Role] = {name: "protected" if profile.characteristic(name) else "input" for name in own}
    roles |= {found.name: role for name, role, _ in declared_columns(study) if role and (found := table.find(name))}
    noted = (*table.notes, *warnings, *withdrawal_warnings, *controls.warnings)
    unsplit = SplitRows(*[np.empty(0, np.intp)] * 3)
    screened, workers = Roles(roles).changed_to(leaks), (ModelStore(), scanner.runner, scanner.progress)
    context = RunContext(study, profile, everyone, unsplit, screened, noted, *workers, controls)
    rows = StudyRows(context, [existing_policy(existing, everyone.table)], gaps)
    analyses = {name: analysis.compute(rows) for name, analysis in ANALYSES.items() if analysis.on_pooled_rows}
    results = with_baseline(replace(ResultsBuilder(rows).results(), analyses=analyses, complete=True), rows, whole)
    inputs = results.monitoring.inputs
    watched = {name: each for name, each in inputs.items() if own[name].spread is None and roles[name] != "input"}
    return replace(results, monitoring=replace(results.monitoring, inputs=watched))


def _unread_dates(study: Study, chunks: ParquetChunks, pooled: Table) -> list[Message]:
    """A whole read would look for young loans by a date that the study does not name."""
    if not study.outcome or study.outcome.date or study.outcome.window_months is not None:
        return []
    for name in opening_headings(study, chunks.fields):
        is_dated = pa.types.is_temporal(chunks.fields[name].type) or {"date", "dt", "d"} & set(heading_words(name))
        if is_dated and pooled.find(name) is None:
            return [say("parts.no_window", column=name)]
    return []


def _per_loan(given: float | str, amount: str, chunk: Table) -> Column:
    """Each loan's gain or loss, taken before pooling: the mean of a product is not the product of the means."""
    share = chunk.column(given).floats if isinstance(given, str) else given
    return Column("", "number", share * chunk.column(amount).floats)


_UNREAD = ("data.id", "existing.decided_by", "model.", "split.", "restitution.", "column.")
# A negative sum is an error, whose message quotes it.
_SUM = Breakpoints((0.0,), floor=0.0)


def columns_read(study: Study, header: Table) -> list[str]:
    """The columns that the audit needs, in the file's order."""
    declared = ((name, setting) for name, role, setting in declared_columns(study) if role != "personal")
    named = {header.column(name, setting).name for name, setting in declared if not setting.startswith(_UNREAD)}
    return [name for name in header.columns if name in named]


def columns_aggregated(study: Study, header: Table) -> list[str]:
    """The columns that are read, and each estimated attribute's cells."""
    return [*columns_read(study, header), *(cell_column(each.label) for each in study.attribute if each.estimation)]


def columns_to_estimate(study: Study, header: Table) -> list[str]:
    names = (name for each in study.attribute if each.estimation for name in (each.column, *each.sources.values()))
    decided = study.existing and (study.existing.decision or study.existing.score)
    return list(dict.fromkeys(header.column(name).name for name in (*names, decided) if name))


def averaged_columns(study: Study, header: Table, types: ColumnTypes, few: int) -> dict[str, Breakpoints]:
    """The columns of which a mean will do, between breakpoints. One cut into bands keeps up to `few` values."""
    found: dict[str, Breakpoints] = {}
    exact = set()
    for given, breakpoints, banded in _uses(study):
        if not isinstance(given, str):
            continue
        name = header.column(given).name
        kind = "number" if name in types.derived else types.table.columns[name].type
        if breakpoints is None or kind == "text" or (banded and (kind == "date" or types.distinct(name) <= few)):
            exact.add(name)
        else:
            found[name] = found.get(name, Breakpoints()) | breakpoints
    return {name: breakpoints for name, breakpoints in found.items() if name not in exact}


def _uses(study: Study) -> Iterator[tuple[object, Breakpoints | None, bool]]:
    """Each column, with its breakpoints, or None if every value counts; and whether rules pick its rows."""
    existing, money = study.existing, study.money
    assert existing
    for name in (existing.decision, study.outcome and study.outcome.column, study.data.segment, *existing.reasons):
        yield name, None, False
    yield study.outcome and study.outcome.date, None, False
    for name, selector in study.data.keep.items():
        yield name, _breakpoints([selector]), True
    for each in study.attribute:
        by_value = not each.groups or UNKNOWN in map(cell_key, each.groups)
        yield each.column, None if by_value else _breakpoints([*each.groups.values(), each.unknown]), True
    for amount in (study.data.weight, *((money.gain, money.loss, money.amount) if money else ())):
        yield amount, _SUM, False
    yield existing.score, Breakpoints(() if existing.cutoff is None else (existing.cutoff,)), False
    yield existing.price, Breakpoints(price_limits(existing.price_unit)), False
    for test in study.test:
        yield test.column, None if test.values else Breakpoints(), False
    of_tests = (name for test in study.test for name in test.controls or ())
    for name in (*existing.controls, *existing.controls_of_price, *of_tests):
        yield name, Breakpoints(), False


def _breakpoints(selectors: Iterable[Selector]) -> Breakpoints:
    breakpoints = []
    for selector in selectors:
        if not isinstance(selector, str):
            for value in selector:
                with suppress(ValueError):
                    breakpoints.append(float(cell_key(value).replace(",", ".")))
        elif selector.strip() != REST:
            band = parse_band(selector)
            breakpoints += [band.low, band.high]
    return Breakpoints(tuple(breakpoints))
