"""Saliency's time, and what gating the scan saves and costs: `python -m benchmarks.saliency`.

The gate is measured on every tenth picture of FDDB. Nothing was tuned on it.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import facelab
from benchmarks.common import DATA, best_times, print_table, use_threads, with_cpu_ms
from facelab.arrays import Bools, Image
from facelab.attention.saliency import saliency_maps
from facelab.cascade.detector import Detector
from facelab.cascade.survey import Survey, survey
from facelab.media.pixels import to_grey
from facelab.media.video import Video
from facelab.streams import finish

_SHARES = 0.1, 0.3, 0.5, 0.7


def _surveyed(detector: Detector, pixels: Image, gate: Bools | None) -> tuple[Survey, float]:
    """With its CPU time in milliseconds."""
    return with_cpu_ms(lambda: finish(survey(detector, to_grey(pixels), detector.defaults, gate)))


def _times(detector: Detector) -> Iterator[tuple[str, str]]:
    frame = next(Video(DATA / "test/clips/webcam-one-face.mkv").frames()).pixels
    jobs: dict[str, Callable[[], object]] = {
        "the maps": partial(saliency_maps, frame),
        "facelab.saliency, at full size": partial(facelab.saliency, frame),
        "the faces detector": partial(detector.detect, frame),
    }
    for name, best in zip(jobs, best_times(list(jobs.values()), 20), strict=True):
        yield name, f"{best:.1f}"


def _gating(detector: Detector) -> Iterator[tuple[str, ...]]:
    paths = sorted((DATA / "test/fddb/images").iterdir())[::10]
    totals, windows, found, plain_time = np.zeros((len(_SHARES), 3)), 0, 0, 0.0
    for pixels in map(facelab.load_image, paths):
        maps = saliency_maps(pixels)
        _surveyed(detector, pixels, maps.gate(1))  # plans this size's pyramid, as a video has
        whole, spent = _surveyed(detector, pixels, None)
        windows, found = windows + whole.window_count, found + len(whole.detections)
        plain_time += spent
        for total, share in zip(totals, _SHARES, strict=True):
            gated, spent = _surveyed(detector, pixels, maps.gate(share))
            cost = gated.gate_cost(whole.detections)
            total[:] += cost.saved * whole.window_count, len(cost.lost), spent
    yield "no gate", "0%", f"0 of {found}", f"{plain_time / len(paths):.1f}"
    for (saved, lost, spent), share in zip(totals, _SHARES, strict=True):
        mean = spent / len(paths)
        yield f"{share:.0%}", f"{saved / windows:.0%}", f"{lost:.0f} of {found}", f"{mean:.1f}"


def main() -> None:
    use_threads(1)
    detector = facelab.load_detector("faces")
    print_table(["640×480, one thread", "ms"], _times(detector))
    header = ["share kept", "windows saved", "detections lost", "ms a scan, without the maps"]
    print_table(header, _gating(detector))


if __name__ == "__main__":
    main()
