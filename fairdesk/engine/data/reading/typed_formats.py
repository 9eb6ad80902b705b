"""Readers for the formats that carry column names and types: Parquet, SAS, SPSS, Stata and DataFrames."""

import io
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
import pyreadstat
from pyarrow import parquet

from fairdesk.engine.data.reading.limits import check_shape, check_size
from fairdesk.engine.data.reading.raw_table import RawColumn, RawTable, column_of_objects
from fairdesk.engine.data.reading.statistical_dates import as_dates
from fairdesk.engine.data.table import Layout
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import say
from fairdesk.engine.study.reading import Source

_READERS: dict[str, Any] = {
    "sas7bdat": pyreadstat.read_sas7bdat,
    "xpt": pyreadstat.read_xport,
    "sav": pyreadstat.read_sav,
    "dta": pyreadstat.read_dta,
}
_XPT_RECORD = 80


def open_parquet(source: object, **options: object) -> parquet.ParquetFile:
    """Spark's and Hive's timestamps are read in milliseconds: in nanoseconds, 9999-12-31 wraps round to 1816."""
    return parquet.ParquetFile(source, coerce_int96_timestamp_unit="ms", **options)


def read_parquet(parts: Sequence[tuple[bytes, dict[str, str]]]) -> RawTable:
    """One table from Parquet files, each given as its bytes and its partition columns."""
    try:
        files = [open_parquet(pa.BufferReader(content)) for content, _ in parts]
        metadata = [file.metadata for file in files]
        check_shape(sum(each.num_rows for each in metadata), max(each.num_columns for each in metadata))
        row_groups = (each.row_group(group) for each in metadata for group in range(each.num_row_groups))
        check_size(sum(group.total_byte_size for group in row_groups))
        tables = []
        for file, (_, partition) in zip(files, parts, strict=True):
            table = file.read()
            for name, value in partition.items():
                if name not in table.column_names:
                    table = table.append_column(name, pa.repeat(value, len(table)))
            tables.append(table)
        table = pa.concat_tables(tables, promote_options="permissive") if len(tables) > 1 else tables[0]
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise FairDeskError(say("read.damaged", cause=str(error))) from error
    named = zip(table.column_names, table.columns, strict=True)
    columns = [RawColumn("" if name.startswith("__index_level_") else name, values) for name, values in named]
    return RawTable(columns, Layout("parquet"))


def read_statistical(content: bytes, kind: str, source: Source) -> RawTable:
    if kind == "xpt" and len(content) % _XPT_RECORD:
        raise FairDeskError(say("read.cut_short"))
    try:
        _, metadata = _READERS[kind](io.BytesIO(content), metadataonly=True, encoding=source.encoding)
        expected_rows = metadata.number_rows or 0
        check_shape(expected_rows, metadata.number_columns)
        # pyreadstat knows only some of the date formats, and takes the seconds of DTDATE for days.
        read = partial(_READERS[kind], encoding=source.encoding, disable_datetime_conversion=True)
        frame, metadata = read(io.BytesIO(content))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error):
            raise FairDeskError(say("read.stored_encoding"), "encoding") from error
        raise FairDeskError(say("read.damaged", cause=str(error))) from error
    if len(frame) < expected_rows:
        raise FairDeskError(say("read.cut_short"))
    columns = []
    for raw in read_frame(frame).columns:
        codes = frame[raw.name]
        if labels := metadata.variable_value_labels.get(raw.name):
            known = codes.isin(labels.keys())
            labelled = _of_series(raw.name, codes.map(labels).astype(object).where(known, codes))
            columns.append(replace(raw, labels=labelled, all_labelled=bool((known | codes.isna()).all())))
        else:
            columns.append(raw)
        if pd.api.types.infer_dtype(codes) in ("floating", "integer", "integer-na"):
            shown_as = metadata.original_variable_types.get(raw.name) or ""
            columns[-1] = replace(columns[-1], dates=as_dates(codes.to_numpy(float), kind, shown_as))
    return RawTable(columns, Layout(kind))


def read_frame(frame: pd.DataFrame) -> RawTable:
    return RawTable([_of_series(str(name), series) for name, series in frame.items()], Layout("frame"))


def _of_series(name: str, series: "pd.Series[Any]") -> RawColumn:
    if series.dtype == object or isinstance(series.dtype, pd.CategoricalDtype | pd.PeriodDtype):
        return column_of_objects(name, series.astype(object).where(series.notna(), None).tolist())
    return RawColumn(name, pa.array(series, from_pandas=True))
