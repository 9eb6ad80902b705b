"""The dates and times of SAS, SPSS and Stata: numbers, of which only the column's format tells."""

import re

import numpy as np
import pyarrow as pa

from fairdesk.engine.data.reading.raw_table import Array
from fairdesk.engine.data.table import Floats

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
