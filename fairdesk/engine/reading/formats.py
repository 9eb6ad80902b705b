"""Format detection and decompression. The format comes from the content, since exports are often misnamed."""

import gzip
import io
import multiprocessing
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from hashlib import sha256
from multiprocessing.connection import Connection
from pathlib import Path, PurePosixPath
from typing import IO, Any

from fairdesk.engine.base import FairDeskError, Progress, say
from fairdesk.engine.base.files import reading
from fairdesk.engine.reading.delimited import as_utf8, read_delimited, text_grid
from fairdesk.engine.reading.hmda.layouts import hmda_table, read_hmda_text
from fairdesk.engine.reading.non_data_rows import drop_non_data
from fairdesk.engine.reading.parquet_folders import is_system_file, parquet_files, partition_of
from fairdesk.engine.reading.raw_table import RawTable, check_size
from fairdesk.engine.reading.typed_formats import read_parquet, read_statistical
from fairdesk.engine.reading.workbooks import read_workbook, workbook_grids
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
_WORKBOOK_PARTS = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "content.xml": "ods"}
_WORKBOOKS = ("xls", *_WORKBOOK_PARTS.values())
_DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".sas7bdat", ".xpt", ".sav", ".dta")
_MOST_NESTED_ARCHIVES = 4
_BLOCK = 2**24
_POLL_SECONDS = 0.1
_TAR_SIGNATURES, _TAR_SIGNATURE_AT = (b"ustar\x0000", b"ustar  \0"), 257
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, NotImplementedError, ValueError)


def read_raw_table(source: Source, progress: Progress, isolated: bool) -> tuple[RawTable, str]:
    """The file's data rows, and its SHA-256."""
    with reading(source.file, "file"):
        if source.file.is_dir():
            table, folder_digest = _read_folder(source.file, progress)
            return _data_rows(table, source), folder_digest
        check_size(source.file.stat().st_size)
        with source.file.open("rb") as file:
            content = _read_all(file, progress)
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(sha256, content)
        return _read_content(content, source, progress, isolated), digest.result().hexdigest()


def read_grids(content: bytes) -> dict[str, list[list[Any]]]:
    """A small file's cells as they stand, by sheet, for a reader that knows its layout."""
    kind, content = _decompress(content, Progress())
    if kind == "csv":
        return {"": text_grid(as_utf8(content, None)[0])}
    if kind not in _WORKBOOKS:
        raise FairDeskError(say("read.not_a_table"))
    return workbook_grids(content, kind)


def _read_content(content: bytes, source: Source, progress: Progress, isolated: bool) -> RawTable:
    kind, content = _decompress(content, progress)
    if kind == "csv":
        return _data_rows((read_hmda_text if source.hmda else read_delimited)(content, source, progress), source)
    if kind == "parquet":
        return _data_rows(read_parquet([(content, {})]), source)
    if isolated:
        # The other process opens the file itself: handing it the bytes would block until it had started.
        return read_in_subprocess(partial(_read_in_child, source), progress)
    return _data_rows((read_workbook if kind in _WORKBOOKS else read_statistical)(content, kind, source), source)


def _data_rows(table: RawTable, source: Source) -> RawTable:
    if source.hmda:
        return hmda_table(table, source)
    return drop_non_data(table) if table.layout.format in ("csv", *_WORKBOOKS) else table


def _read_in_child(source: Source) -> RawTable:
    return read_raw_table(source, Progress(), isolated=False)[0]


def _decompress(content: bytes, progress: Progress) -> tuple[str, bytes]:
    """The format and the content of the file inside any archive."""
    try:
        for _ in range(_MOST_NESTED_ARCHIVES):
            kind = next((kind for signature, kind in _SIGNATURES.items() if content.startswith(signature)), "csv")
            if kind == "gzip":
                content = _read_all(gzip.GzipFile(fileobj=io.BytesIO(content)), progress)
            elif kind == "zip":
                archive = zipfile.ZipFile(io.BytesIO(content))
                check_size(sum(member.file_size for member in archive.infolist()))
                for part, workbook in _WORKBOOK_PARTS.items():
                    if part in archive.namelist():
                        return workbook, content
                name = _only_member([each.filename for each in archive.infolist() if not each.is_dir()])
                if archive.getinfo(name).flag_bits & 1:
                    raise FairDeskError(say("read.password"))
                content = _read_all(archive.open(name), progress)
            elif content.startswith(_TAR_SIGNATURES, _TAR_SIGNATURE_AT):
                with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as tar:
                    file = tar.extractfile(_only_member([each.name for each in tar if each.isfile()]))
                    content = _read_all(file or io.BytesIO(), progress)
            else:
                return kind, content
    except _DAMAGE as error:
        raise FairDeskError(say("read.damaged", cause=str(error))) from error
    raise FairDeskError(say("read.not_a_table"))


def _read_all(stream: gzip.GzipFile | IO[bytes], progress: Progress) -> bytes:
    content = io.BytesIO()
    while block := stream.read(_BLOCK):
        progress.check()
        content.write(block)
        check_size(content.tell())
    return content.getvalue()


def _only_member(names: list[str]) -> str:
    """The name of the one data file in an archive."""
    names = [name for name in names if not is_system_file(PurePosixPath(name))]
    names = [name for name in names if name.lower().endswith(_DATA_SUFFIXES)] or names
    if not names:
        raise FairDeskError(say("read.empty"))
    if len(names) > 1:
        raise FairDeskError(say("read.several_files", names=tuple(names[:5])))
    return names[0]


def _read_folder(folder: Path, progress: Progress) -> tuple[RawTable, str]:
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
    return replace(read_parquet(parts), notes=(say("read.parts", count=len(files)),)), digest.hexdigest()


def read_in_subprocess(read: Callable[[], RawTable], progress: Progress) -> RawTable:
    """Run a picklable reader in a subprocess, since it may hold the GIL or crash. Cancelling kills the process."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_send_result, args=(read, sender), daemon=True)
    with receiver:
        with sender:
            process.start()
        try:
            while not receiver.poll(_POLL_SECONDS):
                progress.check()
            result: RawTable | Exception = receiver.recv()
        except (EOFError, OSError) as error:
            raise FairDeskError(say("read.crashed")) from error
        finally:
            process.kill()
            process.join()
    if isinstance(result, Exception):
        raise result
    return result


def _send_result(read: Callable[[], RawTable], sender: Connection) -> None:
    try:
        sender.send(read())
    except Exception as error:
        sender.send(error)
