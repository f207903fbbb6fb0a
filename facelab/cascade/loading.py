"""Opening a detector by name or from a file, and saving one."""

import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from facelab.cascade import verified_file
from facelab.cascade.detector import Detector
from facelab.cascade.model_file import FORMAT, VERSION, model_json, opened_document, read_model
from facelab.cascade.native_detector import NativeDetector
from facelab.cascade.opencv_detector import OpenCvDetector
from facelab.cascade.opencv_reader import read_opencv
from facelab.cascade.opencv_writer import opencv_xml
from facelab.cascade.verified_detector import VerifiedDetector
from facelab.cascade.verified_file import read_verified, verified_json
from facelab.errors import InputError
from facelab.files import RESOURCES, write_text
from facelab.parsing import blaming, read_bytes

Model = TypeVar("Model")

MAX_MODEL_BYTES = 64_000_000
MODEL_SUFFIXES = (".json", ".xml")
_VERSIONS = {FORMAT: VERSION, verified_file.FORMAT: verified_file.VERSION}
_SHIPPED = {
    path.stem: path for path in (RESOURCES / "models").iterdir() if path.suffix in MODEL_SUFFIXES
}


def shipped_models() -> list[str]:
    return sorted(_SHIPPED)


def load_detector(model: str | os.PathLike[str] = "frontal") -> Detector:
    """Open a shipped model by name, a facelab `model.json`, or an OpenCV cascade's XML."""
    if isinstance(model, str) and model in _SHIPPED:
        return _shipped(model)
    path = Path(model)
    if not path.exists():
        names = ", ".join(shipped_models())
        raise InputError(f"{model}: no such file, and not a built-in model ({names})")
    if not model_path(path).exists():
        raise InputError(f"{model}: a folder with no model.json, so not a trained model")
    return read_model_file(model_path(path), read_detector)


def model_path(path: Path) -> Path:
    """A run's folder stands for the model in it."""
    return path / "model.json" if path.is_dir() else path


@cache
def _shipped(name: str) -> Detector:
    return read_model_file(_SHIPPED[name], read_detector)


def read_model_file(path: Path, read: Callable[[bytes], Model]) -> Model:
    """Give a file's bytes to `read`, and its name to any error."""
    content = read_bytes(path, MAX_MODEL_BYTES)
    with blaming(path):
        return read(content)


def read_detector(content: bytes) -> Detector:
    if not content.strip():
        raise InputError("the file is empty")
    if re.search(rb"<!doctype html|<html[\s>]", content[:2048], re.IGNORECASE):
        raise InputError("this is a saved web page, not a cascade; download the raw file")
    if content.startswith(b"version https://git-lfs"):
        raise InputError("this is Git LFS's pointer to a file; download the file itself")
    opening = re.match(rb"[^\w<{]{0,2048}([<{])", content)
    if opening is None:
        raise InputError("neither an OpenCV cascade (XML) nor a facelab model (JSON)")
    if opening[1] == b"<":
        return OpenCvDetector(read_opencv(content))
    with opened_document(content, _VERSIONS) as document:
        return (read_model if document["format"] == FORMAT else read_verified)(document)


def save_detector(path: Path, detector: Detector) -> None:
    """Write OpenCV's XML if the name ends in .xml, and facelab's JSON otherwise."""
    with blaming(path):
        text = detector_text(detector, as_xml=path.suffix.lower() == ".xml")
    write_text(path, text)


def detector_text(detector: Detector, as_xml: bool | None = None) -> str:
    """Unless told otherwise, in the format that keeps its behaviour."""
    as_xml = isinstance(detector, OpenCvDetector) if as_xml is None else as_xml
    if isinstance(detector, VerifiedDetector):
        if as_xml:
            raise InputError(
                "OpenCV's XML cannot express this model, whose late stage reads gradient channels; "
                "frontal-opencv is the one made for OpenCV"
            )
        return verified_json(detector)
    if as_xml:
        return opencv_xml(detector.cascade)
    if not isinstance(detector, NativeDetector):
        raise InputError("an OpenCV cascade keeps OpenCV's rules only as .xml")
    return model_json(detector)
