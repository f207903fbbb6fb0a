"""Faces in several views: short cascades propose windows, and forests look closely at those."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from facelab.arrays import Bools, Floats, Image, Ints
from facelab.cascade.detector import Detections, Search, accepted_windows, ranked
from facelab.cascade.forest import Frames, checked_forest, cut_frames, forest_sums
from facelab.cascade.grouping import claims, merge_by_score
from facelab.cascade.model import Cascade, Feature, Rect
from facelab.cascade.native_detector import NativeDetector
from facelab.cascade.resample import Halvings
from facelab.errors import InputError

# A second look at each candidate: shift x, shift y, zoom, turn. Their mean is steadier.
_LOOKS = np.array(
    [
        (0, 0, 1, 0),
        (0, 0, 1.1, 0),
        (0, 0, 0.91, 0),
        (0.035, 0, 1, 0.1),
        (-0.035, 0, 1, -0.1),
        (0, 0.035, 1, -0.1),
        (0, -0.035, 1, 0.1),
        (0, 0, 1, 0),
    ]
)
_SUPPORT = 0.7  # the weight that did best on the validation faces and backgrounds
_MOST_PER_PLACE = 8  # windows of one cluster that are worth the verifier's time


class Verifier(NamedTuple):
    trees: Cascade  # its one stage's threshold is the least sum that earns a second look
    zoom: float  # its patch, in face widths
    symmetric: bool  # whether a mirrored face is the same view


@dataclass(frozen=True, eq=False)
class View:
    name: str
    proposer: Cascade  # for the view as it is before mirroring
    verifier: Verifier
    usual_sum: float  # of the verifier and the proposer's support, at which the score is 0
    roll: float = 0.0  # degrees clockwise, before mirroring
    mirrored: bool = False
    coarseness: float = 1.0  # its scale factor is the search's to this power

    def __post_init__(self) -> None:
        checked_forest(self.verifier.trees, 1)
        numbers = self.usual_sum, self.roll
        sane = 0.5 <= self.verifier.zoom <= 4 and 1 <= self.coarseness <= 4
        proposer = self.proposer
        plain = not (proposer.lbp or proposer.channels > 1 or proposer.has_tilted)
        if not (sane and plain and all(abs(number) < 1e6 for number in numbers)):
            raise InputError(f"the view {self.name[:20]!r} has a setting out of range")

    @cached_property
    def scanner(self) -> NativeDetector:
        return NativeDetector(_mirror_image(self.proposer) if self.mirrored else self.proposer)

    def search(self, search: Search) -> Search:
        return search.but(scale_factor=min(100, search.scale_factor**self.coarseness))

    def frames(self, boxes: Ints | Floats) -> Frames:
        flip = -1.0 if self.mirrored else 1.0
        return Frames.of(boxes.astype(float), flip * math.radians(self.roll), flip)


@dataclass(frozen=True, eq=False)
class VerifiedDetector(NativeDetector):
    """`cascade` is the first view's proposer. The verifier and the proposer both add to a score.

    Every view's 0 lets through about equally many false alarms, so scores compare across views.
    """

    views: tuple[View, ...] = field(default=())

    @classmethod
    def of(cls, views: Sequence[View], defaults: Search) -> "VerifiedDetector":
        if views and views[0].coarseness != 1:
            views = [
                replace(views[0], coarseness=1),
                *views[1:],
            ]  # the search's own scan is the first's
        if not 1 <= len(views) <= 32:
            raise InputError(f"it has {len(views)} views; 1 to 32 are allowed")
        return cls(views[0].scanner.cascade, defaults, views=tuple(views))

    def merge(
        self, windows: Ints, margins: Floats, grey: Image, search: Search, gate: Bools | None = None
    ) -> Detections:
        halvings = Halvings(grey)
        found = [
            (index, *self._candidates(view, halvings, *proposed, search))
            for index, (view, proposed) in enumerate(
                zip(self.views, self._proposals(windows, margins, grey, search, gate), strict=True)
            )
        ]
        boxes, scores = (np.concatenate([each[k] for each in found]) for k in (1, 2))
        views = np.concatenate([np.full(len(each[2]), each[0]) for each in found])
        kept = np.unique(claims(boxes, scores)[0])
        detections, order = ranked(boxes[kept], scores[kept], grey.shape, search)
        chosen = [self.views[index] for index in views[kept][order]]
        rolls = np.array([view.roll * (-1 if view.mirrored else 1) for view in chosen], float)
        return replace(detections, views=tuple(view.name for view in chosen), rolls=rolls)

    def _proposals(
        self, windows: Ints, margins: Floats, grey: Image, search: Search, gate: Bools | None
    ) -> Iterator[tuple[Ints, Floats]]:
        yield windows, margins
        for view in self.views[1:]:
            yield accepted_windows(view.scanner.scan(grey, view.search(search), gate))

    def _candidates(
        self, view: View, halvings: Halvings, windows: Ints, margins: Floats, search: Search
    ) -> tuple[Ints, Floats]:
        proposed, windows = windows, windows[_best_of_each_place(windows, margins)]
        excess = _verify(view.verifier, halvings, view.frames(windows))
        excess -= view.verifier.trees.stages[0].threshold
        if not (excess > 0).any():
            return windows[:0], excess[:0]
        boxes, _, counts = merge_by_score(windows[excess > 0], excess[excess > 0] ** 2)
        boxes = boxes[counts > search.min_neighbors]
        backing = support(boxes, proposed, margins, view.search(search))
        return boxes, second_look(view, halvings, boxes) + backing


def second_look(view: View, halvings: Halvings, boxes: Ints) -> Floats:
    """The verifier's part of each box's score."""
    looks = np.tile(_LOOKS, (len(boxes), 1))
    frames = view.frames(boxes).repeated(len(_LOOKS)).moved(looks[:, :2], *looks[:, 2:].T)
    if view.verifier.symmetric:
        frames.flips[1::2] *= -1
    sums = _verify(view.verifier, halvings, frames).reshape(len(boxes), len(_LOOKS))
    scores: Floats = sums.mean(axis=1) - view.usual_sum
    return scores


def support(boxes: Ints, windows: Ints, margins: Floats, search: Search) -> Floats:
    """What the cascade adds to each box's score. A face passes it at many places and sizes."""
    centres = windows[:, :2] + windows[:, 2:] / 2
    by_x = np.argsort(centres[:, 0], kind="stable")
    xs, sums = centres[by_x, 0], np.zeros(len(boxes))
    for index, (x, y, width, height) in enumerate(boxes.tolist()):
        own = by_x[slice(*xs.searchsorted((x + width / 4, x + 3 * width / 4)))]
        near = np.hypot(*(centres[own] - (x + width / 2, y + height / 2)).T) < width / 4
        sums[index] = margins[own][near & (abs(np.log(windows[own, 2] / width)) < 0.35)].sum()
    # A coarser pyramid puts fewer windows on each face, which must not lower its score.
    backing: Floats = _SUPPORT * np.log1p(sums * min(3, math.log(search.scale_factor, 1.15)))
    return backing


def _verify(verifier: Verifier, halvings: Halvings, frames: Frames) -> Floats:
    if not len(frames.sides):
        return np.empty(0)
    sums: Floats = forest_sums(verifier.trees, cut_frames(halvings, frames, verifier.zoom))[0]
    return sums


def _best_of_each_place(windows: Ints, margins: Floats) -> Ints:
    """A clear face is accepted dozens of times. Its best few windows say as much as all."""
    if len(windows) <= _MOST_PER_PLACE:
        return np.arange(len(windows))
    leaders, close = claims(windows, margins)
    places = 2 * leaders + close
    order = np.lexsort((-margins, places))
    ranks = np.arange(len(order)) - np.searchsorted(places[order], places[order])
    return order[ranks < _MOST_PER_PLACE]


def _mirror_image(cascade: Cascade) -> Cascade:
    def flipped(feature: Feature) -> Feature:
        return Feature(tuple(Rect(cascade.width - r.x - r.width, *r[1:]) for r in feature.rects))

    stages = (
        stage._replace(
            trees=tuple(
                tuple(n._replace(feature=flipped(n.feature)) for n in t) for t in stage.trees
            )
        )
        for stage in cascade.stages
    )
    return replace(cascade, stages=tuple(stages))
