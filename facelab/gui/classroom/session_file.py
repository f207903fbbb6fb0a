"""A session on disk: a zip of `session.json` and the pictures, tables and models that it names."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from facelab.cascade.loading import detector_text, read_detector
from facelab.cascade.model_file import document_text, opened_document
from facelab.errors import InputError
from facelab.faces.attributes import Attribute, attribute_json, read_attribute
from facelab.files import replacing

SESSION_SUFFIX = ".facelab"
FORMAT, VERSION = "facelab-session", 1
_INDEX = "session.json"
_MAX_BYTES = 2_000_000_000


@dataclass(frozen=True)
class PanelState:
    inputs: dict[
        str, Any
    ]  # plain values, arrays, paths, detectors and attributes, or lists of them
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

        def member(kind: str, content: bytes | str) -> dict[str, str]:
            archive.writestr(name := f"{len(archive.filelist)}.{kind}", content)
            return {kind: name}

        def encode(value: Any) -> dict[str, Any]:
            if isinstance(value, Path):
                if not value.absolute().is_relative_to(home):
                    outside.append(value)
                    return {"path": str(value.absolute())}
                return {"path": value.absolute().relative_to(home).as_posix()}
            if isinstance(value, np.ndarray):
                np.save(buffer := io.BytesIO(), value, allow_pickle=False)
                return member("array", buffer.getvalue())
            if isinstance(value, Attribute):
                return member("attribute", attribute_json(value))
            return member("detector", detector_text(value))

        panels = {title: vars(state) for title, state in session.panels.items()}
        plain = json.loads(json.dumps(panels, default=encode))
        archive.writestr(
            _INDEX, document_text(FORMAT, VERSION, {"shown": session.shown, "panels": plain})
        )
    return outside


def read_session(path: Path) -> SavedSession:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_BYTES:
                raise InputError("larger than the limit of 2 GB for a session")
            with opened_document(archive.read(_INDEX), {FORMAT: VERSION}) as document:
                panels = {
                    title: PanelState(
                        {key: _decode(v, archive, path) for key, v in state["inputs"].items()},
                        dict(state["settings"]),
                        int(state["position"]),
                    )
                    for title, state in document["panels"].items()
                }
                return SavedSession(str(document["shown"]), panels)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError) as error:
        raise InputError(f"{path}: not a facelab session, or a damaged one") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _decode(value: Any, archive: zipfile.ZipFile, path: Path) -> Any:
    if isinstance(value, list):
        return [_decode(each, archive, path) for each in value]
    if not isinstance(value, dict):
        return value
    ((kind, name),) = value.items()
    if kind == "path":
        # A network share is never followed: merely looking at one can hand it a password.
        if name.replace("\\", "/").startswith("//"):
            raise InputError(f"it names a network location, {name[:80]}; open that yourself")
        return path.absolute().parent / name
    content = archive.read(name)
    if kind == "array":
        return np.load(io.BytesIO(content), allow_pickle=False)
    return {"attribute": read_attribute, "detector": read_detector}[kind](content)
