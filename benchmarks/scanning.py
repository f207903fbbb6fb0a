"""Cascades beside OpenCV 4's `detectMultiScale`: `python -m benchmarks.scanning [--all]`.

Both get the same file, picture, arguments and number of threads, and must give the same boxes.
"""

import argparse
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import facelab
from benchmarks.common import DATA, best_times, print_table, use_threads
from facelab.arrays import Image
from facelab.cascade.model import Cascade
from facelab.media.pixels import resize_area, to_grey
from facelab.media.samples import stock_cascades
from facelab.media.video import Video

_ONE_OF_EACH_KIND = ("frontalface_default", "old_stumps_cars", "alt2", "fullbody", "lbp_animeface")
THREADS = 1, os.cpu_count() or 1


def vga_pictures() -> dict[str, Image]:
    """A plain webcam frame, on which OpenCV is at its fastest, and a wall full of detail."""
    frame = next(Video(DATA / "test/clips/webcam-one-face.mkv").frames())
    wall = facelab.load_image(DATA / "pairs/homography/graf/img1.jpg")[80:560, 80:720]
    return {"webcam": to_grey(frame.pixels), "graffiti": to_grey(wall)}


def large_pictures() -> dict[str, Image]:
    wall = to_grey(facelab.load_image(DATA / "pairs/fundamental/kusvod2_wall/img1.jpg"))
    return {
        "1080p": resize_area(wall, 1920, 1080),
        "12 MP": np.tile(wall, (2, 2))[:3000, :4000].copy(),
    }


def _kind(cascade: Cascade) -> str:
    trees = [tree for stage in cascade.stages for tree in stage.trees]
    tilted = any(node.feature.tilted for tree in trees for node in tree)
    haar = "trees" if max(map(len, trees)) > 1 else "stumps"
    return "LBP" if cascade.lbp else "tilted " * tilted + haar


def _cells(path: Path, pictures: dict[str, Image]) -> Iterator[str]:
    ours, theirs = facelab.load_detector(path), cv2.CascadeClassifier(str(path))
    yield from (path.stem.removeprefix("haarcascade_"), _kind(ours.cascade))
    for grey in pictures.values():
        boxes: list[list[list[int]]] = []

        def run(detect: object, grey: Image = grey, boxes: list[list[list[int]]] = boxes) -> None:
            found = ours.detect(grey).boxes if detect is ours else theirs.detectMultiScale(grey)
            boxes.append(sorted(np.reshape(found, (-1, 4)).tolist()))

        ours.detect(grey[:100])
        ratios = []
        for threads in THREADS:
            use_threads(threads)
            repeats = 5 if grey.size < 10**6 else 1
            times = best_times([partial(run, ours), partial(run, theirs)], repeats)
            ratios.append(f"{times[1] / times[0]:.1f}")
        assert all(each == boxes[0] for each in boxes), f"{path.name}: the boxes differ"
        yield " / ".join(ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every file, at 640x480 only")
    every = parser.parse_args().all
    paths = [*stock_cascades(), *sorted((DATA / "cascades").glob("*.xml"))]
    paths = [path for path in paths if every or path.stem.endswith(_ONE_OF_EACH_KIND)]
    pictures = vga_pictures() | ({} if every else large_pictures())
    rows = [list(_cells(path, pictures)) for path in paths]
    if not every:
        print_table(["cascade", "kind", *pictures], rows)
        return
    by_kind: dict[str, list[tuple[float, str]]] = {}
    for name, kind, *cells in rows:
        ratios = " / ".join(cells).split(" / ")
        by_kind.setdefault(kind, []).extend((float(ratio), name) for ratio in ratios)
    print_table(
        ["kind", "files", "highest", "lowest", "on"],
        (
            [kind, len({name for _, name in ratios}), max(ratios)[0], *min(ratios)]
            for kind, ratios in by_kind.items()
        ),
    )


if __name__ == "__main__":
    main()
