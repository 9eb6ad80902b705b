"""What differs between databases, as far as a policy's SQL needs."""

import re
from dataclasses import dataclass, replace

from fairdesk.engine.base import FairDeskError, say

_NUMBER = "'^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9][0-9]?)?$'"
_DIGITS = "'0123456789'"
_EXPONENT = "LTRIM(LTRIM({0}, '+-'), '.0123456789')"
# SQLite has no regular expressions.
_SPELT_AS_NUMBER = "\n    AND ".join(
    (
        f"LTRIM(LTRIM({{0}}, '+-.'), {_DIGITS}) <> LTRIM({{0}}, '+-.')",
        "SUBSTR({0}, 2, 1) NOT IN ('+', '-') AND {0} NOT LIKE '%.%.%'",
        f"({_EXPONENT} = '' OR RTRIM({_EXPONENT}, {_DIGITS}) IN ('e', 'e+', 'e-')",
        f"LENGTH({{0}}) - LENGTH(RTRIM({{0}}, {_DIGITS})) IN (1, 2))",
    )
)


@dataclass(frozen=True)
class Dialect:
    """Each text is a template. The defaults run unchanged on SQLite, DuckDB and PostgreSQL.

    A number is read by way of its digits, so that a single-precision 0.43 is 0.43 and a word stops nothing. Where
    `loses_digits` holds of the text and the cell, the database has cut those digits short, and the cell is read.
    """

    title: str = "SQLite, DuckDB, PostgreSQL"
    quotes: str = '""'
    folds_up: bool = False
    """Whether a name that was created without quotes is in capitals."""
    text_type: str = "VARCHAR"
    to_text: str = "CAST({0} AS VARCHAR)"
    double: str = "DOUBLE PRECISION"
    cast: str = "CAST"
    trim: str = "TRIM({0})"
    is_number: str = _SPELT_AS_NUMBER
    # True in SQLite alone, which writes 15 digits.
    loses_digits: str = "CAST(1 = 1 AS VARCHAR) = '1'"
    row_number: str = "ROW_NUMBER() OVER ()"
    step: str = "{0} AS MATERIALIZED (\n{1}\n)"
    """A named step that is worked out once, or each cell would be read again for every use."""
    string: str = "'{0}'"
    character: str = ""
    """A character by its code. The three standard databases have no such function in common."""
    joined: tuple[str, str] = ("({0})", " || ")

    def name(self, name: str) -> str:
        name = name.upper() if self.folds_up and re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) else name
        return self.quotes[0] + name.replace(self.quotes[1], self.quotes[1] * 2) + self.quotes[1]

    def literal(self, text: str) -> str:
        """A backslash is an escape in some databases, and in MySQL only by a setting."""
        parts = [each for each in re.split(r"([\\\t\r\n])", text) if each] if self.character else [text]
        written = [
            self.character.format(ord(each))
            if self.character and each in "\\\t\r\n"
            else self.string.format(each.replace("'", "''"))
            for each in parts
        ]
        return self.joined[0].format(self.joined[1].join(written)) if written[1:] else "".join(written) or "''"


_OTHER = Dialect(step="{0} AS (\n{1}\n)", is_number=f"REGEXP_LIKE({{0}}, {_NUMBER})", character="CHR({0})")
DIALECTS = {
    "standard": Dialect(),
    "sqlserver": replace(
        _OTHER,
        title="SQL Server",
        quotes="[]",
        text_type="NVARCHAR(4000)",
        to_text="CAST({0} AS NVARCHAR(4000)) COLLATE Latin1_General_100_BIN2",
        double="FLOAT",
        cast="TRY_CAST",
        trim="LTRIM(RTRIM({0}))",
        is_number="TRY_CAST({0} AS FLOAT) IS NOT NULL AND {0} LIKE '%[0-9]%' AND {0} NOT LIKE '%[^-+.e0-9]%'",
        loses_digits="TRY_CAST({0} AS REAL) <> TRY_CAST({1} AS FLOAT)",
        row_number="ROW_NUMBER() OVER (ORDER BY (SELECT NULL))",
        string="N'{0}'",
        character="NCHAR({0})",
        joined=("CONCAT({0})", ", "),
    ),
    "oracle": replace(
        _OTHER,
        title="Oracle",
        folds_up=True,
        text_type="VARCHAR2(4000)",
        to_text="TO_CHAR({0})",
        double="BINARY_DOUBLE",
        is_number=f"REGEXP_LIKE({{0}}, {_NUMBER.replace('[0-9][0-9]?', '0?[0-9][0-9]?')})",
        loses_digits="",
        row_number="ROWNUM",
    ),
    "mysql": replace(
        _OTHER,
        title="MySQL",
        quotes="``",
        text_type="CHAR",
        to_text="CONVERT({0} USING utf8mb4) COLLATE utf8mb4_bin",
        double="DOUBLE",
        is_number=f"{{0}} REGEXP {_NUMBER}",
        loses_digits="{0} NOT LIKE '%e%' AND CAST({0} AS FLOAT) <> CAST({1} AS DOUBLE)",
        step="{0} AS (\n{1}\n  LIMIT 9223372036854775807\n)",
        character="CHAR({0} USING utf8mb4)",
        joined=("CONCAT({0})", ", "),
    ),
    "snowflake": replace(
        _OTHER,
        title="Snowflake",
        folds_up=True,
        double="DOUBLE",
        loses_digits="1 = 1",
        row_number="ROW_NUMBER() OVER (ORDER BY SEQ8())",
    ),
}


def dialect_named(name: str) -> Dialect:
    if name not in DIALECTS:
        raise FairDeskError(say("deploy.no_dialect", name=name, known=tuple(DIALECTS)))
    return DIALECTS[name]
