"""Every feature at a usual size and at ten times that: `python -m benchmarks.scaling`."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import make_hastie_10_2

import facelab
from benchmarks.common import DATA, best_times, print_table
from benchmarks.inputs import MEGAPIXELS, PICTURES, labelled_folder, photographs
from facelab.media.samples import PORTRAIT, STEREO_PAIR, stock_cascades

Job = tuple[str, str, Callable[[], object]]  # what, on how much, and the work


def _command(*words: object) -> Callable[[], object]:
    program = [sys.executable, "-m", "facelab", *map(str, words)]
    return partial(subprocess.run, program, check=True, capture_output=True)


def _picture_jobs(paths: list[Path], size: str) -> Iterator[Job]:
    first, second = map(facelab.load_image, paths)
    yield "`load_image`", size, partial(facelab.load_image, paths[0])
    yield "`harris`", size, partial(facelab.harris, first)
    yield "`saliency`", size, partial(facelab.saliency, first)
    yield "`match_images`", size, partial(facelab.match_images, first, second)
    invariant = partial(facelab.match_images, first, second, invariant=True)
    yield "`match_images`, invariant", size, invariant
    alt2 = next(path for path in stock_cascades() if path.stem.endswith("alt2"))
    for model in ("frontal", "faces", alt2):
        name = Path(model).stem.removeprefix("haarcascade_")
        yield f"`detect` with `{name}`", size, partial(facelab.load_detector(model).detect, first)
    yield "`facelab detect`", size, _command("detect", paths[0])
    yield "`facelab match --invariant`", size, _command("match", *paths, "--invariant")


def _array_jobs(times: int) -> Iterator[Job]:
    rng = np.random.default_rng(0)
    left, right = map(facelab.load_image, STEREO_PAIR)
    pair = facelab.match_images(left, right)
    picks = rng.integers(len(pair.xy1), size=500 * times)
    xy1, xy2 = (rng.normal(xy[picks], 0.2) for xy in (pair.xy1, pair.xy2))
    xy2[::2] = rng.permutation(xy2[::2])
    yield "`ransac`, half wrong", f"{len(xy1):,} matches", partial(facelab.ransac, xy1, xy2)
    table, labels = make_hastie_10_2(10_000 * times, random_state=0)
    yield "`adaboost`", f"{len(table):,} rows", lambda: list(facelab.adaboost(table, labels))
    portrait, boxes = facelab.load_image(PORTRAIT), np.tile([175, 70, 100, 100], (10 * times, 1))
    faces, smile = f"{len(boxes)} faces", facelab.load_attribute("smile")
    yield "`locate_features`", faces, partial(facelab.locate_features, portrait, boxes)
    yield "an attribute's `score`", faces, partial(smile.score, portrait, boxes)


def _jobs(work: Path, times: int) -> Iterator[Job]:
    yield from _picture_jobs(photographs(work, times * MEGAPIXELS), f"{times * MEGAPIXELS:g} MP")
    yield from _array_jobs(times)
    count = times * PICTURES
    folder, size = labelled_folder(work / "labelled", count), f"{count:,} pictures"
    yield "`facelab detect`, a folder", size, _command("detect", folder)
    yield "`facelab evaluate`", size, _command("evaluate", folder)
    yield "`facelab export`", size, _command("export", folder, work / "faces.vec")
    clips = [DATA / "test/clips/webcam-one-face.mkv"] * times
    for number, clip in enumerate(clips):
        (work / f"{number}.mkv").write_bytes(clip.read_bytes())
    videos = _command("detect", *work.glob("*.mkv"))
    yield "`facelab detect`, video", f"{times} × 640x480 clip", videos


def _measure(times: int) -> list[tuple[str, str, float]]:
    with tempfile.TemporaryDirectory() as work:
        jobs = _jobs(Path(work), times)
        return [(what, size, best_times([job], 3)[0]) for what, size, job in jobs]


def main() -> None:
    print_table(
        ["feature", "usual size", "ms", "ten times that, ms", "ratio"],
        (
            [what, size, f"{usual:,.1f}", f"{large:,.1f}", f"{large / usual:.1f}"]
            for (what, size, usual), (*_, large) in zip(_measure(1), _measure(10), strict=True)
        ),
    )


if __name__ == "__main__":
    main()
