"""A smaller copy of the 32 MB of Unicode data that Qt brings along on Linux.

Qt asks ICU only to sort text, convert encodings and name time zones. The library is one array in ICU's "CmnD"
package format: a header, a count, an offset of a name and of the data for each item, then the names and the data.
"""

import struct
import subprocess
import tempfile
from itertools import pairwise
from pathlib import Path

# Line breaking, transliteration, spelt-out numbers, and the names of currencies, languages, regions and units.
UNUSED_FOLDERS = {b"brkitr", b"translit", b"rbnf", b"curr", b"lang", b"region", b"unit"}
_FORMAT, _FORMAT_OFFSET, _ALIGNMENT = b"CmnD", 12, 16
_SOURCE = """\
.section .rodata
.balign {alignment}
.globl {symbol}
.type {symbol}, %object
{symbol}: .incbin "package"
"""


def shrink(library: Path) -> None:
    """`library` is libicudata.so.VERSION."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, symbol = Path(scratch), f"icudt{library.suffix[1:]}_dat"
        subprocess.check_call(["objcopy", "-O", "binary", "--only-section=.rodata", library, folder / "constants"])
        constants = (folder / "constants").read_bytes()
        header, items = unpack(constants[constants.index(_FORMAT) - _FORMAT_OFFSET :])
        used = {name: item for name, item in items.items() if UNUSED_FOLDERS.isdisjoint(name.split(b"/"))}
        (folder / "package").write_bytes(pack(header, used))
        (folder / "data.s").write_text(_SOURCE.format(symbol=symbol, alignment=_ALIGNMENT), "ascii")
        subprocess.check_call(["as", "--noexecstack", "data.s", "-o", "data.o"], cwd=folder)
        subprocess.check_call(["ld", "-shared", "-soname", library.name, folder / "data.o", "-o", library])


def unpack(package: bytes) -> tuple[bytes, dict[bytes, bytes]]:
    (header_size,) = struct.unpack_from("<H", package)
    body = package[header_size:]
    (count,) = struct.unpack_from("<I", body)
    entries = [*struct.iter_unpack("<II", body[4 : 4 + 8 * count]), (0, len(body))]
    items = {body[name : body.index(0, name)]: body[start:end] for (name, start), (_, end) in pairwise(entries)}
    return package[:header_size], items


def pack(header: bytes, items: dict[bytes, bytes]) -> bytes:
    table, name_at = struct.pack("<I", len(items)), 4 + 8 * len(items)
    names = b"".join(name + b"\0" for name in items)
    names += bytes(-(len(header) + name_at + len(names)) % _ALIGNMENT)
    item_at = name_at + len(names)
    # Each item still ends with the padding that aligned the next.
    for name, item in items.items():
        table += struct.pack("<II", name_at, item_at)
        name_at, item_at = name_at + len(name) + 1, item_at + len(item)
    return b"".join([header, table, names, *items.values()])
