"""Number parsing: decimal and thousands marks, currencies, percent signs and accounting negatives."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairdesk.engine.reading.raw_table import COLUMN_MEMORY_POOL, Array, chunks_of, text_bytes
from fairdesk.engine.reading.table import Flags, Floats
from fairdesk.engine.study.reading import DecimalMark

# What R, SAS, SQL, Excel and people write for a number or a date that is not there.
NA_VALUES = frozenset(
    {"", ".", "?", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "(null)", "\\n", "none", "nd", "n/d", "n.d."}
    | {"#n/a", "#na", "#n/d", "#nv", "#null!"}
)
LEADING_ZERO = r"^0\d+$"
# A float holds every whole number below this; a longer one is an account number.
_LONGEST_EXACT = 1e15
_BLANKS = pa.array(["", "NA", "NULL", "."])

_UNIT = r"(?:[A-Z]{0,2}\$|[€£¥₹%]|(?i:EUR|euros?|USD|GBP|CHF|CAD|AUD|BRL|INR|JPY))"
_REWRITES = (
    ("[\u00a0\u202f\u2009\u2007]", " "),
    ("^[−–]", "-"),
    ("’", "'"),
    (rf"^(?:{_UNIT} *-|- *{_UNIT})$", "0"),  # the zero of Excel's accounting format
    (rf"^([-+(]?) *{_UNIT} *", r"\1"),
    (rf" *{_UNIT}([-)]?)$", r"\1"),
    (r"^\( *([\d.,' ]*\d) *\)$", r"-\1"),
    (r"^([\d.,' ]*\d)-$", r"-\1"),
    (r"^([-+]) +", r"\1"),
)
_GROUPED = r"[1-9]\d{0,2}(?:(?: \d{3})+|(?:'\d{3})+|(?:%s\d{3})+)"
_LAKHS = r"[1-9]\d?(?:,\d\d)+,\d{3}"
_EXPONENT = r"(?:[eE][+-]?\d{1,3})?"
_WITH_POINT = rf"^[+-]?(?:(?:\d+|{_GROUPED % ','}|{_LAKHS})(?:\.\d*)?|\.\d+){_EXPONENT}$"
_WITH_COMMA = rf"^[+-]?(?:(?:\d+|{_GROUPED % '[.]'})(?:,\d+)?|,\d+){_EXPONENT}$"
_CERTAIN_DECIMAL_POINT = r"(?:^|^-|^-?0|\d{4})\.\d|\.(?:\d{1,2}|\d{4,})$"
_SAMPLE = 2000


@dataclass(frozen=True)
class ParsedNumbers:
    """Each text's value if the decimal mark is a point, and if it is a comma. NaN where it is no number."""

    point: Floats
    comma: Floats
    numeric_cells: Flags

    @property
    def found(self) -> Flags:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def ambiguous(self) -> Flags:
        """The texts whose value depends on the decimal mark, such as 1,234."""
        return np.asarray(np.abs(self.point - self.comma) > 0)

    @property
    def marks(self) -> frozenset[DecimalMark]:
        """The decimal marks that some text proves."""
        proofs: dict[DecimalMark, Flags] = {".": np.isnan(self.comma), ",": np.isnan(self.point)}
        return frozenset(mark for mark, only in proofs.items() if (only & self.found & ~self.numeric_cells).any())

    def numbers(self, mark: DecimalMark) -> Floats:
        """The values, with `mark` as the decimal mark of the ambiguous texts."""
        first, second = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        return np.where(np.isnan(first), second, first)


def matches(texts: Array, pattern: str) -> Flags:
    return to_mask(pc.match_substring_regex(texts, pattern))


def to_mask(booleans: Array) -> Flags:
    return np.asarray(pc.fill_null(booleans, False).to_numpy(zero_copy_only=False), bool)


def to_floats(numbers: Array) -> Floats:
    result, start = _empty(len(numbers)), 0
    for chunk in chunks_of(numbers):
        result[start : (start := start + len(chunk))] = chunk.to_numpy(zero_copy_only=False)
    return result


def _empty(count: int) -> Floats:
    return np.frombuffer(pa.allocate_buffer(8 * count, COLUMN_MEMORY_POOL))


def parse_numbers(texts: Array, numeric_cells: frozenset[str] = frozenset()) -> ParsedNumbers:
    """Parse trimmed texts with each decimal mark. A percent sign is dropped like a currency's, so 12% is 12."""
    was_numeric = to_mask(pc.is_in(texts, pa.array(numeric_cells, texts.type)))
    if matches(texts, r"[^\d.,-]|.-").any():
        for pattern, replacement in _REWRITES:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    point = _values(texts, _WITH_POINT, ".", ", '")
    comma = _values(texts, _WITH_COMMA, ",", ". '")
    return ParsedNumbers(point, np.where(was_numeric, np.nan, comma), was_numeric)


def plain_numbers(cells: Array, mark: DecimalMark | None) -> tuple[Floats, frozenset[DecimalMark]] | None:
    """The fast path for unformatted numbers: their values and the decimal marks that they prove. Otherwise None."""
    sample = cells[:_SAMPLE]
    if _cast(_without_blanks(sample), pa.float64()) is None:
        return None
    fractions = matches(sample, _CERTAIN_DECIMAL_POINT).any()
    if fractions and (mark == "," or matches(sample, LEADING_ZERO).any()):
        return None
    numbers, start = _empty(len(cells)), 0
    for part in chunks_of(cells):
        if (values := _parsed(part, pa.float64()) if fractions else _whole_numbers(part)) is None:
            return None
        numbers[start : (start := start + len(part))] = values
    return (numbers, frozenset({"."} if fractions else ())) if are_exact(numbers) else None


def _whole_numbers(cells: Array) -> Array | None:
    """The cells as integers. None if any is not one, or has a leading zero and so is a code."""
    offsets, content = text_bytes(cells)
    first = content.take(offsets[:-1], mode="clip")
    return None if ((first == ord("0")) & (np.diff(offsets) > 1)).any() else _parsed(cells, pa.int64())


def _parsed(cells: Array, kind: pa.DataType) -> Array | None:
    """The cells cast to `kind`, or None. A failed cast is slow, so likely blanks are removed first."""
    blanks = pc.any(pc.is_in(cells[:_SAMPLE], _BLANKS)).as_py()
    values = None if blanks else _cast(cells, kind)
    if values is None and (values := _cast(_without_blanks(cells), kind)) is None:
        return None
    return values.to_numpy(zero_copy_only=False)


def are_exact(numbers: Floats) -> bool:
    """Whether there is a number, and none is infinite or too long."""
    low, high = np.fmin.reduce(numbers, initial=np.nan), np.fmax.reduce(numbers, initial=np.nan)
    return bool(low > -_LONGEST_EXACT and high < _LONGEST_EXACT)


def _without_blanks(cells: Array) -> Array:
    return pc.if_else(pc.is_in(cells, _BLANKS), None, cells)


def _cast(cells: Array, kind: pa.DataType) -> Array | None:
    try:
        return pc.cast(cells, kind)
    except pa.ArrowInvalid:
        return None


def _values(texts: Array, pattern: str, mark: str, separators: str) -> Floats:
    digits = pc.if_else(pc.match_substring_regex(texts, pattern), texts, None)
    for separator in separators:
        digits = pc.replace_substring(digits, separator, "")
    numbers = to_floats(pc.cast(pc.replace_substring(digits, mark, "."), pa.float64()))
    return np.where(np.isinf(numbers), np.nan, numbers)
