"""A cascade together with the rules for where it looks and how its windows become boxes."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Bools, Floats, Image, Ints
from facelab.cascade.model import Cascade
from facelab.cascade.scan import Band, Level, Task, plan_scan, run_scan
from facelab.errors import InputError
from facelab.media.pixels import to_grey
from facelab.threads import thread_count

Size: TypeAlias = float | tuple[float, float]
"""A box width in pixels, or (width, height)."""

MAX_SIDE = 500_000  # pixels; a position must fit in its share of a sorting key


@dataclass(frozen=True)
class Search:
    """The settings of one detection. A size of 0 sets no limit."""

    scale_factor: float = 1.1
    min_neighbors: int = 0
    min_size: Size = 0
    max_size: Size = 0
    min_score: float = 0.0

    def __post_init__(self) -> None:
        if not 1.001 <= self.scale_factor <= 100:
            raise InputError(f"the scale factor must be from 1.001 to 100, not {self.scale_factor}")
        if not self.min_neighbors >= 0:
            raise InputError(f"min_neighbors must be 0 or more, not {self.min_neighbors}")
        for name in ("min_size", "max_size"):
            size = getattr(self, name)
            if np.shape(size) not in ((), (2,)) or not all(0 <= s < 1e9 for s in np.ravel(size)):
                raise InputError(f"a size must be a width or (width, height) in pixels, not {size}")
            if np.ndim(size):  # a list would not be hashable
                object.__setattr__(self, name, tuple(size))
        if math.isnan(self.min_score):
            raise InputError("the least score must be a number")

    def but(self, **changes: Size | None) -> "Search":
        """A copy with the changes that are not None."""
        given = {name: value for name, value in changes.items() if value is not None}
        return replace(self, **given)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Detections:
    """`boxes` is (n, 4) whole-pixel x, y, w, h within the picture, surest first."""

    boxes: Ints = field(default_factory=lambda: np.empty((0, 4), np.int64))
    scores: Floats = field(default_factory=lambda: np.empty(0))
    views: tuple[str, ...] = ()  # such as "frontal" or "profile left"; "" if the model has none
    rolls: Floats = field(default_factory=lambda: np.empty(0))  # each view's, in degrees clockwise

    def __len__(self) -> int:
        return len(self.scores)


@dataclass(frozen=True, eq=False)
class Detector(ABC):
    cascade: Cascade
    defaults: Search

    def detect(
        self,
        image: ArrayLike,
        scale_factor: float | None = None,
        min_neighbors: int | None = None,
        min_size: Size | None = None,
        max_size: Size | None = None,
        min_score: float | None = None,
    ) -> Detections:
        """Find objects in a uint8 grey or RGB picture. What is left out comes from `defaults`.

        Successive window sizes differ by `scale_factor`. A box needs more than `min_neighbors`
        windows and a score of at least `min_score`; `-math.inf` returns every detection.
        """
        search = self.defaults.but(
            scale_factor=scale_factor,
            min_neighbors=min_neighbors,
            min_size=min_size,
            max_size=max_size,
            min_score=min_score,
        )
        return self.find(image, search)

    def find(self, image: ArrayLike, search: Search) -> Detections:
        grey = to_grey(image)
        return self.merge(*accepted_windows(self.scan(grey, search)), grey, search)

    def scan(self, grey: Image, search: Search, gate: Bools | None = None) -> Iterator[Band]:
        """Every window's fate, smallest windows first. `run_scan` says what a gate does."""
        if max(grey.shape) > MAX_SIDE:
            raise InputError(f"a picture's sides may be at most {MAX_SIDE:,} pixels")
        if gate is not None and (gate.ndim != 2 or not gate.size):
            raise InputError(f"a gate must be a mask of shape (h, w), not {gate.shape}")
        return run_scan(self.cascade, _plan(self, grey.shape, search, thread_count()), grey, gate)

    def merge(
        self, windows: Ints, margins: Floats, grey: Image, search: Search, gate: Bools | None = None
    ) -> Detections:
        """Turn the windows that the scan accepted into detections. `gate` is the scan's."""
        if len(windows) == 0:
            return Detections()
        return ranked(*self._group(windows, margins, search), grey.shape, search)[0]

    @abstractmethod
    def at_sensitivity(self, sensitivity: float) -> Search:
        """The defaults at 0. Above it more is found, with more false alarms."""

    @abstractmethod
    def levels(self, shape: tuple[int, ...], search: Search) -> Iterator[Level]:
        """The pyramid for a picture of `shape`. Every level holds at least one window."""

    @abstractmethod
    def _group(self, windows: Ints, margins: Floats, search: Search) -> tuple[Ints, Floats]:
        """Boxes and their scores."""


def ranked(
    boxes: Ints, scores: Floats, shape: tuple[int, ...], search: Search
) -> tuple[Detections, Ints]:
    """The boxes that score enough, surest first and cut to the picture, and which they are."""
    order = np.argsort(-scores, kind="stable")
    order = order[scores[order] >= search.min_score]
    near = np.maximum(boxes[order, :2], 0)
    far = np.minimum(boxes[order, :2] + boxes[order, 2:], (shape[1], shape[0]))
    blank = ("",) * len(order), np.zeros(len(order))
    return Detections(np.hstack([near, far - near]), scores[order], *blank), order


@lru_cache(maxsize=16)
def _plan(
    detector: Detector, shape: tuple[int, ...], search: Search, threads: int
) -> tuple[Task, ...]:
    """Remembered, because a video asks for the same pyramid at every frame."""
    return plan_scan(detector.cascade, detector.levels(shape, search), threads)


def accepted_windows(bands: Iterable[Band]) -> tuple[Ints, Floats]:
    """The boxes (n, 4) and margins of the windows that passed every stage."""
    boxes: list[Ints] = [np.empty((0, 4), np.int64)]
    margins: list[Floats] = [np.empty(0)]
    for band in bands:
        if len(band.margins):
            boxes.append(band.level.boxes(band.rows, band.columns))
            margins.append(band.margins)
    return np.concatenate(boxes), np.concatenate(margins)


def as_pair(size: Size, height: float) -> tuple[float, float]:
    """(width, height), with `height` standing in where only a width was given."""
    first, *rest = np.ravel(size).tolist()
    return first, rest[0] if rest else height
