"""RANSAC and plain correlation, side by side with OpenCV: `python -m benchmarks.matching`."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

import facelab
from benchmarks.common import DATA, best_times, print_table
from facelab.arrays import Floats, Image
from facelab.media.pixels import to_grey
from facelab.threads import thread_count
from facelab.twoview.correlation import cut_patches, mutual_best
from facelab.twoview.geometry import transfer
from facelab.twoview.match_settings import MatchSettings
from facelab.twoview.pair import Matcher
from facelab.twoview.settings import MODELS

PAIRS = DATA / "pairs"
SEEDS = range(10)
SHUFFLES = 100
Row = Sequence[object]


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


def _use_threads(count: int | None) -> None:
    facelab.set_threads(count)
    cv2.setNumThreads(thread_count())


def _opencv_corners(grey: Image, count: int) -> Floats:
    found = cv2.goodFeaturesToTrack(grey, count, 1e-6, 3, useHarrisDetector=True)
    return np.asarray(found, np.float64).reshape(-1, 2)


def _magsac(xy1: Floats, xy2: Floats, model: str = "fundamental") -> Floats | None:
    matrix: Floats | None
    if len(xy1) < 8:
        return None
    if model == "fundamental":
        matrix, _ = cv2.findFundamentalMat(xy1, xy2, cv2.USAC_MAGSAC, 1.0, 0.999, 10_000)
    else:
        matrix, _ = cv2.findHomography(xy1, xy2, cv2.USAC_MAGSAC, 3.0, None, 10_000, 0.999)
    return matrix


def _peer(first: Image, second: Image, model: str, count: int) -> Floats | None:
    """OpenCV's Harris and MAGSAC, with mutual 11x11 correlation above 0.8 between them."""
    xy1, xy2 = _opencv_corners(first, count), _opencv_corners(second, count)
    matches = mutual_best(cut_patches(first, xy1, 11), cut_patches(second, xy2, 11)).at_least(0.8)
    return _magsac(xy1[matches.indices[:, 0]], xy2[matches.indices[:, 1]], model)


def _first_pictures() -> list[Path]:
    return sorted(PAIRS.glob("homography/*/img1.*"))


def _ransac_runs(name: str) -> Floats:
    """(runs, 2, 2): for each shuffle of each pair, the errors and times of facelab and MAGSAC."""
    runs = []
    for folder in sorted(PAIRS.glob(f"fundamental/{name}_*")):
        matches, truth = (read_matches(folder / file) for file in ("matches.csv", "truth.csv"))
        for seed in range(SHUFFLES):
            order = np.random.default_rng(seed).permutation(len(matches[0]))
            xy1, xy2 = (xy[order] for xy in matches)
            matrices = facelab.ransac(xy1, xy2).matrix, _magsac(xy1, xy2)
            contenders = partial(facelab.ransac, xy1, xy2), partial(_magsac, xy1, xy2)
            errors = [fundamental_error(matrix, *truth) for matrix in matrices]
            runs.append([errors, [_cpu_ms(contender) for contender in contenders]])
    return np.array(runs)


def _cpu_ms(contender: Callable[[], object]) -> float:
    start = time.process_time()
    contender()
    return 1000 * (time.process_time() - start)


def _ransac_rows() -> Iterator[Row]:
    _use_threads(1)
    sets = {name: _ransac_runs(name) for name in ("adelaide", "kusvod2")}
    for name, runs in (sets | {"both": np.concatenate(list(sets.values()))}).items():
        for label, (errors, times) in zip(("facelab", "USAC_MAGSAC"), runs.T, strict=True):
            median, failed = f"{np.median(errors):.3f}", f"{np.mean(errors >= 2):.1%}"
            yield name, label, median, failed, f"{times.mean():.2f}"


def _fundamental_rows() -> Iterator[Row]:
    for folder in sorted(PAIRS.glob("fundamental/*")):
        pictures = read_grey(folder / "img1.jpg"), read_grey(folder / "img2.jpg")
        truth = read_matches(folder / "truth.csv")
        errors = []
        for order in (1, -1):
            matcher = Matcher(*pictures[::order])
            fits = (matcher.match(MatchSettings(seed=seed)).fit for seed in SEEDS)
            errors += [fundamental_error(fit.matrix, *truth[::order]) for fit in fits]
        peers = (_peer(*pictures, "fundamental", count) for count in (500, 2000))
        figures = np.median(errors), max(errors), *(fundamental_error(f, *truth) for f in peers)
        (milliseconds,) = best_times([partial(facelab.match_images, *pictures)], 3)
        yield folder.name, *(f"{figure:.2f}" for figure in figures), f"{milliseconds:.0f}"


def _homography_rows() -> Iterator[Row]:
    table = []
    for path in _first_pictures():
        first = read_grey(path)
        for index in range(2, 7):
            second = read_grey(path.with_stem(f"img{index}"))
            truth = np.loadtxt(path.with_name(f"H1to{index}.txt"))
            matrices = [facelab.match_images(first, second, "homography").fit.matrix]
            matrices += (_peer(first, second, "homography", count) for count in (500, 2000))
            table.append([homography_error(matrix, truth, first.shape) for matrix in matrices])
        cells = (", ".join(f"{error:.2f}" for error in each) for each in np.transpose(table[-5:]))
        yield path.parent.name, *cells
    for limit in (3, 10):
        yield f"within {limit} px", *(np.array(table) < limit).sum(axis=0)


def unrelated_pairs() -> list[tuple[Image, Image]]:
    # These share a building, a wall or a book with elderhalla, barrsmith, graf and booksh.
    twins = ("adelaide_elderhallb", "adelaide_library", "kusvod2_graff", "kusvod2_zoom")
    paths = [path for path in sorted(PAIRS.glob("*/*/img1.*")) if path.parent.name not in twins]
    return list(combinations(map(read_grey, paths), 2))


def _unrelated_rows() -> Iterator[Row]:
    matchers = [Matcher(*pictures) for pictures in unrelated_pairs()]
    wrong = dict.fromkeys(MODELS, 0)
    total = len(matchers)
    while matchers:
        matcher = matchers.pop()
        for model in MODELS:
            wrong[model] += matcher.match(MatchSettings(model=model)).fit.matrix is not None
    return ((model, total, count) for model, count in wrong.items())


def main() -> None:
    peers = "OpenCV, 500 points", "OpenCV, 2000 points"
    print("## F from given matches, one thread\n")
    print_table(("set", "estimator", "median error, px", "failed", "mean CPU ms"), _ransac_rows())
    print("\n## F from pictures: error in px over 10 seeds and both orders (inf: no geometry)\n")
    print_table(("pair", "median", "worst", *peers, "ms, one thread"), _fundamental_rows())
    print("\n## H from pictures: error in px\n")
    print_table(("sequence", "facelab", *peers), _homography_rows())
    print("\n## Pictures of different scenes\n")
    print_table(("model", "pairs", "given a geometry"), _unrelated_rows())


if __name__ == "__main__":
    main()
