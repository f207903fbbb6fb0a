"""A fundamental matrix or a homography from matches, many of which are wrong; or a line."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Bools, Floats
from facelab.twoview.consensus import Candidate, Step, search
from facelab.twoview.estimators import ESTIMATORS, Normalised, TwoViewEstimator
from facelab.twoview.evidence import beats_chance, flaw_in_layout, is_meaningful
from facelab.twoview.line import Line
from facelab.twoview.planes import Plane
from facelab.twoview.points import checked_matches, checked_points
from facelab.twoview.settings import RansacOptions


@dataclass(frozen=True, eq=False)
class Fit:
    model: str
    matrix: Floats | None
    """3x3, with x2ᵀ F x1 = 0 or x2 ~ H x1, or a line's (a, b, c). None if nothing fits."""
    inliers: Bools
    """(n,), all False without a matrix."""
    residuals: Floats
    """(n,) distances in the threshold's unit, all infinite without a matrix."""
    trials: int
    reason: str | None = None
    """Why there is no matrix, in plain words."""
    note: str | None = None
    """For F, in whole sentences: what a dominant plane, a pure rotation or no motion means here."""
    degenerate: bool = False
    """The matches do not determine F: `matrix` is one of many that fit them, as `note` explains."""


def ransac(
    xy1: ArrayLike,
    xy2: ArrayLike | None,
    model: str = "fundamental",
    threshold: float = 1.0,
    seed: int = 0,
    **options: Any,
) -> Fit:
    """Fit a "fundamental" matrix or a "homography" to the (n, 2) x, y matches `xy1` and `xy2`.

    A "line" a x + b y + c = 0 is fitted to `xy1` alone. `threshold` is in pixels. Further keywords
    are the fields of `RansacOptions`.
    """
    return fit_matches(xy1, xy2, RansacOptions(model, threshold, seed, **options))


def fit_matches(xy1: ArrayLike, xy2: ArrayLike | None, options: RansacOptions) -> Fit:
    """Run `ransac_steps` to its end."""
    (fit,) = deque(ransac_steps(xy1, xy2, options), maxlen=1)
    assert isinstance(fit, Fit)
    return fit


def ransac_steps(
    xy1: ArrayLike, xy2: ArrayLike | None, options: RansacOptions
) -> Iterator[Step | Fit]:
    """A `Step` for each batch of trials, and last the `Fit`."""
    if options.model == "line":
        return _line_steps(checked_points("xy1", xy1), options)
    return _two_view_steps(*checked_matches(xy1, xy2), options)


def _line_steps(xy: Floats, options: RansacOptions) -> Iterator[Step | Fit]:
    line = Line(xy, options.threshold)
    if line.count <= line.sample_size:
        yield _refusal(options, line.count, 0, "too few points: at least 3 are needed")
        return
    for step in search(line, options, np.random.default_rng(options.seed)):
        yield step
    if step.best is None:
        yield _refusal(options, line.count, step.trials, "the points repeat")
    elif is_meaningful(step.best.support, line.count, line.sample_size, line.even_chance()):
        yield _success(options, step, step.best)
    else:
        yield _refusal(options, line.count, step.trials, "no more points agree than by chance")


def _two_view_steps(xy1: Floats, xy2: Floats, options: RansacOptions) -> Iterator[Step | Fit]:
    kind, count = ESTIMATORS[options.model], len(xy1)
    if count <= kind.sample_size:
        reason = f"too few matches: at least {kind.sample_size + 1} are needed"
        yield _refusal(options, count, 0, reason)
        return
    estimator = kind(Normalised.of(xy1, xy2), options.threshold)
    rng = np.random.default_rng(options.seed)
    for step in search(estimator, options, rng):
        yield step
    best, plane = step.best, None
    if best is not None:
        if options.model == "fundamental" and (plane := Plane.dominating(estimator, best, rng)):
            best = plane.look_beyond(estimator, best, rng)
        best = estimator.polish(best)
    if objection := _objection(estimator, best):
        yield _refusal(options, count, step.trials, objection)
        return
    assert best is not None
    note, degenerate = plane.explain(estimator, best) if plane else (None, False)
    yield replace(_success(options, step, best), note=note, degenerate=degenerate)


def _success(options: RansacOptions, last: Step, best: Candidate) -> Fit:
    residuals = options.threshold * np.sqrt(np.fmin(best.squares, np.inf), dtype=np.float64)
    matrix = last.estimator.matrix(best.model)
    return Fit(options.model, matrix, best.inliers, residuals, last.trials)


def _refusal(options: RansacOptions, count: int, trials: int, reason: str) -> Fit:
    return Fit(options.model, None, np.zeros(count, bool), np.full(count, np.inf), trials, reason)


def _objection(estimator: TwoViewEstimator, best: Candidate | None) -> str | None:
    """Why `best` is not to be believed, or None if it is."""
    matches, size = estimator.matches, estimator.sample_size
    if best and beats_chance(estimator, best):
        return flaw_in_layout(matches.among(best.inliers).points, estimator.reach, size)
    return (
        flaw_in_layout(matches.points, estimator.reach, size)
        or "no more matches agree than would by chance"
    )
