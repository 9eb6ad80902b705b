"""A Parquet file or folder, read a few columns and some rows at a time."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

import pyarrow as pa

from fairdesk.engine.base import FairDeskError, Message, Progress, naming, say
from fairdesk.engine.base.files import reading
from fairdesk.engine.reading.column_types import has_decimals, with_basic_type
from fairdesk.engine.reading.parquet_folders import parquet_files, partition_of
from fairdesk.engine.reading.raw_table import Array, RawColumn, unique_names
from fairdesk.engine.reading.table import Codes
from fairdesk.engine.reading.typed_formats import open_parquet

Chunk = dict[str, Array]
CHUNK_ROWS = 250_000
_BLOCK = 2**20
_UNREADABLE = (pa.ArrowException, OSError, UnicodeError)


@dataclass(frozen=True)
class ParquetChunks:
    """A Parquet file or folder, read in chunks.

    `files` are relative to `path` if that is a folder. `fields` are Arrow's, under the table's names for them. `added`
    are columns that the file lacks, held in memory.
    """

    path: Path
    files: dict[Path, int]
    fields: dict[str, Array]
    notes: tuple[Message, ...]
    added: Mapping[str, Codes] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return sum(self.files.values())

    def __len__(self) -> int:
        return sum(-(-rows // CHUNK_ROWS) for rows in self.files.values())

    def read(self, names: Iterable[str]) -> Iterator[Chunk]:
        names, start = list(names), 0
        fields = {name: self.fields[name] for name in names if name not in self.added}
        for path, rows in self.files.items():
            partition = partition_of(path)
            with naming(self.path.name):
                try:
                    with open_parquet(self.path / path, buffer_size=_BLOCK, pre_buffer=False) as file:
                        stored = [each.name for each in fields.values() if each.name in file.schema_arrow.names]
                        for batch in file.iter_batches(CHUNK_ROWS, columns=stored) if rows else ():
                            own = slice(start, start := start + len(batch))
                            added = {name: pa.array(self.added[name][own]) for name in names if name in self.added}
                            yield {name: _values(batch, each, partition) for name, each in fields.items()} | added
                except _UNREADABLE as error:
                    raise FairDeskError(say("read.damaged", cause=str(error))) from error

    def sha256(self, progress: Progress) -> str:
        """The file's digest, the same as when it is read whole."""
        digest = sha256()
        for path in self.files:
            digest.update(path.as_posix().encode() if path.name else b"")
            with reading(self.path / path, "data.file"), (self.path / path).open("rb") as stream:
                while block := stream.read(_BLOCK):
                    progress.check()
                    digest.update(block)
        return digest.hexdigest()


def parquet_chunks(path: Path) -> ParquetChunks | None:
    """A file's chunks, or None unless it is sound Parquet. The reader of whole files then says what is wrong."""
    files, schemas = {}, []
    try:
        for chunk in parquet_files(path) if path.is_dir() else [Path()]:
            with open_parquet(path / chunk) as file:
                files[chunk], schema = file.metadata.num_rows, file.schema_arrow
            moved = [pa.field(name, pa.string()) for name in partition_of(chunk) if name not in schema.names]
            schemas.append(pa.schema([*schema, *moved]))
        schema = pa.unify_schemas(schemas, promote_options="permissive")
    except (*_UNREADABLE, FairDeskError):
        return None
    names, notes = unique_names(["" if name.startswith("__index_level_") else name for name in schema.names])
    folder = [say("read.parts", count=len(files))] if path.is_dir() else []
    return ParquetChunks(path, files, dict(zip(names, schema, strict=True)), (*folder, *notes))


def _values(batch: Array, field: Array, partition: dict[str, str]) -> Array:
    if field.name in batch.schema.names:
        values = batch[field.name]
    else:
        values = pa.repeat(pa.scalar(partition.get(field.name), pa.string()), len(batch))
    values = pa.nulls(len(batch), field.type) if values.null_count == len(batch) else values.cast(field.type)
    if has_decimals(values):  # only the whole column shows whether they fit in doubles
        return values if values.type.bit_width >= 128 else values.cast(pa.decimal128(38, values.type.scale))
    return with_basic_type(RawColumn(field.name, values)).values
