"""A session on disk: a zip of `session.json` and the pictures, tables and models that it names."""

import json
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facelab.cascade.loading import MAX_MODEL_BYTES, detector_text, read_detector
from facelab.cascade.model_file import document_text, opened_document
from facelab.errors import InputError
from facelab.faces.attributes import Attribute, attribute_json, read_attribute
from facelab.files import replacing
from facelab.parsing import ZIP_DAMAGE, blaming, over_limit

SESSION_SUFFIX = ".facelab"
FORMAT, VERSION = "facelab-session", 1
_INDEX = "session.json"
MAX_SESSION_BYTES = 4_000_000_000  # a 200-megapixel photograph in each panel fits
_MAX_INDEX_BYTES = 16_000_000
_MODEL_READERS = {"attribute": read_attribute, "detector": read_detector}


@dataclass(frozen=True)
class PanelState:
    inputs: dict[str, Any]
    """Plain values, arrays, paths, detectors and attributes, or lists of them."""
    settings: dict[str, Any]
    position: int = 0  # on the transport bar


@dataclass(frozen=True)
class SavedSession:
    shown: str
    panels: dict[str, PanelState]


def write_session(path: Path, session: SavedSession) -> list[Path]:
    """Folders and videos are only named. Returns those that lie outside the session's folder."""
    home, outside = path.absolute().parent, []
    with (
        replacing(path) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):

        def member(kind: str, content: str | NDArray[Any]) -> dict[str, str]:
            with archive.open(name := f"{len(archive.filelist)}.{kind}", "w") as file:
                if isinstance(content, str):
                    file.write(content.encode())
                else:
                    np.lib.format.write_array(file, content, allow_pickle=False)
            return {kind: name}

        def encode(value: Any) -> dict[str, Any]:
            if isinstance(value, Path):
                if not value.absolute().is_relative_to(home):
                    outside.append(value)
                    return {"path": str(value.absolute())}
                return {"path": value.absolute().relative_to(home).as_posix()}
            if isinstance(value, np.ndarray):
                return member("array", value)
            if isinstance(value, Attribute):
                return member("attribute", attribute_json(value))
            return member("detector", detector_text(value))

        panels = {title: vars(state) for title, state in session.panels.items()}
        plain = json.loads(json.dumps(panels, default=encode))
        archive.writestr(
            _INDEX, document_text(FORMAT, VERSION, {"shown": session.shown, "panels": plain})
        )
        with blaming(f"{path}: not saved"):  # since it would not open again
            _check_size(archive)
    return outside


def read_session(path: Path) -> SavedSession:
    with blaming(path):
        try:
            with zipfile.ZipFile(path) as archive:
                _check_size(archive)
                return _read_index(archive, path.absolute().parent)
        except (*ZIP_DAMAGE, KeyError) as error:
            raise InputError("not a facelab session, or a damaged one") from error


def _check_size(archive: zipfile.ZipFile) -> None:
    """By what the entries declare, beyond which `zipfile` unpacks nothing."""
    if sum(entry.file_size for entry in archive.infolist()) > MAX_SESSION_BYTES:
        raise InputError(f"{over_limit(MAX_SESSION_BYTES)} for a session, unpacked")


def _read_index(archive: zipfile.ZipFile, home: Path) -> SavedSession:
    def text_of(name: str, limit: int) -> bytes:
        if archive.getinfo(name).file_size > limit:
            raise InputError(f"its {name} is {over_limit(limit)}")
        return archive.read(name)

    @cache
    def stored(kind: str, name: str) -> Any:
        if kind == "path":
            return _named_path(home, name)
        if kind == "array":
            with archive.open(name) as file:
                return np.lib.format.read_array(file, allow_pickle=False)
        return _MODEL_READERS[kind](text_of(name, MAX_MODEL_BYTES))

    def decode(value: Any) -> Any:
        if isinstance(value, dict):
            ((kind, name),) = value.items()
            return stored(kind, name)
        return list(map(decode, value)) if isinstance(value, list) else value

    with opened_document(text_of(_INDEX, _MAX_INDEX_BYTES), {FORMAT: VERSION}) as document:
        panels = {
            title: PanelState(
                {key: decode(value) for key, value in state["inputs"].items()},
                dict(state["settings"]),
                int(state["position"]),
            )
            for title, state in document["panels"].items()
        }
        return SavedSession(str(document["shown"]), panels)


def _named_path(home: Path, name: str) -> Path:
    # A network share is never followed: merely looking at one can hand it a password.
    if name.replace("\\", "/").startswith("//"):
        raise InputError(f"it names a network location, {name[:80]}; open that yourself")
    return home / name
