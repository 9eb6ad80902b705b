"""The zip that policies and projects are kept in: JSON, each model's text once, and a checksum for each part."""

import hashlib
import io
import json
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from os.path import abspath
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from pydantic import BaseModel
from pydantic_core import SchemaValidator

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.base.files import reading, real_path, relative_path
from fairdesk.engine.base.storage import Schema, list_of, read_by, stored_form
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.records import INPUT, MODEL_KINDS
from fairdesk.engine.study import Study
from fairdesk.version import __version__

Content = TypeVar("Content")
MANIFEST, MODELS = "manifest.json", "models.json"
_MODEL, _PATH = "fairdesk:model", "fairdesk:path"
# All that zipfile raises for bytes that are not the zip which they claim to be; json and pydantic raise ValueError.
_DAMAGE = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, LookupError, TypeError, ValueError)

MODEL = read_by(lambda model: model)
"""The schema of a model, which the archive keeps apart from the JSON and puts back in its place."""
Migration = Callable[[dict[str, Any]], None]
"""Changes the JSON of one format, in place, into that of the next."""


@dataclass(frozen=True)
class Archive(Generic[Content]):
    """One kind of file. `schema` is that of the newest format, and `migrations` lead to it from format 1."""

    kind: Literal["policy", "project"]
    schema: Schema
    migrations: tuple[Migration, ...]

    @property
    def format(self) -> int:
        return len(self.migrations) + 1

    def pack(self, content: object, folder: Path = Path()) -> bytes:
        """The same bytes for the same content. Paths are written relative to `folder`."""
        models: dict[Model, int] = {}

        def plain(value: Any) -> Any:
            if (stored := stored_form(value)) is not None:
                return stored
            if isinstance(value, Model):
                return {_MODEL: models.setdefault(value, len(models))}
            return {_PATH: relative_path(value, folder)} if isinstance(value, Path) else _plain(value)

        as_json = json.JSONEncoder(default=plain, separators=(",", ":")).encode
        parts = {f"{self.kind}.json": as_json(content).encode()}
        index = [{"kind": each.kind, "inputs": each.inputs, "text": _text_part(each)} for each in models]
        parts[MODELS] = as_json(index).encode()
        parts |= {_text_part(each): each.text.encode() for each in models}
        sums = {name: hashlib.sha256(part).hexdigest() for name, part in parts.items()}
        manifest = {"kind": self.kind, "format": self.format, "fairdesk": __version__, "sha256": sums}
        packed = io.BytesIO()
        with ZipFile(packed, "w") as archive:
            for name, part in {MANIFEST: json.dumps(manifest, indent=1).encode(), **parts}.items():
                entry = ZipInfo(name)
                entry.create_system = 0
                archive.writestr(entry, part, ZIP_DEFLATED, compresslevel=1)
        return packed.getvalue()

    def load(self, path: Path) -> Content:
        with reading(path):
            packed = path.read_bytes()
        return self.unpack(packed, path)

    def unpack(self, packed: bytes, path: Path) -> Content:
        """The content of bytes that were read from `path`."""
        written, parts = self._checked_parts(packed, path)
        folder = folder_of(path)
        with self._reporting_damage(path):
            models = [_model(each, parts) for each in json.loads(parts[MODELS])]

            def resolve(value: dict[str, Any]) -> Any:
                if len(value) == 1 and _PATH in value:
                    return abspath(folder / value[_PATH])  # noqa: PTH100
                return models[value[_MODEL]] if len(value) == 1 and _MODEL in value else value

            plain = json.loads(parts[f"{self.kind}.json"], object_hook=resolve)
            for migrate in self.migrations[written - 1 :]:
                migrate(plain)
            content: Content = SchemaValidator(self.schema).validate_python(plain)
        return content

    def _checked_parts(self, packed: bytes, path: Path) -> tuple[int, dict[str, bytes]]:
        """The file's format and its parts. LightGBM aborts the process on a model's text that is cut short."""
        with self._reporting_damage(path), ZipFile(io.BytesIO(packed)) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["kind"] != self.kind:
                raise FairDeskError(say(f"archive.not_{self.kind}", file=path.name))
            if manifest["format"] > self.format:
                raise FairDeskError(say("archive.newer", file=path.name, version=str(manifest.get("fairdesk", "?"))))
            sums = dict(manifest["sha256"])
            parts = {name: archive.read(name) for name in sums}
        for name, part in parts.items():
            if hashlib.sha256(part).hexdigest() != sums[name]:
                raise FairDeskError(say("archive.changed", file=path.name, part=name))
        return manifest["format"], parts

    @contextmanager
    def _reporting_damage(self, path: Path) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            raise FairDeskError(say(f"archive.damaged_{self.kind}", file=path.name)) from error


def folder_of(path: Path) -> Path:
    """The folder that a file's paths are relative to: its own, and not that of a link to it."""
    return (real_path(path) if path.is_symlink() else path).parent


def _plain(value: Any) -> Any:
    if isinstance(value, Study) and value.profile.endswith(".toml"):
        return dict(value) | {"profile": Path(value.profile)}
    if isinstance(value, BaseModel):
        return {name: each for name, each in value if each != type(value).model_fields[name].default}
    return value.isoformat() if isinstance(value, date) else value.item()


def _model(stored: dict[str, Any], parts: dict[str, bytes]) -> Model:
    inputs = SchemaValidator(list_of(INPUT)).validate_python(stored["inputs"])
    return MODEL_KINDS[stored.get("kind", "lightgbm")](inputs, parts[stored["text"]].decode())


def _text_part(model: Model) -> str:
    return f"models/{model.digest}.txt"
