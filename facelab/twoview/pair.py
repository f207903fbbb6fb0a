"""From two pictures to their geometry: Harris points, correlation, RANSAC."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Floats
from facelab.corners.harris import Corners, harris
from facelab.corners.spread import spread_out
from facelab.media.pixels import to_grey
from facelab.twoview.correlation import Matches, cut_patches, mutual_best
from facelab.twoview.estimators import ESTIMATORS
from facelab.twoview.match_settings import MatchSettings
from facelab.twoview.ransac import Fit, fit_matches
from facelab.twoview.settings import RansacOptions
from facelab.twoview.working import WorkingCopy, ways_to_reduce

Result = TypeVar("Result")

_CANDIDATES_PER_POINT = 6
_BORDER = 6


@dataclass(frozen=True, eq=False)
class Pair:
    """Every step's result. Coordinates and the matrix are in the original pictures' pixels."""

    settings: MatchSettings
    corners1: Corners
    corners2: Corners
    matches: Matches
    fit: Fit
    """Its residuals are in working pixels, like the threshold."""
    seconds: dict[str, float]
    """What "corners", "matches" and "ransac" took when they were computed."""
    working: tuple[WorkingCopy, WorkingCopy]
    corner_patches: tuple[Floats, Floats]

    @property
    def xy1(self) -> Floats:
        """(n, 2): each match's point in the first picture."""
        return self.corners1.xy[self.matches.indices[:, 0]]

    @property
    def xy2(self) -> Floats:
        return self.corners2.xy[self.matches.indices[:, 1]]

    def patches(self, match: int) -> tuple[Floats, Floats]:
        """The two patches, in grey levels, whose correlation is `matches.scores[match]`."""
        first, second = self.matches.indices[match]
        return self.corner_patches[0][first], self.corner_patches[1][second]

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
        self._greys = to_grey(image1), to_grey(image2)
        self._ways = _Remembered(lambda size: ways_to_reduce(*self._greys, size))
        self._attempts = _Attempt(), _Attempt()

    def match(self, settings: MatchSettings) -> Pair:
        ways = zip(self._attempts, self._ways(settings.working_size), strict=False)
        pairs = [attempt.match(working, settings) for attempt, working in ways]
        return max(pairs, key=lambda pair: int(pair.fit.inliers.sum()))


class _Remembered(Generic[Result]):
    """A function that keeps its last result, and the time that took."""

    def __init__(self, function: Callable[..., Result]) -> None:
        self._function = function
        self._last: tuple[tuple[object, ...], Result] | None = None
        self.seconds = 0.0

    def __call__(self, *arguments: object) -> Result:
        if self._last is None or self._last[0] != arguments:
            start = time.perf_counter()
            self._last = arguments, self._function(*arguments)
            self.seconds = time.perf_counter() - start
        return self._last[1]


class _Attempt:
    """The steps on one pair of working copies. Results compare by identity, so changes cascade."""

    def __init__(self) -> None:
        self._detect = _Remembered(_detect)
        self._correlate = _Remembered(_correlate)
        self._select = _Remembered(Matches.at_least)
        self._fit = _Remembered(_fit)

    def match(self, working: tuple[WorkingCopy, WorkingCopy], settings: MatchSettings) -> Pair:
        corners = self._detect(working, settings.max_points, settings.harris_scale)
        patches, mutual = self._correlate(working, corners, settings.patch_size)
        matches = self._select(mutual, settings.min_correlation)
        fit = self._fit(working, corners, matches, settings.ransac_options())
        first, second = (
            replace(found, xy=copy.to_original(found.xy))
            for copy, found in zip(working, corners, strict=True)
        )
        seconds = {
            "corners": self._detect.seconds,
            "matches": self._correlate.seconds,
            "ransac": self._fit.seconds,
        }
        return Pair(settings, first, second, matches, fit, seconds, working, patches)


def _detect(working: tuple[WorkingCopy, ...], count: int, scale: float) -> tuple[Corners, ...]:
    candidates = _CANDIDATES_PER_POINT * count
    return tuple(
        spread_out(harris(copy.grey, candidates, scale=scale, border=_BORDER), count)
        for copy in working
    )


def _correlate(
    working: tuple[WorkingCopy, ...], corners: tuple[Corners, ...], size: int
) -> tuple[tuple[Floats, Floats], Matches]:
    first, second = (
        cut_patches(copy.grey, found.xy, size) for copy, found in zip(working, corners, strict=True)
    )
    return (first, second), mutual_best(first, second)


def _fit(
    working: tuple[WorkingCopy, ...],
    corners: tuple[Corners, ...],
    matches: Matches,
    options: RansacOptions,
) -> Fit:
    first, second = np.transpose(matches.indices)
    fit = fit_matches(corners[0].xy[first], corners[1].xy[second], options)
    if fit.matrix is None:
        return fit
    maps = (copy.from_original for copy in working)
    return replace(fit, matrix=ESTIMATORS[fit.model].pull_back(fit.matrix, *maps))
