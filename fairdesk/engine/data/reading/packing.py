"""Text that is nothing but whole numbers, held as those numbers. It can always be written out again as it was.

Much of the time that a large file takes is the wait for new memory, and a count needs a fifth as much as its text.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from fairdesk.engine.data.reading.grid import Array, first_bytes, text_bytes

_MOST_DIGITS = 9


def packed(texts: Array) -> Array | None:
    """None unless every cell is digits alone, with no leading zero. An empty cell becomes a missing one."""
    places, content = text_bytes(texts)
    if content.min() < ord("0") or content.max() > ord("9"):
        return None
    lengths, first = first_bytes(texts)
    digits = first - np.uint8(ord("0"))
    longer = lengths > 1
    if lengths.max() > _MOST_DIGITS or (longer & (digits == 0)).any():
        return None
    present = None if lengths.min() else pa.py_buffer(np.packbits(lengths > 0, bitorder="little"))
    if (count := np.count_nonzero(longer)) > len(texts) / 4:
        buffers = [present, pa.py_buffer(places), pa.py_buffer(content)]
        return pa.Array.from_buffers(texts.type, len(texts), buffers).cast(pa.uint32())
    # Counts and flags are mostly one digit each, and need no parser.
    if count:
        rows = np.flatnonzero(longer)
        others = texts.take(rows).cast(pa.uint32()).to_numpy()
        digits = digits.astype(np.min_scalar_type(others.max()))
        digits[rows] = others
    return pa.Array.from_buffers(pa.from_numpy_dtype(digits.dtype), len(texts), [present, pa.py_buffer(digits)])


def joined(chunks: Sequence[Array]) -> Array:
    """One column, which is text if any chunk of it is."""
    kinds = {chunk.type for chunk in chunks}
    if pa.string() in kinds:
        texts = (chunk.cast(pa.string()) for chunk in chunks)
        return pa.chunked_array([chunk.fill_null("") if chunk.null_count else chunk for chunk in texts])
    widest = max(kinds, key=lambda kind: kind.bit_width)
    return pa.chunked_array([chunk.cast(widest) for chunk in chunks])
