"""From two pictures to their geometry: Harris points, correlation, RANSAC."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Bools, Floats
from facelab.corners.harris import Corners
from facelab.corners.harris_laplace import ScaledCorners
from facelab.corners.points import checked_point
from facelab.corners.ranges import require_range
from facelab.media.pixels import to_grey
from facelab.twoview.advice import advise
from facelab.twoview.attempts import (
    BothFeatures,
    Copies,
    InvariantAttempt,
    Outcome,
    PlainAttempt,
    Remembered,
)
from facelab.twoview.correlation import Matches, correlation_map, cut_patches
from facelab.twoview.estimators import ESTIMATORS
from facelab.twoview.guidance import guide, points_of
from facelab.twoview.match_settings import MatchSettings
from facelab.twoview.ransac import Fit
from facelab.twoview.working import WorkingCopy, ways_to_reduce

_AMPLE_SUPPORT = 50  # inliers, with which invariant matching tries no harder
_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


@dataclass(frozen=True, eq=False)
class Pair:
    """Every step's result. Coordinates and the matrix are in the original pictures' pixels."""

    settings: MatchSettings
    corners1: Corners
    corners2: Corners
    matches: Matches
    fit: Fit
    """Its residuals are in working pixels, like the threshold."""
    guided: Bools
    """(n,): the matches that guidance added. They come last."""
    advice: str | None
    """One sentence on why no geometry, or only a weak one, was found, and what to try."""
    seconds: dict[str, float]
    """What "corners", "matches" and "ransac" (with guidance) took when they were computed."""
    working: Copies
    features: BothFeatures

    @property
    def xy1(self) -> Floats:
        """(n, 2): each match's point in the first picture."""
        return self.corners1.xy[self.matches.indices[:, 0]]

    @property
    def xy2(self) -> Floats:
        return self.corners2.xy[self.matches.indices[:, 1]]

    @property
    def shapes(self) -> tuple[tuple[int, int], tuple[int, int]]:
        """Each original picture's height and width."""
        return self.working[0].original_shape, self.working[1].original_shape

    def working_matches(self) -> tuple[Floats, Floats]:
        """The matches that RANSAC got, in working pixels: all but the guided ones, in order."""
        return points_of(self.matches.take(~self.guided), *self.features)

    def patches(self, match: int) -> tuple[Floats, Floats]:
        """The two patches, in grey levels, that `matches.scores[match]` compares."""
        first, second = self.matches.indices[match]
        return self.features[0].patches[first], self.features[1].patches[second]

    def outlines(self, match: int) -> Floats:
        """(2, 4, 2): the patches' corners in their pictures, clockwise from a patch's top left."""
        sides = zip(self.working, self.features, self.matches.indices[match], strict=True)
        return np.array(
            [
                copy.to_original(features.corners.xy[point] + _SQUARE @ features.axes[point].T)
                for copy, features, point in sides
            ]
        )

    def summary(self) -> str:
        """One sentence, such as "188 matches: 99 inliers, 89 outliers"."""
        count, inliers = len(self.matches), int(self.fit.inliers.sum())
        matches = "1 match" if count == 1 else f"{count} matches"
        if self.fit.matrix is None:
            return f"{matches}: no geometry found ({self.fit.reason})"
        outliers = "1 outlier" if count - inliers == 1 else f"{count - inliers} outliers"
        return f"{matches}: {inliers} inliers, {outliers}"


def match_images(
    image1: ArrayLike, image2: ArrayLike, model: str = "fundamental", **settings: Any
) -> Pair:
    """Find the "fundamental" matrix or the "homography" between two uint8 pictures.

    Further keywords are the fields of `MatchSettings`.
    """
    return Matcher(image1, image2).match(MatchSettings(model=model, **settings))


class Matcher:
    """Matches two pictures again and again, redoing only the steps that new settings affect.

    Use it from one thread at a time.
    """

    def __init__(self, image1: ArrayLike, image2: ArrayLike) -> None:
        greys = to_grey(image1), to_grey(image2)
        self._ways = Remembered(lambda size: ways_to_reduce(*greys, size))
        self._each_reduced = Remembered(
            lambda size: (WorkingCopy.of(greys[0], size), WorkingCopy.of(greys[1], size))
        )
        self._plain = PlainAttempt(), PlainAttempt()
        self._invariant = (
            InvariantAttempt(2, selective=True),
            InvariantAttempt(4, slanted=True),
            InvariantAttempt(6),
        )
        self._guided = Remembered(guide)

    def match(self, settings: MatchSettings) -> Pair:
        best = self._best_outcome(settings)
        matches, fit, seconds = best.matches, best.fit, dict(best.seconds)
        if settings.guided:
            matches, fit = self._guided(*best.features, matches, fit, settings.ransac_options())
            seconds["ransac"] += self._guided.seconds
        if fit.matrix is not None:
            maps = (copy.from_original for copy in best.working)
            fit = replace(fit, matrix=ESTIMATORS[fit.model].pull_back(fit.matrix, *maps))
        first, second = (
            _in_original(features.corners, copy)
            for features, copy in zip(best.features, best.working, strict=True)
        )
        return Pair(
            settings,
            first,
            second,
            matches,
            fit,
            guided=np.arange(len(matches)) >= len(best.matches),
            advice=advise(best, settings),
            seconds=seconds,
            working=best.working,
            features=best.features,
        )

    def correlation_map(self, settings: MatchSettings, side: int, xy: ArrayLike) -> Floats:
        """How the upright patch at `xy` of picture `side` (0 or 1) correlates all over the other.

        `xy` is in original pixels, and the map has the shape of the other's working copy.
        """
        require_range("the side", side, 0, 1, whole=True)
        point = checked_point(xy)
        working = self._best_outcome(settings).working
        source = working[side]
        (patch,) = cut_patches(source.grey, source.to_working(point[None]), settings.patch_size)
        return correlation_map(patch, working[1 - side].grey)

    def _best_outcome(self, settings: MatchSettings) -> Outcome:
        if not settings.invariant:
            ways = zip(self._plain, self._ways(settings.working_size), strict=False)
            outcomes = [attempt.match(working, settings) for attempt, working in ways]
            return max(outcomes, key=lambda outcome: outcome.support)
        outcomes = []
        for attempt in self._invariant:
            outcomes.append(attempt.match(self._each_reduced(settings.working_size), settings))
            # A note tells of a dominant plane, off which more points may yet be found.
            if outcomes[-1].support >= _AMPLE_SUPPORT * (2 if outcomes[-1].fit.note else 1):
                break
        best = max(outcomes, key=lambda outcome: outcome.support)
        spent = {step: sum(each.seconds[step] for each in outcomes) for step in best.seconds}
        return replace(best, seconds=spent)


def _in_original(corners: Corners, copy: WorkingCopy) -> Corners:
    if isinstance(corners, ScaledCorners):
        corners = replace(corners, scales=corners.scales / copy.ratios.mean())
    return replace(corners, xy=copy.to_original(corners.xy))
