"""A field's cells as text, whether the file stored text or numbers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairdesk.engine.data.reading.raw_table import Array, RawColumn, cell_as_text
from fairdesk.engine.data.table import Codes, Flags


@dataclass(frozen=True, eq=False)
class Cells:
    """The distinct `texts`, and each row's place among them. A field of codes has few, so work on them is quick."""

    texts: list[str]
    places: Codes

    @classmethod
    def of(cls, values: Array) -> "Cells":
        whole = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
        encoded = pc.dictionary_encode(whole)
        # pandas writes the code 1 as 1.0 in a column that has blanks.
        texts = [cell_as_text(each).removesuffix(".0") for each in encoded.dictionary.to_pylist()]
        return cls([*texts, ""], pc.fill_null(pc.cast(encoded.indices, pa.int32()), len(texts)).to_numpy())

    @classmethod
    def chosen(cls, cases: Mapping[str, Flags], otherwise: str) -> "Cells":
        """On each row, the first text whose case holds."""
        return cls([*cases, otherwise], np.select(list(cases.values()), list(range(len(cases))), len(cases)))

    def where(self, test: Callable[[str], object]) -> Flags:
        return np.asarray(np.array([bool(test(text)) for text in self.texts])[self.places])

    def among(self, values: Iterable[str | int]) -> Flags:
        return self.where({str(value) for value in values}.__contains__)

    def changed(self, change: Callable[[str], str]) -> "Cells":
        return Cells([change(text) for text in self.texts], self.places)

    def column(self, name: str) -> RawColumn:
        return RawColumn(name, pa.array(self.texts, pa.large_string()).take(self.places))
