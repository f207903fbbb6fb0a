"""Invariant matching, side by side with SIFT and MAGSAC: `python -m benchmarks.invariant`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

import facelab
from benchmarks.common import print_table, use_threads, with_cpu_ms
from benchmarks.pairs import (
    PAIRS,
    false_geometries,
    first_pictures,
    fundamental_error,
    homography_error,
    magsac,
    read_grey,
    read_matches,
)
from facelab.arrays import Floats, Image

LIMITS = (("fundamental", 2), ("homography", 3), ("homography", 10))


@dataclass(frozen=True)
class Case:
    name: str
    model: str
    pictures: tuple[Image, Image]
    error: Callable[[Floats | None], float]


def cases() -> Iterator[Case]:
    for folder in sorted(PAIRS.glob("fundamental/*")):
        xy1, xy2 = read_matches(folder / "truth.csv")
        pictures = read_grey(folder / "img1.jpg"), read_grey(folder / "img2.jpg")
        yield Case(
            folder.name, "fundamental", pictures, partial(fundamental_error, xy1=xy1, xy2=xy2)
        )
    for path in first_pictures():
        first = read_grey(path)
        for index in range(2, 7):
            truth = np.loadtxt(path.with_name(f"H1to{index}.txt"))
            error = partial(homography_error, truth=truth, shape=first.shape)
            second = read_grey(path.with_stem(f"img{index}"))
            yield Case(f"{path.parent.name} 1-{index}", "homography", (first, second), error)


def _ours(case: Case) -> Floats | None:
    return facelab.match_images(*case.pictures, case.model, invariant=True).fit.matrix


def _sift(case: Case) -> Floats | None:
    """4,000 points, and Lowe's ratio test at 0.8."""
    sift = cv2.SIFT.create(4000, enable_precise_upscale=True)
    (points1, vectors1), (points2, vectors2) = (
        sift.detectAndCompute(picture, None) for picture in case.pictures
    )
    nearest = cv2.BFMatcher().knnMatch(vectors1, vectors2, k=2)
    kept = [best for best, second in nearest if best.distance < 0.8 * second.distance]
    xy1 = np.array([points1[match.queryIdx].pt for match in kept])
    xy2 = np.array([points2[match.trainIdx].pt for match in kept])
    return magsac(xy1, xy2, case.model)


def _error_and_time(contender: Callable[[Case], Floats | None], case: Case) -> tuple[float, float]:
    matrix, milliseconds = with_cpu_ms(partial(contender, case))
    return case.error(matrix), milliseconds


def main() -> None:
    use_threads(1)
    every = list(cases())
    for case in every[0], every[-1]:  # loads the kernels of both models
        _ours(case)
    results = np.array([[_error_and_time(each, case) for each in (_ours, _sift)] for case in every])
    errors, times = results.transpose(2, 0, 1)
    rows = []
    for model, limit in LIMITS:
        chosen = np.array([case.model == model for case in every])
        solved = (f"{count} of {chosen.sum()}" for count in (errors[chosen] < limit).sum(axis=0))
        spent = np.median(times[chosen], axis=0), times[chosen].mean(axis=0)
        ratios = (f"{ours:.0f} against {theirs:.0f}" for ours, theirs in spent)
        rows.append((f"{model} within {limit} px", *solved, *ratios))
    print_table(("solved", "facelab", "SIFT + MAGSAC", "median CPU ms", "mean CPU ms"), rows)
    use_threads(None)
    print(false_geometries(invariant=True))


if __name__ == "__main__":
    main()
