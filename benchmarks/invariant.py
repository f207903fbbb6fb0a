"""Invariant matching, side by side with SIFT and MAGSAC: `python -m benchmarks.invariant`."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

import facelab
from benchmarks.common import print_table
from benchmarks.matching import (
    PAIRS,
    Row,
    _magsac,
    _use_threads,
    fundamental_error,
    homography_error,
    read_grey,
    read_matches,
    unrelated_pairs,
)
from facelab.arrays import Floats, Image
from facelab.twoview.match_settings import MatchSettings
from facelab.twoview.pair import Matcher
from facelab.twoview.settings import MODELS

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
    for path in sorted(PAIRS.glob("homography/*/img1.*")):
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
    return _magsac(xy1, xy2, case.model)


def _error_and_time(contender: Callable[[Case], Floats | None], case: Case) -> tuple[float, float]:
    start = time.process_time()
    matrix = contender(case)
    milliseconds = 1000 * (time.process_time() - start)
    return case.error(matrix), milliseconds


def _unrelated_rows() -> Iterator[Row]:
    pairs = unrelated_pairs()
    wrong = dict.fromkeys(MODELS, 0)
    for pictures in pairs:
        matcher = Matcher(*pictures)
        for model in MODELS:
            settings = MatchSettings(model=model, invariant=True)
            wrong[model] += matcher.match(settings).fit.matrix is not None
    return ((model, len(pairs), count) for model, count in wrong.items())


def compare() -> None:
    _use_threads(1)
    every = list(cases())
    for case in every[0], every[-1]:  # loads the kernels of both models
        _ours(case)
    results = np.array([[_error_and_time(each, case) for each in (_ours, _sift)] for case in every])
    errors, times = results.transpose(2, 0, 1)
    print("## Error in px (inf: no geometry) and CPU time, one thread\n")
    print_table(
        ("pair", "facelab", "SIFT + MAGSAC", "facelab, ms", "SIFT + MAGSAC, ms"),
        (
            (case.name, *(f"{e:.2f}" for e in error), *(f"{t:.0f}" for t in spent))
            for case, error, spent in zip(every, errors, times, strict=True)
        ),
    )
    rows = []
    for model, limit in LIMITS:
        chosen = np.array([case.model == model for case in every])
        solved = (f"{count}/{chosen.sum()}" for count in (errors[chosen] < limit).sum(axis=0))
        spent = np.median(times[chosen], axis=0), times[chosen].mean(axis=0)
        ratios = (f"{ours:.0f} : {theirs:.0f}" for ours, theirs in spent)
        rows.append((f"{model} within {limit} px", *solved, *ratios))
    print("\n## Solved\n")
    print_table(("", "facelab", "SIFT + MAGSAC", "median ms", "mean ms"), rows)


def main() -> None:
    compare()
    print("\n## Pictures of different scenes\n")
    print_table(("model", "pairs", "given a geometry"), _unrelated_rows())


if __name__ == "__main__":
    main()
