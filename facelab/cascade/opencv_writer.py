"""Writing a cascade of Haar stumps as XML that OpenCV 4 loads."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from facelab.cascade.model import Cascade, Feature, Node


def opencv_xml(cascade: Cascade) -> str:
    """OpenCV starts each stage from zero, so a carried score repeats the earlier stumps."""
    stages: list[list[Node]] = []
    for stage in cascade.stages:
        stages.append((stages[-1] if stages and cascade.carries_score else []) + stage.nodes)
    storage = Element("opencv_storage")
    root = SubElement(storage, "cascade", type_id="opencv-cascade-classifier")
    _add(root, stageType="BOOST", featureType="HAAR", height=cascade.height, width=cascade.width)
    _add(SubElement(root, "stageParams"), maxWeakCount=max(map(len, stages)))
    _add(SubElement(root, "featureParams"), maxCatCount=0)
    _add(root, stageNum=len(stages))

    numbers: dict[Feature, int] = {}
    stage_list = SubElement(root, "stages")
    for stage, nodes in zip(cascade.stages, stages, strict=True):
        item = SubElement(stage_list, "_")
        _add(item, maxWeakCount=len(nodes), stageThreshold=_real(stage.threshold))
        weak_list = SubElement(item, "weakClassifiers")
        for node in nodes:
            number = numbers.setdefault(node.feature, len(numbers))
            _add(
                SubElement(weak_list, "_"),
                internalNodes=f"0 -1 {number} {_real(node.threshold)}",
                leafValues=" ".join(map(_real, node.votes)),
            )

    feature_list = SubElement(root, "features")
    for feature in numbers:
        item = SubElement(feature_list, "_")
        rects = SubElement(item, "rects")
        for x, y, width, height, weight in feature.rects:
            _add(rects, _=f"{x} {y} {width} {height} {_real(weight)}")
        _add(item, tilted=int(feature.tilted))
    indent(storage, " ")
    return f'<?xml version="1.0"?>\n{tostring(storage, "unicode")}\n'


def _add(parent: Element, **children: object) -> None:
    for tag, value in children.items():
        SubElement(parent, tag).text = str(value)


def _real(value: float) -> str:
    return f"{np.float32(value):.8e}"  # nine digits name a float32 exactly
