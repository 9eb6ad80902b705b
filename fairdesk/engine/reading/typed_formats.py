"""Readers for the formats that carry column names and types: Parquet, SAS, SPSS, Stata and DataFrames."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
from pyarrow import parquet

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.reading.raw_table import Array, RawColumn, RawTable, check_shape, check_size, column_of_objects
from fairdesk.engine.reading.table import Floats, Layout
from fairdesk.engine.study.reading import Source

_SAS_DAYS = (
    r"(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|(?:WEEK|WORD)DAT[EX]|(?:YY)?WEEK[UVW]|NLDATE[A-Z]*"
    r"|DATE|DAY|WEEKDAY|DOWNAME|MONTH|MONNAME|QTRR?|YEAR|JULDAY|JULIAN|PDJUL[GI]|NENGO|MINGUO|H(?:EB)?DATE"
    r"|[A-Z]{3}DF(?:DD|DE|DN|DWN|MN|MY|WDX|WKX)|(?:B|E|IS)8601DA"
)
_SAS_SECONDS = (
    r"DATETIME|(?:DATE|MDY)AMPM|NLDATM[A-Z]*|[A-Z]{3}DFDT|DT(?:DATE|MONYY|WKDATX|YEAR|YYQC)"
    r"|(?:B|E|IS)8601(?:D[NTXZ]|LX)"
)
_SAS_TIMES = r"TIME|TIMEAMPM|HHMM|TOD|(?:B|E|IS)8601TM"
_WIDTH = r"\d*\.?\d*"
_DAY = 86_400
# A format's pattern, the unit that it counts, and how many of its own steps make that unit.
_SAS = (
    (rf"(?i)(?:{_SAS_DAYS}){_WIDTH}", "D", 1),
    (rf"(?i)(?:{_SAS_SECONDS}){_WIDTH}", "D", _DAY),
    (rf"(?i)(?:{_SAS_TIMES}){_WIDTH}", "s", 1),
)
_FORMATS = {
    "sas7bdat": _SAS,
    "xpt": _SAS,
    "sav": ((rf"(?:[AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR){_WIDTH}", "D", _DAY), (rf"D?TIME{_WIDTH}", "s", 1)),
    "dta": (
        (r"%-?t?d.*", "D", 1),
        (r"%-?t[cC](?:.*(?:YY|yy|DD|dd|NN|nn|[Mm]on).*)?", "D", 1000 * _DAY),
        (r"%-?t[cC]HH:MM(?::SS)?", "s", 1000),
        (r"%-?tw.*", "W", 1),
        (r"%-?tm.*", "M", 1),
        (r"%-?tq.*", "Q", 1),
        (r"%-?th.*", "H", 1),
    ),
}
_MONTHS = {"M": 1, "Q": 3, "H": 6}
_WEEKS = 52  # in each of Stata's years
_FURTHEST = 4_000_000  # past the year 9999 in any unit, and still within 32 bits as days


def as_dates(numbers: Floats, kind: str, display_format: str) -> Array | None:
    """The first day of each period, or the time of day as text. None if the format is neither's."""
    for pattern, unit, steps in _FORMATS[kind]:
        if re.fullmatch(pattern, display_format):
            if unit == "s":
                seconds = (np.nan_to_num(numbers) // steps % _DAY).astype(np.int32)
                return pa.array(seconds, pa.time32("s"), mask=np.isnan(numbers)).cast(pa.string())
            counts = np.clip(np.nan_to_num(numbers) // steps, -_FURTHEST, _FURTHEST).astype(np.int64)
            origin = np.datetime64("1582-10-14" if kind == "sav" else "1960-01-01")
            if unit == "D":
                days = origin + counts
            elif unit == "W":
                days = (origin.astype("M8[Y]") + counts // _WEEKS).astype("M8[D]") + counts % _WEEKS * 7
            else:
                days = (origin.astype("M8[M]") + counts * _MONTHS[unit]).astype("M8[D]")
            return pa.array(days, pa.date32(), mask=np.isnan(numbers))
    return None


_XPT_RECORD = 80


def open_parquet(source: object, **options: object) -> parquet.ParquetFile:
    """Open Parquet, with Spark's and Hive's timestamps in milliseconds: in nanoseconds, 9999-12-31 wraps to 1816."""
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
    read = partial(getattr(pyreadstat, "read_xport" if kind == "xpt" else f"read_{kind}"), encoding=source.encoding)
    try:
        _, metadata = read(io.BytesIO(content), metadataonly=True)
        expected_rows = metadata.number_rows or 0
        check_shape(expected_rows, metadata.number_columns)
        # pyreadstat knows only some of the date formats, and takes the seconds of DTDATE for days.
        frame, metadata = read(io.BytesIO(content), disable_datetime_conversion=True)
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
            raw = replace(raw, labels=labelled, all_labelled=bool((known | codes.isna()).all()))
        if pd.api.types.infer_dtype(codes) in ("floating", "integer", "integer-na"):
            shown_as = metadata.original_variable_types.get(raw.name) or ""
            raw = replace(raw, dates=as_dates(codes.to_numpy(float), kind, shown_as))
        columns.append(raw)
    return RawTable(columns, Layout(kind))


def read_frame(frame: pd.DataFrame) -> RawTable:
    return RawTable([_of_series(str(name), series) for name, series in frame.items()], Layout("frame"))


def _of_series(name: str, series: "pd.Series[Any]") -> RawColumn:
    if series.dtype == object or isinstance(series.dtype, pd.CategoricalDtype | pd.PeriodDtype):
        return column_of_objects(name, series.astype(object).where(series.notna(), None).tolist())
    return RawColumn(name, pa.array(series, from_pandas=True))
