"""A cascade packed into arrays for the scanning kernel."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from facelab import lanes
from facelab.arrays import Floats, Ints
from facelab.cascade.model import STAGE_TOLERANCE, Cascade, Node

NODE = np.dtype(
    [
        ("corners", np.uint32, 16),  # offsets into the integral table from a window's own corner
        ("weights", np.float32, 3),
        ("threshold", np.float32),
        ("votes", np.float64, 2),
        ("children", np.int32, 2),
        ("followers", np.int64),  # at a root: how many more nodes its tree has
    ],
    align=True,
)
SUMS, SQUARES, TILTED = range(3)


class Program(NamedTuple):
    """A cascade with its look-ups resolved for one layout of the integral table.

    A row of the table holds the planes SUMS, SQUARES and perhaps TILTED, `plane` entries each.
    At `step` 2 a plane holds its even columns and then its odd ones, so that neighbouring
    windows read neighbouring entries at either step.
    """

    nodes: NDArray[Any]
    subsets: Ints
    stage_ends: Ints
    stage_thresholds: Floats
    inner: Ints  # the corners of the window less a 1-pixel border, for its contrast
    inner_area: float
    flat_limit: float
    height: int
    step: int
    plane: int
    stride: int
    tilted: bool
    lbp: bool
    carries_score: bool


def plane_for(picture_width: int) -> int:
    """Room for a row, in coarse sizes so that pictures of similar width share a program."""
    needed = picture_width + 2 * lanes.WIDTH + 1
    grain = max(128, 1 << (needed.bit_length() - 2))
    return -(-needed // grain) * grain


def _lookups(node: Node, lbp: bool) -> list[tuple[int, int]]:
    feature = node.feature
    if lbp:
        x, y, width, height, _ = feature.rects[0]
        return [(x + column * width, y + row * height) for row in range(4) for column in range(4)]
    corners = [corner for rect in feature.rects for corner in feature.corners(rect)]
    return corners + [(0, 0)] * (16 - len(corners))


@lru_cache(maxsize=8)
def _packed(cascade: Cascade) -> tuple[NDArray[Any], Ints, Ints, Ints]:
    """What no layout changes: the node records, and each node's look-ups, plane and subset."""
    trees = [tree for stage in cascade.stages for tree in stage.trees]
    nodes = [node for tree in trees for node in tree]
    records = np.zeros(len(nodes), NODE)
    records["weights"] = [[*(r.weight for r in n.feature.rects), 0, 0][:3] for n in nodes]
    records["threshold"] = [node.threshold for node in nodes]
    records["votes"] = np.array([node.votes for node in nodes], np.float32)
    records["children"] = [node.children for node in nodes]
    records["followers"] = [len(tree) - 1 for tree in trees for _ in tree]
    lookups = np.array([_lookups(node, cascade.lbp) for node in nodes], np.int32)
    planes = np.array([TILTED if node.feature.tilted else SUMS for node in nodes])
    subsets = np.array([node.subset for node in nodes], np.int64).astype(np.int32)
    return records, lookups, planes, subsets


@lru_cache(maxsize=32)
def program_for(cascade: Cascade, plane: int, step: int) -> Program:
    records, lookups, planes, subsets = _packed(cascade)
    tilted = bool(planes.any())
    stride = plane * (2 + tilted) + 16  # the odd cache line keeps rows out of each other's sets

    def offsets(points: Ints) -> Ints:
        x, y = points[..., 0], points[..., 1]
        return y * stride + x % step * (plane // 2) + x // step

    nodes = records.copy()
    nodes["corners"] = offsets(lookups) + planes[:, None] * plane
    right, bottom = cascade.width - 1, cascade.height - 1
    thresholds = np.array([stage.threshold for stage in cascade.stages], np.float32)
    return Program(
        nodes=nodes,
        subsets=subsets,
        stage_ends=np.cumsum([sum(map(len, stage.trees)) for stage in cascade.stages]),
        stage_thresholds=(thresholds - np.float32(STAGE_TOLERANCE)).astype(np.float64),
        inner=offsets(np.array([(1, 1), (right, 1), (1, bottom), (right, bottom)])),
        inner_area=float((right - 1) * (bottom - 1)),
        flat_limit=1 / cascade.min_deviation,
        height=cascade.height,
        step=step,
        plane=plane,
        stride=stride,
        tilted=tilted,
        lbp=cascade.lbp,
        carries_score=cascade.carries_score,
    )
