"""facelab's own model file: JSON, described in docs/formats.md."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np

from facelab.cascade.detector import Search
from facelab.cascade.model import Cascade, Feature, Node, Rect, Stage
from facelab.cascade.native_detector import NativeDetector
from facelab.errors import InputError

FORMAT = "facelab-cascade"
VERSION = 1


def model_json(detector: NativeDetector) -> str:
    cascade = detector.cascade
    document = {
        "format": FORMAT,
        "version": VERSION,
        "window": [cascade.width, cascade.height],
        "min_deviation": cascade.min_deviation,
        "usual_evidence": detector.usual_evidence,
        "defaults": asdict(detector.defaults),
        "stages": [
            {"threshold": _short(stage.threshold), "stumps": list(map(_stump_entry, stage.nodes))}
            for stage in cascade.stages
        ],
    }
    return json.dumps(document, separators=(",", ":")).replace('{"rects"', '\n{"rects"') + "\n"


def _stump_entry(node: Node) -> dict[str, Any]:
    votes = [_short(vote) for vote in node.votes]
    return {"rects": node.feature.rects, "threshold": _short(node.threshold), "votes": votes}


def _short(value: float) -> float:
    """The fewest digits that give the same float32, which is all that the scanner keeps."""
    return float(str(np.float32(value)))


def read_model(content: bytes) -> NativeDetector:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the JSON is damaged or cut off ({error})") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("this is JSON, but not a facelab model")
    if document.get("version") != VERSION:
        version = str(document.get("version"))[:20]
        raise InputError(f"its format is version {version}, which needs a newer facelab")
    try:
        return _detector(document)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"the entry {error} is missing") from error
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"an entry has the wrong form ({error})") from error


def _detector(document: dict[str, Any]) -> NativeDetector:
    width, height = map(_whole, document["window"])
    stages = tuple(
        Stage(tuple((_stump(entry),) for entry in stage["stumps"]), float(stage["threshold"]))
        for stage in document["stages"]
    )
    cascade = Cascade(width, height, stages, float(document["min_deviation"]), carries_score=True)
    defaults = Search(**document["defaults"])
    return NativeDetector(cascade, defaults, float(document["usual_evidence"]))


def _stump(entry: dict[str, Any]) -> Node:
    rects = tuple(
        Rect(_whole(x), _whole(y), _whole(width), _whole(height), float(weight))
        for x, y, width, height, weight in entry["rects"]
    )
    below, above = entry["votes"]
    return Node(Feature(rects), float(entry["threshold"]), (float(below), float(above)))


def _whole(value: Any) -> int:
    if not isinstance(value, int):
        raise TypeError(f"{str(value)[:20]} is not a whole number")
    return value
