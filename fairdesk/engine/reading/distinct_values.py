"""Dictionary-encoded columns, so that each distinct value is parsed once however many rows hold it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fairdesk.engine.reading.numbers import matches, to_mask
from fairdesk.engine.reading.raw_table import Array, chunks_of, in_one_chunk, is_text, text_bytes
from fairdesk.engine.reading.table import Codes, Flags
from fairdesk.engine.study.cells import Cell, cell_key, cell_text

# Any other text is its own `cell_key` once it is in lower case.
_NEEDS_FOLDING = r"[^ -~]|  |^[+-]?\d+\.\d*$|^\+\d+$"
_LONGEST_WHOLE = 18
_LONGEST_CODE = 40
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class DistinctValues:
    """A column's distinct texts, trimmed. Row i holds `texts[codes[i]]`. An empty text is a missing cell."""

    texts: Array
    codes: Codes
    copies: Codes | None = None

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        # `bincount` would first copy the codes to 64 bits.
        counts = np.zeros(len(self.texts), np.intp)
        np.add.at(counts, self.codes, 1 if self.copies is None else self.copies)
        return counts

    @cached_property
    def filled(self) -> Flags:
        return to_mask(pc.not_equal(self.texts, ""))

    @cached_property
    def keys(self) -> Array:
        return cell_keys(self.texts)

    def rows(self, chosen: Flags) -> int:
        return int(self.counts[chosen].sum())

    def first(self, chosen: Flags) -> str:
        return str(self.texts[int(np.argmax(chosen))].as_py())

    def is_among(self, values: Iterable[Cell]) -> Flags:
        return to_mask(pc.is_in(self.keys, pa.array([cell_key(value) for value in values], self.texts.type)))

    def recoded(self, changes: Mapping[str, Cell]) -> "DistinctValues":
        """The column with values replaced. `changes` maps a `cell_key` to its new value."""
        if not changes:
            return self
        places = pc.index_in(self.keys, pa.array(changes.keys(), self.texts.type))
        new = pa.array([cell_text(value) for value in changes.values()], self.texts.type)
        return DistinctValues(pc.coalesce(new.take(places), self.texts), self.codes, self.copies)

    def categorical(self, chosen: Flags) -> pd.Categorical:
        """A category for each key of the chosen texts, named by its commonest spelling. Other rows are missing."""
        places = np.flatnonzero(chosen)
        ranks = pc.rank(self.keys.take(places), tiebreaker="dense").to_numpy().astype(np.int64) - 1
        commonest_first = np.lexsort((-self.counts[places], ranks))
        commonest = commonest_first[np.diff(ranks[commonest_first], prepend=-1) > 0]
        by_text = np.full(len(self.texts), -1, np.int32)
        by_text[places] = ranks
        return _categorical(by_text[self.codes], pc.utf8_normalize(self.texts.take(places[commonest]), "NFC"))


def distinct_values(values: Array, copies: Codes | None = None) -> DistinctValues:
    encoded = in_one_chunk(pc.dictionary_encode(values, null_encoding="encode"))
    return DistinctValues(as_texts(encoded.dictionary), encoded.indices.to_numpy(), copies)


def exact_categorical(values: Array) -> pd.Categorical:
    """A category for each exact text, in the file's order. Letter case counts, as it does in ids."""
    texts = as_texts(values)
    if _are_distinct_codes(texts) or _are_distinct_numbers(values if pa.types.is_integer(values.type) else texts):
        return _categorical(np.arange(len(texts), dtype=np.int32), texts)
    encoded = in_one_chunk(pc.dictionary_encode(pc.if_else(pc.equal(texts, ""), None, texts), null_encoding="mask"))
    return _categorical(pc.fill_null(encoded.indices, -1).to_numpy(), encoded.dictionary)


def _are_distinct_codes(texts: Array) -> bool:
    """A quick proof that texts of one length are all distinct: no two have the same checksum."""
    if not len(texts) or len(texts[0].as_py()) != len(texts[-1].as_py()):
        return False
    if not 0 < (width := len(texts[0].as_py().encode())) <= _LONGEST_CODE:
        return False
    checksums, start = np.zeros(len(texts), np.uint64), 0
    step = max(size for size in (1, 2, 4, 8) if size <= width)  # the bytes that are taken at once
    for chunk in chunks_of(texts):
        places, content = text_bytes(chunk)
        if (np.diff(places) != width).any():
            return False
        own = checksums[start : (start := start + len(chunk))]
        rows = content[places[0] : places[-1]].reshape(-1, width)
        for place in (*range(0, width - step, step), width - step):
            own *= _HASH_MULTIPLIER
            own += rows[:, place : place + step].view(f"u{step}")[:, 0]
    checksums.sort()
    return bool((checksums[1:] != checksums[:-1]).all())


def _are_distinct_numbers(values: Array) -> bool:
    """Whether they are distinct whole numbers. Sorting them is several times quicker than hashing their text."""
    if is_text(values):
        if not pc.all(pc.ascii_is_decimal(values)).as_py() or pc.max(pc.binary_length(values)).as_py() > _LONGEST_WHOLE:
            return False
        values = pc.cast(values, pa.int64())
    return not values.null_count and bool(np.diff(np.sort(values.to_numpy())).all())


def as_texts(values: Array) -> Array:
    if pa.types.is_floating(values.type):
        shown = ["" if number is None or number != number else cell_text(number) for number in values.to_pylist()]
        return pa.array(shown, pa.large_string())
    texts = pc.utf8_trim_whitespace(pc.fill_null(pc.cast(values, pa.large_string()), ""))
    # Exports wrap a code as ="00123" to stop Excel from dropping its zeros.
    if pc.any(pc.starts_with(texts, '="')).as_py():
        texts = pc.replace_substring_regex(texts, '^="(.*)"$', r"\1")
    return texts


def _categorical(codes: Codes, distinct: Array) -> pd.Categorical:
    # The public constructor proves the labels distinct again, which for a million ids takes longer than the reading.
    kind = pd.CategoricalDtype._from_fastpath(pd.Index(distinct.to_pandas(), dtype=str), False)  # type: ignore[attr-defined]
    return pd.Categorical.from_codes(codes, dtype=kind, validate=False)


def cell_keys(texts: Array) -> Array:
    unusual = matches(texts, _NEEDS_FOLDING)
    folded = pa.array([cell_key(text) for text in texts.filter(unusual).to_pylist()], texts.type)
    return pc.replace_with_mask(pc.ascii_lower(texts), pa.array(unusual), folded)
