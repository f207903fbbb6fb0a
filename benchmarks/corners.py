"""Harris's speed and repeatability, side by side with its peers: `python -m benchmarks.corners`."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from skimage.feature import corner_harris, corner_peaks

import facelab
from benchmarks.common import Row, best_times, print_table, use_threads
from benchmarks.pairs import PAIRS, first_pictures, opencv_corners, read_grey
from facelab.arrays import Floats, Image
from facelab.corners.changes import rotated
from facelab.corners.points import mapped
from facelab.corners.repeatability import mutual_neighbours
from facelab.threads import thread_count

_ANGLES = [degrees for degrees in range(15, 180, 15) if degrees != 90]


def _ours(grey: Image, count: int) -> Floats:
    return facelab.harris(grey, count).xy


def _scikit_image(grey: Image, count: int) -> Floats:
    peaks = corner_peaks(corner_harris(grey, sigma=2), 3, threshold_rel=1e-6, num_peaks=count)
    return np.asarray(peaks[:, ::-1], np.float64)


def _times() -> Iterator[Row]:
    small = read_grey(PAIRS / "homography/graf/img1.jpg")[80:560, 80:720].copy()
    large = np.tile(read_grey(PAIRS / "fundamental/kusvod2_wall/img1.jpg"), (2, 2))
    for grey, repeats in ((small, 200), (large[:3000, :4000].copy(), 4)):
        for threads in (1, None):
            use_threads(threads)
            contenders = partial(_ours, grey, 500), partial(opencv_corners, grey, 500, quality=0.01)
            ours, theirs = best_times(contenders, repeats)
            size = f"{grey.shape[1]}x{len(grey)}"
            yield size, thread_count(), f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}"


def _repeatability(detect: Callable[[Image, int], Floats]) -> str:
    """The share of 500 whole-pixel corners in the central disc found again after a rotation."""

    def central(grey: Image) -> Floats:
        xy, centre = np.rint(detect(grey, 5000)), (np.array(grey.shape[::-1]) - 1) / 2
        return np.asarray(xy[np.linalg.norm(xy - centre, axis=1) < min(grey.shape) / 2 - 16][:500])

    shares = []
    for grey in map(read_grey, first_pictures()):
        first = central(grey)
        for turned in (rotated(grey, degrees) for degrees in _ANGLES):
            again, _ = mutual_neighbours(
                mapped(turned.homography, first), central(turned.grey), 1.5
            )
            shares.append(again.sum() / 500)
    return f"{np.mean(shares):.3f}"


def main() -> None:
    print_table(("500 points", "threads", "facelab, ms", "OpenCV, ms", "times faster"), _times())
    rows = (
        ("facelab", _repeatability(_ours)),
        ("OpenCV", _repeatability(opencv_corners)),
        ("scikit-image, sigma 2", _repeatability(_scikit_image)),
    )
    print_table(("detector", "repeatability under rotation"), rows)


if __name__ == "__main__":
    main()
