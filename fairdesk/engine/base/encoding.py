"""Text encoding detection, for data files and study files."""

from charset_normalizer import from_bytes


def detect_encoding(content: bytes) -> str | None:
    """The codec's name: UTF-8, UTF-16, UTF-32 or Windows-1252. None if the bytes are text in none of them."""
    best = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        threshold=1.0,
        # Score no sample of the text. As prose, "12â‚¬50" scores better than "12€50", and valid UTF-8 would lose.
        steps=1,
        chunk_size=0,
        # A study's line `encoding = "cp1252"` is about its data file.
        preemptive_behaviour=False,
    ).best()
    return None if best is None else best.encoding
