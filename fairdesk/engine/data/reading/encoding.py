"""A text file's bytes as plain UTF-8, which is all that the readers of lines take."""

import codecs
import re

import pyarrow as pa
from charset_normalizer import from_bytes

from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import say

END_OF_FILE = b"\x1a"
_BINARY = re.compile(rb"[\x01-\x08\x0e-\x19]")
# An accented letter, a euro sign, a typographic apostrophe or a byte order mark, as UTF-8 has them.
_UTF8_SIGN = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x82\xac|\xe2\x80\x99|\xef\xbb\xbf")


def is_plain(content: bytes, end: int | None = None) -> bool:
    """Whether it is UTF-8 with no padding or mark to take out. Arrow checks that without making a copy."""
    marked = codecs.BOM_UTF8[:1] in content and codecs.BOM_UTF8 in content
    if marked or b"\0" in content or content.find(END_OF_FILE, 0, end) >= 0:
        return False
    ends = pa.array([0, len(content) if end is None else end], pa.int64()).buffers()[1]
    try:
        pa.LargeStringArray.from_buffers(1, ends, pa.py_buffer(content)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def as_utf8(content: bytes, given: str | None) -> tuple[bytes, str]:
    if given in (None, "utf-8") and is_plain(unmarked := _without_marks(content)):
        return unmarked, "utf-8"
    encoding = given
    if encoding is None:
        best = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
        if best is None:
            raise FairDeskError(say("read.not_a_table"))
        encoding = best.encoding
        if encoding == "cp1252" and (other := _UTF8_SIGN.search(content)):
            line = content.count(b"\n", 0, other.start()) + 1
            raise FairDeskError(say("read.two_encodings", line=line), "encoding")
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise FairDeskError(say("read.unknown_encoding", encoding=encoding), "encoding") from error
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise FairDeskError(say("read.wrong_encoding", encoding=encoding, line=line), "encoding") from error
    content = text.encode()
    if b"\0" in content:
        if _BINARY.search(content):
            raise FairDeskError(say("read.not_a_table"))
        content = content.replace(b"\0", b"")  # the padding of fixed-width exports
    return _without_marks(content), codecs.lookup(encoding).name


def _without_marks(content: bytes) -> bytes:
    """Files that were joined end to end may each keep a byte order mark, and Windows' mark for the end of a file."""
    return content.replace(codecs.BOM_UTF8, b"").replace(END_OF_FILE, b"")
