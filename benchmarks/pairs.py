"""The picture pairs in the data folder, their measures of error, and OpenCV's ways with them."""

from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

import facelab
from benchmarks.common import DATA
from facelab.arrays import Floats, Image
from facelab.media.pixels import to_grey
from facelab.twoview.geometry import transfer
from facelab.twoview.match_settings import MatchSettings
from facelab.twoview.pair import Matcher
from facelab.twoview.settings import MODELS

PAIRS = DATA / "pairs"


def read_grey(path: Path) -> Image:
    return to_grey(facelab.load_image(path))


def read_matches(path: Path) -> tuple[Floats, Floats]:
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return table[:, :2].copy(), table[:, 2:4].copy()


def sampson_distances(matrix: Floats, xy1: Floats, xy2: Floats) -> Floats:
    first, second = (np.column_stack([xy, np.ones(len(xy))]) for xy in (xy1, xy2))
    lines2, lines1 = first @ matrix.T, second @ matrix
    norms = np.linalg.norm(np.hstack([lines1[:, :2], lines2[:, :2]]), axis=1)
    return np.asarray(np.abs((lines2 * second).sum(axis=1)) / norms)


def fundamental_error(matrix: Floats | None, xy1: Floats, xy2: Floats) -> float:
    """The median Sampson distance of the true matches. Under 2 px counts as solved."""
    return np.inf if matrix is None else float(np.median(sampson_distances(matrix, xy1, xy2)))


def homography_error(matrix: Floats | None, truth: Floats, shape: tuple[int, ...]) -> float:
    """The mean error at the first picture's four corners. Under 3 px counts as solved."""
    if matrix is None:
        return np.inf
    outline = [(x, y) for x in (0, shape[1] - 1) for y in (0, shape[0] - 1)]
    return float(
        np.linalg.norm(transfer(matrix, outline) - transfer(truth, outline), axis=1).mean()
    )


def opencv_corners(grey: Image, count: int, quality: float = 1e-6) -> Floats:
    found = cv2.goodFeaturesToTrack(grey, count, quality, 3, useHarrisDetector=True)
    return np.asarray(found, np.float64).reshape(-1, 2)


def magsac(xy1: Floats, xy2: Floats, model: str = "fundamental") -> Floats | None:
    matrix: Floats | None
    if len(xy1) < 8:
        return None
    if model == "fundamental":
        matrix, _ = cv2.findFundamentalMat(xy1, xy2, cv2.USAC_MAGSAC, 1.0, 0.999, 10_000)
    else:
        matrix, _ = cv2.findHomography(xy1, xy2, cv2.USAC_MAGSAC, 3.0, None, 10_000, 0.999)
    return matrix


def first_pictures() -> list[Path]:
    return sorted(PAIRS.glob("homography/*/img1.*"))


def unrelated_pairs() -> list[tuple[Image, Image]]:
    # These share a building, a wall or a book with elderhalla, barrsmith, graf and booksh.
    twins = ("adelaide_elderhallb", "adelaide_library", "kusvod2_graff", "kusvod2_zoom")
    paths = [path for path in sorted(PAIRS.glob("*/*/img1.*")) if path.parent.name not in twins]
    return list(combinations(map(read_grey, paths), 2))


def false_geometries(invariant: bool) -> str:
    """A sentence on how many pairs of different scenes are given an F or an H."""
    pairs, wrong = unrelated_pairs(), 0
    for pictures in pairs:
        matcher = Matcher(*pictures)
        fits = (matcher.match(MatchSettings(model=m, invariant=invariant)).fit for m in MODELS)
        wrong += any(fit.matrix is not None for fit in fits)
    return f"Of {len(pairs)} pairs of different scenes, {wrong} are given a geometry."
