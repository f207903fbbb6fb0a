"""A cascade packed into arrays for the scanning kernel."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from facelab import lanes
from facelab.arrays import Ints
from facelab.cascade.model import STAGE_TOLERANCE, Cascade, Node, Tree

NODE = np.dtype(
    [
        ("corners", np.uint32, 16),  # offsets into the integral table from a window's own corner
        ("weights", np.float32, 3),
        ("threshold", np.float32),
        ("left_gain", np.float64),  # the left vote less the right
        ("votes", np.float32, 2),
        ("children", np.int32, 2),
        ("size", np.int64),  # of the node's tree
    ],
    align=True,
)
# A stage's nodes lie in three runs: Haar stumps of two rectangles, then of three, then the rest.
STAGE = np.dtype(
    [
        ("first", np.int64),
        ("triples", np.int64),
        ("trees", np.int64),
        ("first_root", np.int64),  # the third run's trees, in `Program.roots`
        ("end_root", np.int64),
        ("base", np.float64),  # the sum of the Haar stumps' right-hand votes
        ("threshold", np.float64),
    ]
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
    stages: NDArray[Any]
    roots: Ints
    flat_limit: float
    lbp: bool
    carries_score: bool
    inner: Ints = np.zeros(4, np.int64)  # the corners of the window less a 1-pixel border
    inner_area: float = 1.0
    step: int = 1
    plane: int = 0
    stride: int = 0
    tilted: bool = False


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


class Packed(NamedTuple):
    """What no layout of the table changes."""

    nodes: NDArray[Any]
    lookups: Ints  # (nodes, 16, 2)
    planes: Ints
    subsets: Ints
    stages: NDArray[Any]
    roots: Ints
    roots_in_model_order: Ints


@lru_cache(maxsize=32)
def packed(cascade: Cascade) -> Packed:
    def run_of(tree: Tree) -> int:
        return 2 if cascade.lbp or len(tree) > 1 else len(tree[0].feature.rects) // 3

    listed = [(s, run_of(t), t) for s, stage in enumerate(cascade.stages) for t in stage.trees]
    keys = np.array([3 * stage + run for stage, run, _ in listed])
    order = np.argsort(keys, kind="stable")
    trees = [listed[index][2] for index in order]
    nodes = [node for tree in trees for node in tree]
    records = np.zeros(len(nodes), NODE)
    records["weights"] = [[*(r.weight for r in n.feature.rects), 0, 0][:3] for n in nodes]
    records["threshold"] = [node.threshold for node in nodes]
    records["votes"] = [node.votes for node in nodes]
    records["children"] = [node.children for node in nodes]
    records["size"] = [len(tree) for tree in trees for _ in tree]
    left, right = np.hsplit(records["votes"].astype(np.float64), 2)
    records["left_gain"] = (left - right).ravel()

    roots = np.cumsum([0, *map(len, trees)])
    runs = np.searchsorted(keys[order], np.arange(3 * len(cascade.stages) + 1))
    stages = np.zeros(len(cascade.stages), STAGE)
    starts = roots[runs[:-1]].reshape(-1, 3)
    stages["first"], stages["triples"], stages["trees"] = starts.T
    stages["first_root"], stages["end_root"] = runs[2::3], runs[3::3]
    stages["base"] = [right[first:end].sum() for first, _, end in starts]
    thresholds = np.array([stage.threshold for stage in cascade.stages], np.float32)
    stages["threshold"] = thresholds - np.float32(STAGE_TOLERANCE)
    return Packed(
        records,
        lookups=np.array([_lookups(node, cascade.lbp) for node in nodes], np.int32),
        planes=np.array(
            [TILTED if node.feature.tilted else node.feature.channel for node in nodes]
        ),
        subsets=np.array([node.subset for node in nodes], np.int64).astype(np.int32),
        stages=stages,
        roots=roots,
        roots_in_model_order=roots[np.argsort(order)],
    )


@lru_cache(maxsize=64)
def program_for(cascade: Cascade, plane: int, step: int) -> Program:
    parts = packed(cascade)
    tilted = bool(parts.planes.any())
    stride = plane * (2 + tilted) + 16  # the odd cache line keeps rows out of each other's sets

    def offsets(points: Ints) -> Ints:
        x, y = points[..., 0], points[..., 1]
        return y * stride + x % step * (plane // 2) + x // step

    right, bottom = cascade.width - 1, cascade.height - 1
    return _program(cascade, offsets(parts.lookups) + parts.planes[:, None] * plane)._replace(
        inner=offsets(np.array([(1, 1), (right, 1), (1, bottom), (right, bottom)])),
        inner_area=float((right - 1) * (bottom - 1)),
        step=step,
        plane=plane,
        stride=stride,
        tilted=tilted,
    )


@lru_cache(maxsize=32)
def stack_program(cascade: Cascade, shape: tuple[int, ...]) -> Program:
    """For a `Stack` whose table has this shape. Only its nodes are of use."""
    parts = packed(cascade)
    planes = parts.planes if cascade.channels > 1 else parts.planes // TILTED
    if planes.max() >= shape[0] or shape[1:3] != (cascade.height + 1, cascade.width + 1):
        raise ValueError("the stack's windows are not those that the cascade reads")
    x, y = np.moveaxis(parts.lookups.astype(np.int64), 2, 0)
    return _program(cascade, ((planes[:, None] * shape[1] + y) * shape[2] + x) * shape[3])


def _program(cascade: Cascade, corners: Ints) -> Program:
    parts = packed(cascade)
    nodes = parts.nodes.copy()
    nodes["corners"] = corners
    rules = 1 / cascade.min_deviation, cascade.lbp, cascade.carries_score
    return Program(nodes, parts.subsets, parts.stages, parts.roots, *rules)
