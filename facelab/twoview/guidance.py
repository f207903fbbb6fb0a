"""Guided matching: once the geometry is known, a point has few possible partners."""

from dataclasses import replace

import numpy as np

from facelab.arrays import Bools, Floats, Ints
from facelab.twoview.correlation import Matches, mutual_best
from facelab.twoview.features import Features
from facelab.twoview.geometry import transfer
from facelab.twoview.ransac import Fit, fit_matches
from facelab.twoview.settings import RansacOptions

_REACH = 2.0  # in thresholds: wider than an inlier's, so that the new matches can move the model
_WEAKEST_INLIERS = 0.1
_LOYAL_SHARE = 0.9


def points_of(matches: Matches, first: Features, second: Features) -> tuple[Floats, Floats]:
    return first.corners.xy[matches.indices[:, 0]], second.corners.xy[matches.indices[:, 1]]


def guide(
    first: Features, second: Features, matches: Matches, fit: Fit, options: RansacOptions
) -> tuple[Matches, Fit]:
    """The matches followed by those that `fit` leads to, and the fit to them all.

    The new matches were chosen for agreeing, so they prove nothing: whether there is a geometry,
    and what is said about it, stays as the first fit had it.
    """
    if fit.matrix is None:
        return matches, fit
    added = _allowed_matches(first, second, matches, fit, _REACH * options.threshold)
    if not len(added):
        return matches, fit
    joined = Matches(
        np.concatenate([matches.indices, added.indices]),
        np.concatenate([matches.scores, added.scores]),
    )
    again = fit_matches(*points_of(joined, first, second), options)
    loyal = again.inliers[: len(matches)].sum() >= _LOYAL_SHARE * fit.inliers.sum()
    if not loyal or again.inliers.sum() < fit.inliers.sum():
        return matches, fit
    return joined, replace(
        fit, matrix=again.matrix, inliers=again.inliers, residuals=again.residuals
    )


def _allowed_matches(
    first: Features, second: Features, matches: Matches, fit: Fit, reach: float
) -> Matches:
    """Mutual best pairs within `reach` of the geometry that correlate as well as inliers do."""
    taken = matches.indices[fit.residuals < reach]
    free1: Ints = np.setdiff1d(np.arange(len(first.corners)), taken[:, 0])
    free2: Ints = np.setdiff1d(np.arange(len(second.corners)), taken[:, 1])
    xy1, xy2 = first.corners.xy[free1], second.corners.xy[free2]
    within = _near_line if fit.model == "fundamental" else _near_point
    matrix = fit.matrix
    assert matrix is not None
    found = mutual_best(
        first.values[free1],
        second.values[free2],
        lambda rows: within(matrix, xy1[rows], xy2, reach),
    ).at_least(max(0, float(np.quantile(matches.scores[fit.inliers], _WEAKEST_INLIERS))))
    indices = np.column_stack([free1[found.indices[:, 0]], free2[found.indices[:, 1]]])
    return Matches(indices, found.scores)


def _near_line(fundamental: Floats, xy1: Floats, xy2: Floats, reach: float) -> Bools:
    """(n1, n2): whether the Sampson distance is under `reach`."""
    lines2, lines1 = xy1 @ fundamental[:, :2].T + fundamental[:, 2], xy2 @ fundamental[:2]
    a, b, c = (lines2 / reach).T[:, :, None].astype(np.float32)
    x, y = xy2.T.astype(np.float32, "C")
    slopes1 = np.square(lines1 + fundamental[2])[:, :2].sum(axis=1, dtype=np.float32)
    slopes2 = np.square(lines2[:, :2]).sum(axis=1, dtype=np.float32, keepdims=True)
    return np.asarray(np.square(a * x + b * y + c) < slopes1 + slopes2)


def _near_point(homography: Floats, xy1: Floats, xy2: Floats, reach: float) -> Bools:
    x, y = transfer(homography, xy1).clip(-1e9, 1e9).T[:, :, None].astype(np.float32)
    x2, y2 = xy2.T.astype(np.float32, "C")
    return np.asarray(np.square(x - x2) + np.square(y - y2) < reach**2)
