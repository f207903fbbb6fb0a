"""Opening a detector by name or from a file, and saving one."""

import os
import re
from pathlib import Path

from facelab.cascade.detector import Detector
from facelab.cascade.model_file import FORMAT, VERSION, model_json, opened_document, read_model
from facelab.cascade.native_detector import NativeDetector
from facelab.cascade.opencv_detector import OpenCvDetector
from facelab.cascade.opencv_reader import read_opencv
from facelab.cascade.opencv_writer import opencv_xml
from facelab.errors import InputError, describe
from facelab.files import RESOURCES, write_text

MAX_MODEL_BYTES = 64_000_000
MODEL_SUFFIXES = (".json", ".xml")
_MODELS = RESOURCES / "models"


def shipped_models() -> list[str]:
    return sorted(path.stem for path in _MODELS.glob("*.json"))


def load_detector(model: str | os.PathLike[str] = "frontal") -> Detector:
    """Open a shipped model by name, a facelab `model.json`, or an OpenCV cascade's XML."""
    path = _MODELS / f"{model}.json" if model in shipped_models() else Path(model)
    if not path.exists():
        names = ", ".join(shipped_models())
        raise InputError(f"{model}: no such file, and not a built-in model ({names})")
    if path.is_dir():
        path /= "model.json"
    try:
        with path.open("rb") as file:
            return _read(file.read(MAX_MODEL_BYTES + 1))
    except OSError as error:
        raise InputError(describe(error)) from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _read(content: bytes) -> Detector:
    if len(content) > MAX_MODEL_BYTES:
        raise InputError(f"larger than the limit of {MAX_MODEL_BYTES // 10**6} MB for a model")
    if not content.strip():
        raise InputError("the file is empty")
    if re.search(rb"<!doctype html|<html[\s>]", content[:2048], re.IGNORECASE):
        raise InputError("this is a saved web page, not a cascade; download the raw file")
    opening = re.search(rb"[<{]", content[:2048])
    if opening is None:
        raise InputError("neither an OpenCV cascade (XML) nor a facelab model (JSON)")
    if opening[0] == b"<":
        return OpenCvDetector(read_opencv(content))
    with opened_document(content, {FORMAT: VERSION}) as document:
        return read_model(document)


def save_detector(path: Path, detector: Detector) -> None:
    """Write OpenCV's XML if the name ends in .xml, and facelab's JSON otherwise."""
    try:
        text = _as_text(detector, as_xml=path.suffix.lower() == ".xml")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    write_text(path, text)


def _as_text(detector: Detector, as_xml: bool) -> str:
    if as_xml:
        return opencv_xml(detector.cascade)
    if not isinstance(detector, NativeDetector):
        raise InputError("an OpenCV cascade keeps OpenCV's rules only as .xml")
    return model_json(detector)
