"""Writing a cascade as XML that OpenCV 4 loads."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from facelab.cascade.model import MAX_NODES, Cascade, Feature, Stage, Tree
from facelab.errors import InputError


def opencv_xml(cascade: Cascade, old_layout: bool = False) -> str:
    storage = Element("opencv_storage")
    (_old_layout if old_layout else _new_layout)(storage, cascade, _from_zero(cascade))
    indent(storage, " ")
    return f'<?xml version="1.0"?>\n{tostring(storage, "unicode")}\n'


def _from_zero(cascade: Cascade) -> list[Stage]:
    """OpenCV starts each stage from zero, so a carried score repeats the earlier trees."""
    stages: list[Stage] = []
    nodes = 0
    for stage in cascade.stages:
        carried = stages[-1].trees if stages and cascade.carries_score else ()
        stages.append(stage._replace(trees=carried + stage.trees))
        nodes += sum(map(len, stages[-1].trees))
        if nodes > MAX_NODES // 2:
            raise InputError(
                "OpenCV's XML cannot carry a score from stage to stage, and repeating the earlier "
                f"stages in each would take over {MAX_NODES // 2:,} features"
            )
    return stages


def _new_layout(storage: Element, cascade: Cascade, stages: list[Stage]) -> None:
    root = SubElement(storage, "cascade", type_id="opencv-cascade-classifier")
    kind = "LBP" if cascade.lbp else "HAAR"
    _add(root, stageType="BOOST", featureType=kind, height=cascade.height, width=cascade.width)
    _add(SubElement(root, "stageParams"), maxWeakCount=max(len(stage.trees) for stage in stages))
    _add(SubElement(root, "featureParams"), maxCatCount=256 * cascade.lbp)
    _add(root, stageNum=len(stages))
    numbers: dict[Feature, int] = {}
    stage_list = SubElement(root, "stages")
    for stage in stages:
        item = SubElement(stage_list, "_")
        _add(item, maxWeakCount=len(stage.trees), stageThreshold=_real(stage.threshold))
        weak_list = SubElement(item, "weakClassifiers")
        for tree in stage.trees:
            _add_tree(SubElement(weak_list, "_"), tree, numbers)
    feature_list = SubElement(root, "features")
    for feature in numbers:
        item = SubElement(feature_list, "_")
        if cascade.lbp:
            _add(item, rect=" ".join(map(str, feature.rects[0][:4])))
        else:
            _add_haar(item, feature)


def _add_tree(item: Element, tree: Tree, numbers: dict[Feature, int]) -> None:
    words: list[object] = []
    leaves: list[str] = []
    for node in tree:
        for child, vote in zip(node.children, node.votes, strict=True):
            words.append(child or -len(leaves))
            leaves += [] if child else [_real(vote)]
        words.append(numbers.setdefault(node.feature, len(numbers)))
        words += node.subset or [_real(node.threshold)]
    _add(item, internalNodes=" ".join(map(str, words)), leafValues=" ".join(leaves))


def _add_haar(item: Element, feature: Feature) -> None:
    rects = SubElement(item, "rects")
    for x, y, width, height, weight in feature.rects:
        _add(rects, _=f"{x} {y} {width} {height} {_real(weight)}")
    _add(item, tilted=int(feature.tilted))


def _old_layout(storage: Element, cascade: Cascade, stages: list[Stage]) -> None:
    if cascade.lbp:
        raise InputError("the old XML layout holds only Haar features, not LBP")
    root = SubElement(storage, "cascade", type_id="opencv-haar-classifier")
    _add(root, size=f"{cascade.width} {cascade.height}")
    stage_list = SubElement(root, "stages")
    for number, stage in enumerate(stages):
        item = SubElement(stage_list, "_")
        trees = SubElement(item, "trees")
        for tree in stage.trees:
            nodes = SubElement(trees, "_")
            for node in tree:
                entry = SubElement(nodes, "_")
                _add_haar(SubElement(entry, "feature"), node.feature)
                _add(entry, threshold=_real(node.threshold))
                for side, child, vote in zip(
                    ("left", "right"), node.children, node.votes, strict=True
                ):
                    _add(
                        entry, **{f"{side}_node" if child else f"{side}_val": child or _real(vote)}
                    )
        _add(item, stage_threshold=_real(stage.threshold), parent=number - 1, next=-1)


def _add(element: Element, /, **children: object) -> None:
    for tag, value in children.items():
        SubElement(element, tag).text = str(value)


def _real(value: float) -> str:
    return f"{np.float32(value):.8e}"  # nine digits name a float32 exactly
