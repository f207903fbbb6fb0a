"""facelab's own model file: JSON, described in docs/formats.md."""

import json
import math
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import numpy as np

from facelab.cascade.detector import Search
from facelab.cascade.model import MAX_NODES, Cascade, Feature, Node, Rect, Stage, Tree
from facelab.cascade.native_detector import NativeDetector
from facelab.errors import InputError
from facelab.parsing import parse_json

FORMAT = "facelab-cascade"
VERSION = 1
_FLOAT32 = struct.Struct("f")


def model_json(detector: NativeDetector) -> str:
    return document_text(FORMAT, VERSION, detector_entry(detector))


def detector_entry(detector: NativeDetector) -> dict[str, Any]:
    scoring = {"usual_evidence": detector.usual_evidence, "defaults": asdict(detector.defaults)}
    return scoring | cascade_entry(detector.cascade)


def read_model(document: dict[str, Any]) -> NativeDetector:
    defaults = read_defaults(document)
    cascade = read_cascade(document)
    if cascade.channels != 1:
        raise InputError("a scanned cascade can read only the grey levels")
    return NativeDetector(cascade, defaults, float(document["usual_evidence"]))


def read_defaults(document: dict[str, Any]) -> Search:
    for name, value in document["defaults"].items():
        if not isinstance(value, int | float | list):
            raise TypeError(f"{name[:20]} must be a number, not {json.dumps(value)[:20]}")
    return Search(**document["defaults"])


def check_features(count: int) -> None:
    """A cascade checks this too, but building so large a one takes many seconds."""
    if count > MAX_NODES:
        raise InputError(f"it has more than the limit of {MAX_NODES:,} features")


def document_text(kind: str, version: int, entries: dict[str, Any]) -> str:
    document = {"format": kind, "version": version, **entries}
    return json.dumps(document, separators=(",", ":")).replace('[{"rects"', '\n[{"rects"') + "\n"


@contextmanager
def opened_document(content: bytes | str, versions: dict[str, int]) -> Iterator[dict[str, Any]]:
    """Yield a document in one of these formats. What it lacks or has wrong becomes `InputError`."""
    document = parse_json(content)
    kind = str(document.get("format")) if isinstance(document, dict) else ""
    if kind not in versions:
        raise InputError(f"this is JSON, but its format is not {' or '.join(versions)}")
    try:
        if (version := whole(document["version"])) != versions[kind]:
            raise InputError(f"its format is version {version}, which needs a newer facelab")
        yield document
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"the entry {error} is missing") from error
    except (TypeError, ValueError, OverflowError, AttributeError, IndexError) as error:
        raise InputError(f"an entry has the wrong form ({error})") from error


def cascade_entry(cascade: Cascade) -> dict[str, Any]:
    return {
        "window": [cascade.width, cascade.height],
        "min_deviation": cascade.min_deviation,
        "carries_score": cascade.carries_score,
        "lbp": cascade.lbp,
        "channels": cascade.channels,
        "stages": list(map(stage_entry, cascade.stages)),
    }


def read_cascade(entry: dict[str, Any]) -> Cascade:
    width, height = map(whole, entry["window"])
    check_features(sum(len(tree) for stage in entry["stages"] for tree in stage["trees"]))
    stages = tuple(map(read_stage, entry["stages"]))
    rules = switch(entry["carries_score"]), switch(entry["lbp"]), whole(entry["channels"])
    return Cascade(width, height, stages, float(entry["min_deviation"]), *rules)


def stage_entry(stage: Stage) -> dict[str, Any]:
    trees = [list(map(_node_entry, tree)) for tree in stage.trees]
    return {"threshold": short(stage.threshold), "trees": trees}


def read_stage(entry: dict[str, Any]) -> Stage:
    trees: tuple[Tree, ...] = tuple(tuple(map(_node, tree)) for tree in entry["trees"])
    return Stage(trees, _single(entry["threshold"]))


def _node_entry(node: Node) -> dict[str, Any]:
    feature, votes = node.feature, [short(vote) for vote in node.votes]
    optional = {
        "tilted": feature.tilted,
        "channel": feature.channel,
        "children": any(node.children) and node.children,
        "subset": node.subset,
    }
    entry = {"rects": feature.rects, "threshold": short(node.threshold), "votes": votes}
    return entry | {key: value for key, value in optional.items() if value}


def _node(entry: dict[str, Any]) -> Node:
    rects = tuple(
        Rect(whole(x), whole(y), whole(w), whole(h), k if isinstance(k, int) else float(k))
        for x, y, w, h, k in entry["rects"]
    )
    feature = Feature(rects, switch(entry.get("tilted")), whole(entry.get("channel", 0)))
    below, above = map(_single, entry["votes"])
    left, right = map(whole, entry.get("children", (0, 0)))
    subset = tuple(map(whole, entry.get("subset", ())))
    return Node(feature, _single(entry["threshold"]), (below, above), (left, right), subset)


def short(value: float) -> float:
    """The fewest digits that give the same float32, which is all that the scanner keeps."""
    return float(str(np.float32(value)))


def _single(value: Any) -> float:
    """Undo `short`."""
    return float(_FLOAT32.unpack(_FLOAT32.pack(value))[0]) if abs(value) < 1e38 else math.inf


def whole(value: Any) -> int:
    if isinstance(value, int):
        return value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    raise TypeError(f"{repr(value)[:20]} is not a whole number")


def switch(value: Any) -> bool:
    """`bool` would take the text "false" for true."""
    if value not in (True, False, None):
        raise TypeError(f"{repr(value)[:20]} is not true or false")
    return bool(value)
