"""What a cascade is. Building one checks it, so no kernel ever sees a model that is unsafe."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from facelab.errors import InputError

MIN_WINDOW = 3
MAX_WINDOW = 256  # a window's sum of squares must fit in 32 bits
MAX_STAGES = 10_000
MAX_NODES = 500_000
_LARGEST_NUMBER = 1e30

STAGE_TOLERANCE = 1e-5
"""A stage passes sums this far below its threshold, as in OpenCV, so that files convert exactly."""


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    weight: float = 1.0


class Feature(NamedTuple):
    """A weighted sum of up to three rectangles; for LBP, the top-left cell of a 3x3 grid.

    A tilted rectangle hangs from its top corner (x, y): width runs down-right, height down-left.
    """

    rects: tuple[Rect, ...]
    tilted: bool = False
    channel: int = 0  # in a model that reads more than the grey levels

    def corners(self, rect: Rect) -> tuple[tuple[int, int], ...]:
        """The four look-ups (x, y) that give a rectangle's sum, with signs +, −, −, +."""
        x, y, w, h, _ = rect
        if self.tilted:
            return (x, y), (x + w, y + w), (x - h, y + h), (x + w - h, y + w + h)
        return (x, y), (x + w, y), (x, y + h), (x + w, y + h)


class Node(NamedTuple):
    """One question. Haar goes left below `threshold`; LBP when its code's bit in `subset` is set.

    A side leads to the tree's node numbered in `children`, or, where that is 0, casts its vote.
    """

    feature: Feature
    threshold: float
    votes: tuple[float, float]
    children: tuple[int, int] = (0, 0)
    subset: tuple[int, ...] = ()


Tree: TypeAlias = tuple[Node, ...]
"""A weak classifier, root first. A stump is a tree of one node."""


class Stage(NamedTuple):
    trees: tuple[Tree, ...]
    threshold: float

    @property
    def nodes(self) -> list[Node]:
        return [node for tree in self.trees for node in tree]


ACCEPT_ALL = Stage(((Node(Feature((Rect(0, 0, 1, 1),)), 0.0, (0.0, 0.0)),),), 0.0)


@dataclass(frozen=True, eq=False)
class Cascade:
    """Stages that a window must pass in turn (Viola and Jones, 2001).

    With `carries_score`, a stage adds to the previous stage's sum: a soft cascade.
    Haar windows whose standard deviation is `min_deviation` grey levels or less are passed over.
    """

    width: int
    height: int
    stages: tuple[Stage, ...]
    min_deviation: float
    carries_score: bool = False
    lbp: bool = False
    channels: int = 1

    def __post_init__(self) -> None:
        check_window(self.width, self.height)
        if not 1 <= len(self.stages) <= MAX_STAGES:
            raise InputError(f"it has {len(self.stages)} stages; 1 to {MAX_STAGES:,} are allowed")
        if self.node_count > MAX_NODES:
            raise InputError(f"it has more than the limit of {MAX_NODES:,} features")
        if not 0.1 <= self.min_deviation <= 128:
            raise InputError("its least contrast must be from 0.1 to 128 grey levels")
        for number, stage in enumerate(self.stages, 1):
            for fault in self._faults(stage):
                raise InputError(f"stage {number} has {fault}")

    @property
    def node_count(self) -> int:
        return sum(len(tree) for stage in self.stages for tree in stage.trees)

    @property
    def has_tilted(self) -> bool:
        return any(node.feature.tilted for stage in self.stages for node in stage.nodes)

    def _faults(self, stage: Stage) -> Iterator[str]:
        if not stage.trees or not all(stage.trees):
            yield "an empty list of weak classifiers or nodes"
        numbers = [stage.threshold]
        for tree in stage.trees:
            for index, node in enumerate(tree):
                if any(child and not index < child < len(tree) for child in node.children):
                    yield "a tree with a node index out of range"
                if len(node.subset) != 8 * self.lbp or any(abs(w) >> 32 for w in node.subset):
                    yield "an LBP subset that is not eight 32-bit words"
                yield from self._feature_faults(node.feature)
                numbers += (node.threshold, *node.votes, *(r.weight for r in node.feature.rects))
        if not all(abs(number) < _LARGEST_NUMBER for number in numbers):
            yield "a threshold, vote or weight that is not a finite number"

    def _feature_faults(self, feature: Feature) -> Iterator[str]:
        if not 1 <= len(feature.rects) <= (1 if self.lbp else 3):
            yield f"a feature of {len(feature.rects)} rectangles"
        if not 0 <= feature.channel < self.channels or (feature.tilted and self.channels > 1):
            yield "a channel index out of range"
        for rect in feature.rects:
            whole = Rect(*rect[:2], 3 * rect.width, 3 * rect.height) if self.lbp else rect
            corners = feature.corners(whole)
            inside = all(0 <= x <= self.width and 0 <= y <= self.height for x, y in corners)
            if not inside or min(rect.width, rect.height) < 0:
                yield f"a rectangle {rect[:4]} outside its {self.width}x{self.height} window"


def check_window(width: int, height: int) -> None:
    if not (MIN_WINDOW <= width <= MAX_WINDOW and MIN_WINDOW <= height <= MAX_WINDOW):
        limits = f"each side must be {MIN_WINDOW} to {MAX_WINDOW} pixels"
        raise InputError(f"the window is {width}x{height}, but {limits}")
