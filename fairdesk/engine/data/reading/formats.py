"""What kind of file it is, judged by its content, since exports are often misnamed."""

import gzip
import io
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.parse import unquote

from fairdesk.engine.data.reading.delimited import read_as_it_comes, read_delimited
from fairdesk.engine.data.reading.grid import Grid
from fairdesk.engine.data.reading.isolation import read_apart
from fairdesk.engine.data.reading.limits import check_size
from fairdesk.engine.data.reading.stored import read_parquet, read_statistical
from fairdesk.engine.data.reading.trimming import trim
from fairdesk.engine.data.reading.workbooks import read_workbook
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.files import reading
from fairdesk.engine.i18n import say
from fairdesk.engine.progress import Progress
from fairdesk.engine.study.reading import Source

_SIGNATURES = {
    b"\x1f\x8b": "gzip",
    b"PK\x03\x04": "zip",
    b"PK\x05\x06": "zip",
    b"\xd0\xcf\x11\xe0": "xls",
    b"PAR1\x15": "parquet",
    bytes(12) + b"\xc2\xea\x81\x60": "sas7bdat",
    b"HEADER RECORD*******LIB": "xpt",
    b"$FL2": "sav",
    b"$FL3": "sav",
    b"<stata_dta>": "dta",
    **{bytes([version, order, 1]): "dta" for version in range(104, 116) for order in (1, 2)},
}
_LONGEST_SIGNATURE = max(map(len, _SIGNATURES))
_WORKBOOK_PARTS = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "content.xml": "ods"}
_WORKBOOKS = ("xls", *_WORKBOOK_PARTS.values())
_DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".sas7bdat", ".xpt", ".sav", ".dta")
_MOST_WRAPPINGS = 3
_BLOCK = 2**24
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read_grid(source: Source, progress: Progress, isolated: bool) -> tuple[Grid, str]:
    """The file's data rows, and its SHA-256."""
    with reading(source.file, "file"):
        if source.file.is_dir():
            return _read_folder(source.file, progress)
        check_size(source.file.stat().st_size)
        with source.file.open("rb") as file:
            if file.seekable() and _kind(file.peek(_LONGEST_SIGNATURE)) == "csv":
                digest = sha256()
                if grid := read_as_it_comes(file, source, progress, digest.update):
                    return trim(grid), digest.hexdigest()
                file.seek(0)
            content = file.read()
    with ThreadPoolExecutor(1) as pool:
        whole = pool.submit(sha256, content)
        return _read_content(content, source, progress, isolated), whole.result().hexdigest()


def _kind(content: bytes) -> str:
    return next((kind for signature, kind in _SIGNATURES.items() if content.startswith(signature)), "csv")


def _read_content(content: bytes, source: Source, progress: Progress, isolated: bool) -> Grid:
    kind, content = _unwrap(content, progress)
    if kind == "csv":
        return trim(read_delimited(content, source, progress))
    if kind == "parquet":
        return read_parquet([(content, {})])
    if isolated:
        # The other process opens the file itself: handing it the bytes would block until it had started.
        return read_apart(partial(_read_alone, source), progress)
    return _read_with_library(content, kind, source)


def _read_alone(source: Source) -> Grid:
    return read_grid(source, Progress(), isolated=False)[0]


def _read_with_library(content: bytes, kind: str, source: Source) -> Grid:
    try:
        if kind in _WORKBOOKS:
            return trim(read_workbook(content, kind, source))
        return read_statistical(content, kind, source)
    except BaseException as error:
        # calamine panics on some damaged files, and the class that this raises cannot be imported.
        if type(error).__name__ == "PanicException":
            raise FairDeskError(say("read.crashed")) from error
        raise


def _unwrap(content: bytes, progress: Progress) -> tuple[str, bytes]:
    """The format and the content of the file inside any archive."""
    try:
        for _ in range(_MOST_WRAPPINGS):
            kind = _kind(content)
            if kind == "gzip":
                content = _unpack(gzip.GzipFile(fileobj=io.BytesIO(content)), progress)
            elif kind == "zip":
                archive = zipfile.ZipFile(io.BytesIO(content))
                check_size(sum(member.file_size for member in archive.infolist()))
                for part, workbook in _WORKBOOK_PARTS.items():
                    if part in archive.namelist():
                        return workbook, content
                content = _unpack(archive.open(_only_member(archive)), progress)
            else:
                return kind, content
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, ValueError) as error:
        raise FairDeskError(say("read.damaged", cause=str(error))) from error
    raise FairDeskError(say("read.not_a_table"))


def _unpack(stream: gzip.GzipFile | IO[bytes], progress: Progress) -> bytes:
    unpacked = io.BytesIO()
    while block := stream.read(_BLOCK):
        progress.check()
        unpacked.write(block)
        check_size(unpacked.tell())
    return unpacked.getvalue()


def _only_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [each for each in archive.infolist() if not each.is_dir() and not _is_aside(PurePosixPath(each.filename))]
    members = [each for each in members if each.filename.lower().endswith(_DATA_SUFFIXES)] or members
    if not members:
        raise FairDeskError(say("read.empty"))
    if len(members) > 1:
        raise FairDeskError(say("read.several_files", names=tuple(each.filename for each in members[:5])))
    if members[0].flag_bits & 1:
        raise FairDeskError(say("read.password"))
    return members[0]


def _is_aside(path: PurePosixPath | Path) -> bool:
    """What macOS and Spark leave beside the data: __MACOSX, _SUCCESS, checksums."""
    return any(part.startswith((".", "_")) and "=" not in part for part in path.parts)


def parquet_files(folder: Path) -> list[Path]:
    """The parts, in the order of their rows, relative to the folder."""
    files = (path.relative_to(folder) for path in folder.rglob("*.parquet") if path.is_file())
    return sorted((path for path in files if not _is_aside(path)), key=Path.as_posix)


def partition_of(path: Path) -> dict[str, str]:
    """The columns that Spark moved into the names of a part's folders."""
    pairs = (part.partition("=") for part in path.parent.parts if "=" in part)
    return {unquote(name): "" if value == _NO_PARTITION else unquote(value) for name, _, value in pairs}


def _read_folder(folder: Path, progress: Progress) -> tuple[Grid, str]:
    files = parquet_files(folder)
    if not files:
        raise FairDeskError(say("read.folder"), "file")
    check_size(sum((folder / path).stat().st_size for path in files))
    digest = sha256()
    parts = []
    for path in files:
        progress.check()
        content = (folder / path).read_bytes()
        digest.update(path.as_posix().encode() + content)
        parts.append((content, partition_of(path)))
    grid = read_parquet(parts)
    return replace(grid, notes=(say("read.parts", count=len(files)),)), digest.hexdigest()
