"""A model on disk: `manifest.json` and a model card beside JSON and safetensors files. Never pickle."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import regex
from numpy.typing import NDArray
from pydantic import BaseModel, JsonValue, StringConstraints
from safetensors import SafetensorError
from safetensors import numpy as safetensors

from mboe.core.errors import FileError
from mboe.core.files import atomic_path, check_writable, read_bytes, reading

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
CARD = "README.md"
# File managers drop these into any folder that they show.
CLUTTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
# What code raises on contents that are not what it wrote.
_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError),
    *(RecursionError, regex.error, SafetensorError),
)

Arrays = dict[str, NDArray[Any]]


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    task: str
    learner: str
    language: str | None = None
    settings: dict[str, JsonValue]
    seed: int
    data_hash: str
    files: dict[Annotated[str, StringConstraints(pattern=r"^[\w-]+\.\w+$")], str] = {}  # name: SHA-256


@dataclass(frozen=True)
class ModelFolder:
    """A folder whose files were read and match their checksums."""

    manifest: Manifest
    files: Mapping[str, bytes]


def json_bytes(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def array_bytes(arrays: Arrays) -> bytes:
    return safetensors.save({name: np.ascontiguousarray(array) for name, array in arrays.items()})


def read_arrays(data: bytes) -> Arrays:
    return safetensors.load(data)


def is_model(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def check_destination(path: Path) -> None:
    """Fail unless `path` is new, empty, or a model and nothing else. Call it before training, too."""
    check_writable(path)
    if not path.exists():
        return
    if path.samefile("."):  # the user's shell would be left in the folder that was replaced
        raise FileError(path, "is the current folder. Name a folder inside it, as in: -o my-model")
    if not path.is_dir():
        raise FileError(path, "is a file, and a model is a folder. Choose another name.")
    present = {entry.name for entry in path.iterdir()} - CLUTTER
    with suppress(OSError, ValueError):  # without a manifest it is no model, and none of its files may go
        present -= {MANIFEST, CARD, *Manifest.model_validate_json((path / MANIFEST).read_bytes()).files}
    if present:
        raise FileError(path, f"holds “{min(present)}”, which is not part of a model. Choose a new folder.")


def save_model(path: Path, manifest: Manifest, files: Mapping[str, bytes], card: str) -> None:
    check_destination(path)
    checksums = {name: hashlib.sha256(data).hexdigest() for name, data in sorted(files.items())}
    listing = manifest.model_copy(update={"files": checksums}).model_dump_json(indent=2) + "\n"
    with atomic_path(path) as folder:
        folder.mkdir()
        for name, data in {**files, MANIFEST: listing.encode(), CARD: card.encode()}.items():
            (folder / name).write_bytes(data)


@contextmanager
def open_model(path: Path, task: str) -> Iterator[ModelFolder]:
    """Check a model folder and yield its files. Contents that the block cannot use count as damage."""
    if not is_model(path):
        raise FileError(path, f"is not a model: it has no {MANIFEST}. Give a folder that `mboe train` wrote.")
    try:
        fields = json.loads(read_bytes(path / MANIFEST))
        if fields["format_version"] > FORMAT_VERSION:
            raise FileError(path, "was made by a newer mboe. Upgrade mboe to open it.")
        manifest = Manifest.model_validate(fields)
        if manifest.task != task:
            raise FileError(path, f"is a {manifest.task} model, and this needs a {task} model.")
        yield ModelFolder(manifest, {name: _read_checked(path, name, manifest) for name in manifest.files})
    except _DAMAGE as error:
        raise FileError(path, "is a damaged model. Copy it again or retrain it.") from error


def _read_checked(folder: Path, name: str, manifest: Manifest) -> bytes:
    file = folder / name
    if file.is_file():
        with reading(file):
            data = file.read_bytes()
        if hashlib.sha256(data).hexdigest() == manifest.files[name]:
            return data
    raise FileError(file, "is missing, cut short or edited. Copy the model again or retrain it.")
