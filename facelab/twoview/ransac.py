"""A fundamental matrix or a homography from matches, many of which are wrong."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Bools, Floats
from facelab.errors import InputError
from facelab.twoview.consensus import Candidate, Step, cheapest, search
from facelab.twoview.estimators import (
    ESTIMATORS,
    Homography,
    Normalised,
    Parallax,
    TwoViewEstimator,
)
from facelab.twoview.evidence import beats_chance, flaw_in_layout
from facelab.twoview.settings import RansacOptions

_PLANE_TOLERANCE = 2.5  # in thresholds
_DOMINANT_SHARE = 0.6


@dataclass(frozen=True, eq=False)
class Fit:
    model: str
    matrix: Floats | None
    """3x3, with x2ᵀ F x1 = 0 or x2 ~ H x1. None if nothing fits."""
    inliers: Bools
    """(n,), all False without a matrix."""
    residuals: Floats
    """(n,) distances in the threshold's unit, all infinite without a matrix."""
    trials: int
    reason: str | None = None
    """Why there is no matrix, in plain words."""


def ransac(
    xy1: ArrayLike,
    xy2: ArrayLike,
    model: str = "fundamental",
    threshold: float = 1.0,
    seed: int = 0,
    **options: Any,
) -> Fit:
    """Fit a "fundamental" matrix or a "homography" to the (n, 2) x, y matches `xy1` and `xy2`.

    `threshold` is in pixels. Further keywords are the fields of `RansacOptions`.
    """
    return fit_matches(xy1, xy2, RansacOptions(model, threshold, seed, **options))


def fit_matches(xy1: ArrayLike, xy2: ArrayLike, options: RansacOptions) -> Fit:
    """Run `ransac_steps` to its end."""
    (fit,) = deque(ransac_steps(xy1, xy2, options), maxlen=1)
    assert isinstance(fit, Fit)
    return fit


def ransac_steps(xy1: ArrayLike, xy2: ArrayLike, options: RansacOptions) -> Iterator[Step | Fit]:
    """A `Step` for each batch of trials, and last the `Fit`."""
    first, second = _checked("xy1", xy1), _checked("xy2", xy2)
    count = len(first)
    if count != len(second):
        raise InputError(f"xy1 has {count} points but xy2 has {len(second)}")

    def refusal(reason: str, trials: int = 0) -> Fit:
        return Fit(
            options.model, None, np.zeros(count, bool), np.full(count, np.inf), trials, reason
        )

    kind = ESTIMATORS[options.model]
    if count <= kind.sample_size:
        yield refusal(f"too few matches: at least {kind.sample_size + 1} are needed")
        return
    estimator = kind(Normalised.of(first, second), options.threshold)
    rng = np.random.default_rng(options.seed)
    for step in search(estimator, options, rng):
        yield step
    best = step.best
    if best is not None:
        if options.model == "fundamental":
            best = _look_beyond_plane(estimator, best, options, rng)
        best = Candidate.of(estimator, estimator.polish(best.model))
    if reason := _objection(estimator, best, rng):
        yield refusal(reason, step.trials)
        return
    assert best is not None
    residuals = options.threshold * np.sqrt(np.fmin(best.squares, np.inf), dtype=np.float64)
    yield Fit(options.model, estimator.matrix(best.model), best.inliers, residuals, step.trials)


def _checked(name: str, xy: ArrayLike) -> Floats:
    try:
        points = np.asarray(xy, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of numbers, of shape (n, 2)") from None
    if points.shape == (0,):
        return points.reshape(0, 2)
    if points.ndim != 2 or points.shape[1] != 2:
        raise InputError(f"{name} must have shape (n, 2), not {points.shape}")
    if not (np.abs(points) < 1e12).all():
        raise InputError(f"{name} holds a coordinate that is NaN, infinite or beyond any picture")
    return points


def _look_beyond_plane(
    estimator: TwoViewEstimator, best: Candidate, options: RansacOptions, rng: np.random.Generator
) -> Candidate:
    """If one plane holds most inliers, seek the epipole among the matches off it.

    A whole family of F fits a plane, so a wrong member can gather enough support to end the search.
    """
    matches, tolerance = estimator.matches, _PLANE_TOLERANCE * options.threshold
    supporters = Homography(matches.among(best.inliers), tolerance)
    if supporters.count <= estimator.sample_size:
        return best
    plane = _best_of(supporters, 50, rng)
    if plane is None or np.count_nonzero(plane.inliers) < _DOMINANT_SHARE * supporters.count:
        return best
    off_plane = matches.among(~Candidate.of(Homography(matches, tolerance), plane.model).inliers)
    if off_plane.points.shape[1] <= Parallax.sample_size:
        return best
    rival = _best_of(Parallax(off_plane, options.threshold, plane.model), 200, rng)
    if rival is None:
        return best
    return cheapest(best, Candidate.of(estimator, estimator.refine(rival.model)))


def _best_of(
    estimator: TwoViewEstimator, trials: int, rng: np.random.Generator
) -> Candidate | None:
    *_, last = search(estimator, RansacOptions(max_trials=trials), rng)
    return last.best


def _objection(
    estimator: TwoViewEstimator, best: Candidate | None, rng: np.random.Generator
) -> str | None:
    """Why `best` is not to be believed, or None if it is."""
    points, size = estimator.matches.points, estimator.sample_size
    if best and np.count_nonzero(best.inliers) > size and beats_chance(estimator, best, rng):
        return flaw_in_layout(points[:, best.inliers], estimator.reach, size)
    return (
        flaw_in_layout(points, estimator.reach, size)
        or "no more matches agree than would by chance"
    )
