"""RANSAC and plain correlation, side by side with OpenCV: `python -m benchmarks.matching`."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import facelab
from benchmarks.common import Row, print_table, use_threads, with_cpu_ms
from benchmarks.pairs import (
    PAIRS,
    false_geometries,
    fundamental_error,
    magsac,
    opencv_corners,
    read_grey,
    read_matches,
)
from facelab.arrays import Floats, Image
from facelab.twoview.correlation import cut_patches, mutual_best
from facelab.twoview.match_settings import MatchSettings
from facelab.twoview.pair import Matcher

SEEDS = range(10)
SHUFFLES = 100
_SETS = "adelaide", "kusvod2"


def _peer(first: Image, second: Image) -> Floats | None:
    """OpenCV's Harris and MAGSAC, with mutual 11x11 correlation above 0.8 between them."""
    xy1, xy2 = opencv_corners(first, 2000), opencv_corners(second, 2000)
    matches = mutual_best(cut_patches(first, xy1, 11), cut_patches(second, xy2, 11)).at_least(0.8)
    return magsac(xy1[matches.indices[:, 0]], xy2[matches.indices[:, 1]])


def _ransac_runs(name: str) -> Floats:
    """(runs, 2, 2): for each shuffle of each pair, the errors and times of facelab and MAGSAC."""
    runs = []
    for folder in sorted(PAIRS.glob(f"fundamental/{name}_*")):
        matches, truth = (read_matches(folder / file) for file in ("matches.csv", "truth.csv"))
        for seed in range(SHUFFLES):
            order = np.random.default_rng(seed).permutation(len(matches[0]))
            xy1, xy2 = (xy[order] for xy in matches)
            matrices = facelab.ransac(xy1, xy2).matrix, magsac(xy1, xy2)
            contenders = partial(facelab.ransac, xy1, xy2), partial(magsac, xy1, xy2)
            errors = [fundamental_error(matrix, *truth) for matrix in matrices]
            runs.append([errors, [with_cpu_ms(contender)[1] for contender in contenders]])
    return np.array(runs)


def _ransac_rows() -> Iterator[Row]:
    use_threads(1)
    sets = {name: _ransac_runs(name) for name in _SETS}
    for name, runs in (sets | {"both": np.concatenate(list(sets.values()))}).items():
        for label, (errors, times) in zip(("facelab", "USAC_MAGSAC"), runs.T, strict=True):
            median, failed = f"{np.median(errors):.3f}", f"{np.mean(errors >= 2):.1%}"
            yield name, label, median, failed, f"{times.mean():.2f}"


def _picture_rows() -> Iterator[Row]:
    for name in _SETS:
        ours, theirs = [], []
        for folder in sorted(PAIRS.glob(f"fundamental/{name}_*")):
            pictures = read_grey(folder / "img1.jpg"), read_grey(folder / "img2.jpg")
            truth, matcher = read_matches(folder / "truth.csv"), Matcher(*pictures)
            fits = (matcher.match(MatchSettings(seed=seed)).fit for seed in SEEDS)
            ours.append(np.median([fundamental_error(fit.matrix, *truth) for fit in fits]))
            theirs.append(fundamental_error(_peer(*pictures), *truth))
        yield name, *(f"{np.less(each, 2).sum()} of {len(each)}" for each in (ours, theirs))


def main() -> None:
    header = ["F from given matches", "estimator", "median error, px", "failed", "mean CPU ms"]
    print_table(header, _ransac_rows())
    header = ["F from pictures, by plain correlation", "facelab", "OpenCV's Harris + MAGSAC"]
    print_table(header, _picture_rows())
    print(false_geometries(invariant=False))


if __name__ == "__main__":
    main()
