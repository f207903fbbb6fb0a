"""False matches added on purpose, to see what they do to least squares and to RANSAC."""

from dataclasses import dataclass, replace

import numpy as np

from facelab.arrays import Bools, Floats
from facelab.twoview.estimators import ESTIMATORS
from facelab.twoview.least_squares import least_squares, residuals_of
from facelab.twoview.pair import Pair
from facelab.twoview.ransac import fit_matches


@dataclass(frozen=True)
class Additions:
    random: int = 0
    placed: tuple[tuple[float, ...], ...] = ()
    """x1, y1, x2, y2 of each, in the original pictures' pixels."""


@dataclass(frozen=True, eq=False)
class Mixture:
    pair: Pair
    xy1: Floats
    """In working pixels."""
    xy2: Floats
    added: Bools

    @staticmethod
    def of(pair: Pair, additions: Additions, inliers_only: bool = False) -> "Mixture":
        """Under one seed, more random matches only add to the same ones."""
        kept = pair.fit.inliers[~pair.guided] if inliers_only else slice(None)
        shares = np.random.default_rng(pair.settings.seed).random((additions.random, 2, 2))
        placed = np.reshape(additions.placed, (-1, 2, 2))
        first, second = (
            np.vstack(
                [
                    found[kept],
                    shares[:, side] * copy.grey.shape[::-1] - 0.5,
                    copy.to_working(placed[:, side]),
                ]
            )
            for side, (found, copy) in enumerate(
                zip(pair.working_matches(), pair.working, strict=True)
            )
        )
        added = np.arange(len(first)) >= len(first) - len(shares) - len(placed)
        return Mixture(pair, first, second, added)

    def original_points(self, side: int) -> Floats:
        return self.pair.working[side].to_original((self.xy1, self.xy2)[side])

    def original_matrix(self, matrix: Floats) -> Floats:
        maps = (copy.from_original for copy in self.pair.working)
        return ESTIMATORS[self.pair.fit.model].pull_back(matrix, *maps)


@dataclass(frozen=True, eq=False)
class Verdict:
    matrix: Floats
    """In the original pictures' pixels."""
    residuals: Floats
    """Of the matches that were not added, in working pixels."""

    @property
    def error(self) -> float:
        return float(np.median(self.residuals))


def contest(mixture: Mixture) -> tuple[Verdict | None, Verdict | None]:
    """What least squares and RANSAC make of the same matches. Neither knows which were added."""
    options = replace(mixture.pair.settings.ransac_options(), ranked=False)
    xy1, xy2, true = mixture.xy1, mixture.xy2, ~mixture.added

    def judged(matrix: Floats | None) -> Verdict | None:
        if matrix is None or not true.any():
            return None
        residuals = residuals_of(matrix, xy1[true], xy2[true], options.model)
        return Verdict(mixture.original_matrix(matrix), residuals)

    plain, robust = least_squares(xy1, xy2, options.model), fit_matches(xy1, xy2, options).matrix
    return judged(plain), judged(robust)


def breakdown(pair: Pair, counts: tuple[int, ...]) -> Floats:
    """(counts, 2): the error of least squares and of RANSAC with so many added; NaN for no fit."""
    mixtures = (Mixture.of(pair, Additions(count), inliers_only=True) for count in counts)
    return np.array([[v.error if v else np.nan for v in contest(each)] for each in mixtures])
