"""What to do when one homography explains most of F's inliers (Chum, Werner and Matas, 2005).

A whole family of F fits a plane, so a wrong member can gather enough support to end the search.
"""

import math
from dataclasses import dataclass

import numpy as np

from facelab.arrays import Floats
from facelab.twoview.consensus import Candidate, cheapest, search
from facelab.twoview.estimators import Homography, Parallax, TwoViewEstimator
from facelab.twoview.evidence import beats_chance
from facelab.twoview.settings import RansacOptions

_TOLERANCE = 2.5  # in thresholds, at least
_NOISE_TOLERANCE = 4.5  # in standard deviations, of which a transfer error has √2 along each axis
_FEW = 45  # so many matches can understate their noise by half, as F fits some of it
_DOMINANT_SHARE = 0.6
_WORTH_TELLING = 0.8
_LEAST_OFF_PLANE = 5  # repeated structure lets a few false matches slip the same way
# How far off the plane, in tolerances, and how near the epipolar line, in thresholds. The second
# look suits precise matches with little parallax, and the third a few far from a noisy plane.
_LOOKS = (1, 1), (0.4, 0.4), (3, 1)
_FOCAL_LENGTHS = np.geomspace(2, 30, 32)  # normalised: the matches span about 4
_PLANE_SEARCH = RansacOptions(max_trials=48)
_EPIPOLE_SEARCH = RansacOptions(max_trials=200)


@dataclass(frozen=True, eq=False)
class Plane:
    estimator: Homography
    """Bound to all the matches."""
    found: Candidate

    @staticmethod
    def dominating(
        estimator: TwoViewEstimator, best: Candidate, rng: np.random.Generator
    ) -> "Plane | None":
        """The plane that holds most inliers of the F `best`, if there is one."""
        if best.support <= estimator.sample_size:
            return None
        matches = estimator.matches
        tolerance = estimator.threshold * max(_TOLERANCE, _NOISE_TOLERANCE * _noise(best))
        plane = _best_of(Homography(matches.among(best.inliers), tolerance), _PLANE_SEARCH, rng)
        if plane is None or plane.support < _DOMINANT_SHARE * best.support:
            return None
        everywhere = Homography(matches, tolerance)
        return Plane(everywhere, everywhere.judge(plane.model))

    def look_beyond(
        self, estimator: TwoViewEstimator, best: Candidate, rng: np.random.Generator
    ) -> Candidate:
        """The better of `best` and the F whose epipole the matches off the plane agree on."""
        parallax = self._parallax(estimator)
        rival = _best_of(parallax, _EPIPOLE_SEARCH, rng) if parallax else None
        if rival is None:
            return best
        return cheapest(best, estimator.judge(estimator.refine(rival.model)))

    def explain(self, estimator: TwoViewEstimator, best: Candidate) -> tuple[str | None, bool]:
        """A note for the user, and whether the F `best` is only one of many that fit."""
        on_plane = int(np.count_nonzero(best.inliers & self.found.inliers))
        if on_plane < _WORTH_TELLING * best.support:
            return None, False
        share = f"{on_plane} of the {best.support} inliers"
        rest = best.support - on_plane
        if rest >= _LEAST_OFF_PLANE and self._shows_parallax(estimator, best):
            return f"One plane holds {share}. F was recovered from the {rest} off it.", False
        return (
            f"{self._cause()}: one homography explains {share}, and the rest could be chance."
            " F is not determined, and this is one of many that fit. Use a homography."
        ), True

    def _shows_parallax(self, estimator: TwoViewEstimator, best: Candidate) -> bool:
        """Whether more matches off the plane agree with the F `best` than would by chance."""
        looks = (self._parallax(estimator, *look) for look in _LOOKS)
        return any(each and beats_chance(each, each.judge(best.model)) for each in looks)

    def _parallax(
        self, estimator: TwoViewEstimator, distance: float = 1, tightness: float = 1
    ) -> Parallax | None:
        """The matches more than `distance` tolerances off the plane, if there are enough."""
        off_plane = estimator.matches.among(self.found.squares > distance**2)
        if off_plane.points.shape[1] <= Parallax.sample_size:
            return None
        return Parallax(off_plane, tightness * estimator.threshold, self.found.model)

    def _cause(self) -> str:
        matches = self.estimator.matches
        still = matches.from_pixels2 @ np.linalg.inv(matches.from_pixels1)
        if self.estimator.judge(still.ravel()).support >= 0.95 * self.found.support:
            return "The camera has not moved"
        if _is_like_a_rotation(np.linalg.solve(still, self.found.model.reshape(3, 3))):
            return "The camera seems only to have turned (a pure rotation), or the scene is flat"
        return "The matches lie on one plane, or the camera has only turned and zoomed"


def _noise(best: Candidate) -> float:
    """The matches' standard deviation in thresholds, from the residuals of the F `best`.

    It looks past the threshold, or noise as large as that would pass for parallax. It is an upper
    bound, the more cautious the fewer the matches.
    """
    ordered, deviation = np.sort(best.squares), 1.0
    for _ in range(3):
        count = int(ordered.searchsorted(9 * max(1.0, deviation) ** 2))
        deviation = 1.4826 * math.sqrt(ordered[count // 2])
    return deviation * (1 + _FEW / count)


def _is_like_a_rotation(homography: Floats) -> bool:
    """Whether H is nearly K R K⁻¹, for some focal length and a principal point amid the matches."""
    diagonals = np.column_stack([_FOCAL_LENGTHS, _FOCAL_LENGTHS, np.ones(len(_FOCAL_LENGTHS))])
    rotations = homography * diagonals[:, None, :] / diagonals[:, :, None]
    stretches = np.linalg.svd(rotations, compute_uv=False)
    return bool((stretches[:, 0] < 1.03 * stretches[:, 2]).any())


def _best_of(
    estimator: TwoViewEstimator, options: RansacOptions, rng: np.random.Generator
) -> Candidate | None:
    *_, last = search(estimator, options, rng)
    return last.best
