"""Harris's speed and repeatability, side by side with its peers: `python -m benchmarks.corners`."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from skimage.feature import corner_harris, corner_peaks

import facelab
from benchmarks.common import DATA, best_times, print_table
from facelab.arrays import Floats, Image
from facelab.corners.changes import rotated
from facelab.corners.points import mapped
from facelab.corners.repeatability import mutual_neighbours
from facelab.media.pixels import to_grey
from facelab.threads import thread_count

PAIRS = DATA / "pairs"
_ANGLES = [degrees for degrees in range(15, 180, 15) if degrees != 90]


def _read_grey(path: Path) -> Image:
    return to_grey(facelab.load_image(path))


def _ours(grey: Image, count: int = 500) -> Floats:
    return facelab.harris(grey, count).xy


def _opencv(grey: Image, count: int = 500, quality: float = 1e-6) -> Floats:
    found = cv2.goodFeaturesToTrack(grey, count, quality, 3, useHarrisDetector=True)
    return np.asarray(found, np.float64).reshape(-1, 2)


def _scikit_image(grey: Image, count: int) -> Floats:
    peaks = corner_peaks(corner_harris(grey, sigma=2), 3, threshold_rel=1e-6, num_peaks=count)
    return np.asarray(peaks[:, ::-1], np.float64)


def _times() -> Iterator[Sequence[object]]:
    small = _read_grey(PAIRS / "homography/graf/img1.jpg")[80:560, 80:720].copy()
    large = np.tile(_read_grey(PAIRS / "fundamental/kusvod2_wall/img1.jpg"), (2, 2))
    for grey, repeats in ((small, 200), (large[:3000, :4000].copy(), 4)):
        for threads in (1, None):
            facelab.set_threads(threads)
            cv2.setNumThreads(thread_count())
            contenders = partial(_ours, grey), partial(_opencv, grey, quality=0.01)
            ours, theirs = best_times(contenders, repeats)
            size = f"{grey.shape[1]}x{len(grey)}"
            yield size, thread_count(), f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}"


def _repeatability(detect: Callable[[Image, int], Floats]) -> str:
    """The share of 500 whole-pixel corners in the central disc found again after a rotation."""

    def central(grey: Image) -> Floats:
        xy, centre = np.rint(detect(grey, 5000)), (np.array(grey.shape[::-1]) - 1) / 2
        return np.asarray(xy[np.linalg.norm(xy - centre, axis=1) < min(grey.shape) / 2 - 16][:500])

    shares = []
    for grey in map(_read_grey, sorted(PAIRS.glob("homography/*/img1.*"))):
        first = central(grey)
        for turned in (rotated(grey, degrees) for degrees in _ANGLES):
            again, _ = mutual_neighbours(
                mapped(turned.homography, first), central(turned.grey), 1.5
            )
            shares.append(again.sum() / 500)
    return f"{np.mean(shares):.3f}"


def main() -> None:
    print("## Time for 500 Harris points\n")
    print_table(("picture", "threads", "facelab, ms", "OpenCV, ms", "ratio"), _times())
    print("\n## Repeatability under rotation\n")
    detectors = {"facelab": _ours, "OpenCV": _opencv, "scikit-image, sigma 2": _scikit_image}
    rows = ((name, _repeatability(detect)) for name, detect in detectors.items())
    print_table(("detector", "repeatability"), rows)


if __name__ == "__main__":
    main()
