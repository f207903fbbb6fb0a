"""One go at matching two working copies, which remembers its steps for the next settings."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeAlias, TypeVar

import numpy as np

from facelab.corners.harris import Corners
from facelab.corners.harris_laplace import ScaledCorners
from facelab.corners.scale_space import ScaleSpace
from facelab.twoview.correlation import Matches, mutual_best
from facelab.twoview.features import (
    Features,
    normalised_features,
    plain_corners,
    plain_features,
    scaled_corners,
)
from facelab.twoview.guidance import points_of
from facelab.twoview.match_settings import MatchSettings
from facelab.twoview.neighbours import agreeing_neighbours, one_for_each_place
from facelab.twoview.ransac import Fit, fit_matches
from facelab.twoview.settings import RansacOptions
from facelab.twoview.working import WorkingCopy

Result = TypeVar("Result")
Found = TypeVar("Found")
Copies: TypeAlias = tuple[WorkingCopy, WorkingCopy]
BothFeatures: TypeAlias = tuple[Features, Features]
Scaled: TypeAlias = tuple[ScaleSpace, ScaledCorners]

_MOST_POINTS = 10_000
_MOST_DOUBT = 0.85
_LEAST_CONFIRMED = 6


class Remembered(Generic[Result]):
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


@dataclass(frozen=True, eq=False)
class Outcome:
    """In working pixels."""

    working: Copies
    features: BothFeatures
    matches: Matches
    fit: Fit
    seconds: dict[str, float]

    @property
    def support(self) -> int:
        return int(self.fit.inliers.sum())


class Attempt(ABC, Generic[Found]):
    """The steps from corners to the fit. Results compare by identity, so changes cascade."""

    def __init__(self) -> None:
        self._corners = Remembered(self._detect)
        self._mutual = Remembered(self._correlate)
        self._selected = Remembered(Matches.at_least)
        self._fitted = Remembered(self._fit)

    def match(self, working: Copies, settings: MatchSettings) -> Outcome:
        corners = self._corners(working, settings.max_points, settings.harris_scale)
        features, mutual = self._mutual(working, corners, settings.patch_size)
        matches = self._selected(mutual, settings.min_correlation)
        fit = self._fitted(features, matches, settings.ransac_options())
        seconds = {
            "corners": self._corners.seconds,
            "matches": self._mutual.seconds,
            "ransac": self._fitted.seconds,
        }
        return Outcome(working, features, matches, fit, seconds)

    @abstractmethod
    def _detect(self, working: Copies, count: int, scale: float) -> tuple[Found, ...]: ...

    @abstractmethod
    def _correlate(
        self, working: Copies, found: tuple[Found, ...], size: int
    ) -> tuple[BothFeatures, Matches]: ...

    def _fit(self, features: BothFeatures, matches: Matches, options: RansacOptions) -> Fit:
        return fit_matches(*points_of(matches, *features), options)


class PlainAttempt(Attempt[Corners]):
    """Upright patches of one size."""

    def _detect(self, working: Copies, count: int, scale: float) -> tuple[Corners, ...]:
        return tuple(plain_corners(copy.grey, count, scale) for copy in working)

    def _correlate(
        self, working: Copies, found: tuple[Corners, ...], size: int
    ) -> tuple[BothFeatures, Matches]:
        first, second = (plain_features(working[i].grey, found[i], size) for i in (0, 1))
        return (first, second), mutual_best(first.values, second.values)


class InvariantAttempt(Attempt[Scaled]):
    """Normalised patches round `multiple` times the points that the settings ask for."""

    def __init__(self, multiple: int, *, selective: bool = False, slanted: bool = False) -> None:
        super().__init__()
        self._multiple, self._selective, self._slanted = multiple, selective, slanted

    def _detect(self, working: Copies, count: int, scale: float) -> tuple[Scaled, ...]:
        count = min(self._multiple * count, max(count, _MOST_POINTS))
        spaces = (ScaleSpace(copy.grey) for copy in working)
        return tuple((each, scaled_corners(each, count, scale, self._selective)) for each in spaces)

    def _correlate(
        self, working: Copies, found: tuple[Scaled, ...], size: int
    ) -> tuple[BothFeatures, Matches]:
        first, second = (
            normalised_features(space, corners, size, self._slanted) for space, corners in found
        )
        matches = mutual_best(first.values, second.values, most_doubt=_MOST_DOUBT)
        matches = one_for_each_place(matches, first, second)
        # RANSAC draws early matches more often. Dropping the lonely ones would bias its evidence.
        confirmations = np.minimum(agreeing_neighbours(matches, first, second), 3)
        return (first, second), matches.take(np.argsort(-confirmations, kind="stable"))

    def _fit(self, features: BothFeatures, matches: Matches, options: RansacOptions) -> Fit:
        fit = super()._fit(features, matches, options)
        confirmed = np.count_nonzero(agreeing_neighbours(matches.take(fit.inliers), *features))
        if fit.matrix is None or confirmed >= _LEAST_CONFIRMED:
            return fit
        reason = "the matches that agree disagree with their neighbours on turn and zoom"
        nowhere = np.full(len(matches), np.inf)
        return Fit(fit.model, None, np.zeros(len(matches), bool), nowhere, fit.trials, reason)
