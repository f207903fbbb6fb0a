"""Reading OpenCV's cascade XML, in the old layout and the new."""

from collections.abc import Callable
from typing import TypeVar
from xml.etree.ElementTree import Element

from facelab.cascade.model import Cascade, Feature, Node, Rect, Stage, Tree
from facelab.cascade.opencv_detector import MIN_DEVIATION
from facelab.errors import InputError
from facelab.parsing import parse_xml

Number = TypeVar("Number", int, float)


def read_opencv(content: bytes) -> Cascade:
    storage = _parse(content)
    if storage.tag != "opencv_storage" or len(storage) == 0:
        raise InputError("this is XML, but not an OpenCV cascade")
    root = storage[0]
    if root.find("size") is not None:
        return _old_cascade(root)
    feature_type = root.findtext("featureType", "").strip(' \t\r\n"').upper()
    if feature_type == "HOG":
        raise InputError("this is a HOG cascade; only Haar and LBP cascades can be run")
    if root.find("stages") is None:
        if root.find("stageParams") is not None:
            raise InputError("this is a trainer's params.xml; open the cascade.xml beside it")
        if root.find("weakClassifiers") is not None:
            raise InputError("this is one stage of a training run; open the cascade.xml beside it")
        raise InputError("this is an OpenCV file, but it holds no cascade")
    if feature_type not in ("HAAR", "LBP"):
        raise InputError(f"its feature type is {feature_type[:20]!r}, not HAAR or LBP")
    return _new_cascade(root, lbp=feature_type == "LBP")


def _parse(content: bytes) -> Element:
    try:
        return parse_xml(_without_comments(content))
    except InputError as error:
        if b"<opencv_storage" in content and b"</opencv_storage" not in content:
            raise InputError("the file is cut off before its end") from error
        raise


def _without_comments(content: bytes) -> bytes:
    """Published cascades have "--" and Latin-1 names in comments, which only OpenCV forgives."""
    first, *commented = content.split(b"<!--")
    parts = (part.partition(b"-->") for part in commented)
    return first + b"".join(b"\n" * comment.count(b"\n") + rest for comment, _, rest in parts)


def _child(parent: Element, tag: str) -> Element:
    child = parent.find(tag)
    if child is None:
        raise InputError(f"<{tag}> is missing")
    return child


def _convert(word: str, kind: Callable[[str], Number], where: str) -> Number:
    try:
        return kind(word)
    except ValueError:
        expected = "a whole number" if kind is int else "a number"
        raise InputError(f"<{where}> holds {word[:20]!r} where {expected} belongs") from None


def _words(element: Element, count: int | None = None) -> list[str]:
    words = (element.text or "").split()
    if count is not None and len(words) != count:
        raise InputError(f"<{element.tag}> holds {len(words)} numbers where {count} belong")
    return words


def _number(parent: Element, tag: str, kind: Callable[[str], Number]) -> Number:
    return _convert(_words(_child(parent, tag), 1)[0], kind, tag)


def _rect(element: Element, weighted: bool) -> Rect:
    words = _words(element, 4 + weighted)
    x, y, width, height = (_convert(word, int, "rects") for word in words[:4])
    return Rect(x, y, width, height, _convert(words[4], float, "rects") if weighted else 1.0)


def _feature(element: Element, lbp: bool) -> Feature:
    if lbp:
        return Feature((_rect(_child(element, "rect"), weighted=False),))
    tilted = element.find("tilted") is not None and _number(element, "tilted", int) != 0
    return Feature(tuple(_rect(rect, weighted=True) for rect in _child(element, "rects")), tilted)


def _new_cascade(root: Element, lbp: bool) -> Cascade:
    features = [_feature(element, lbp) for element in _child(root, "features")]
    stages = tuple(
        Stage(
            tuple(_new_tree(tree, features, lbp) for tree in _child(stage, "weakClassifiers")),
            _number(stage, "stageThreshold", float),
        )
        for stage in _child(root, "stages")
    )
    width, height = _number(root, "width", int), _number(root, "height", int)
    return Cascade(width, height, stages, MIN_DEVIATION, lbp=lbp)


def _new_tree(element: Element, features: list[Feature], lbp: bool) -> Tree:
    tag, length = "internalNodes", 11 if lbp else 4
    words = _words(_child(element, tag))
    count = max(1, len(words) // length)
    words = _words(_child(element, tag), count * length)
    leaf_words = _words(_child(element, "leafValues"), count + 1)
    leaves = [_convert(word, float, "leafValues") for word in leaf_words]
    nodes = []
    for start in range(0, len(words), length):
        left, right, index = (_convert(word, int, tag) for word in words[start : start + 3])
        if not 0 <= index < len(features):
            raise InputError(f"feature index {index} is out of range: it has {len(features)}")
        if min(left, right) < -count:
            raise InputError(f"leaf index {-min(left, right)} is out of range")
        if count == 1 and max(left, right) <= 0:
            left, right = 0, -1  # OpenCV takes a stump's leaves in order, whatever it names
        rest = words[start + 3 : start + length]
        nodes.append(
            Node(
                features[index],
                threshold=0.0 if lbp else _convert(rest[0], float, tag),
                votes=(0 if left > 0 else leaves[-left], 0 if right > 0 else leaves[-right]),
                children=(max(left, 0), max(right, 0)),
                subset=tuple(_convert(word, int, tag) for word in rest) if lbp else (),
            )
        )
    return tuple(nodes)


def _old_cascade(root: Element) -> Cascade:
    """Stages form a chain: as in OpenCV, their `parent` and `next` are ignored."""
    width, height = (_convert(word, int, "size") for word in _words(_child(root, "size"), 2))
    stages = tuple(
        Stage(
            tuple(tuple(map(_old_node, tree)) for tree in _child(stage, "trees")),
            _number(stage, "stage_threshold", float),
        )
        for stage in _child(root, "stages")
    )
    return Cascade(width, height, stages, MIN_DEVIATION)


def _old_node(element: Element) -> Node:
    def side(name: str) -> tuple[float, int]:
        if element.find(f"{name}_node") is None:
            return _number(element, f"{name}_val", float), 0
        return 0.0, _number(element, f"{name}_node", int) or -1  # the root is nobody's child

    left, right = side("left"), side("right")
    feature = _feature(_child(element, "feature"), lbp=False)
    return Node(
        feature, _number(element, "threshold", float), (left[0], right[0]), (left[1], right[1])
    )
