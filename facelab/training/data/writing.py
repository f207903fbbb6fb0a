"""Labels as CSV, as `info.dat` and as a `.vec` file."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import numpy as np

from facelab.arrays import Image
from facelab.cascade.model import check_window
from facelab.errors import InputError
from facelab.files import check_writable
from facelab.media.pictures import picture_size
from facelab.threads import ordered_map
from facelab.training.data.box_table import write_table
from facelab.training.data.cutting import Photo, clipped
from facelab.training.data.labels import Box, Labels
from facelab.training.data.opencv_lists import INFO_SUFFIXES, write_info
from facelab.training.data.vec import save_vec
from facelab.training.steps import Progress

_Rectangle = tuple[int, int, int, int]


def write_labels(path: Path, labels: Labels) -> None:
    """Write a CSV, or an `info.dat`, which has no place for ignored boxes or empty pictures."""
    if path.suffix.lower() == ".csv":
        pictures = labels.pictures.items()
        write_table(path, ((p, box, ()) for p, boxes in pictures for box in boxes or [None]))
    elif path.suffix.lower() in INFO_SUFFIXES:
        write_info(path, _objects(path, labels))
    else:
        raise InputError(f"{path}: end the name with .csv, .dat, .txt or .vec")


def write_vec(
    path: Path, labels: Labels, window: tuple[int, int]
) -> Generator[Progress, None, int]:
    """Write every object at the window's size, as OpenCV's tool does, and return how many."""
    check_window(*window)
    check_writable(path)
    objects = _objects(path, labels)

    def cut(picture: Path) -> list[Image]:
        boxes = [Box(*rectangle) for rectangle in objects[picture]]
        scale = max(4 * max(window[0] / box.w, window[1] / box.h) for box in boxes)
        photo = Photo.load(picture, picture_size(picture), scale)
        return [photo.cut(box, window) for box in boxes]

    samples: list[Image] = []
    with closing(ordered_map(cut, objects)) as results:
        for done, cuts in enumerate(results, 1):
            samples += cuts
            yield Progress("Cutting out objects", done, len(objects))
    save_vec(path, np.stack(samples))
    return len(samples)


def _objects(path: Path, labels: Labels) -> dict[Path, list[_Rectangle]]:
    """Whole pixels inside the picture: OpenCV's tools abort on anything else."""
    objects: dict[Path, list[_Rectangle]] = {}
    for picture, boxes in labels.pictures.items():
        if wanted := [box for box in boxes if not box.ignore]:
            size = picture_size(picture)
            for x, y, w, h, _ in (clipped(box, size) for box in wanted):
                rectangle = round(x), round(y), round(x + w) - round(x), round(y + h) - round(y)
                if min(rectangle[2:]) > 0:
                    objects.setdefault(picture, []).append(rectangle)
    if not objects:
        raise InputError(f"{path}: there are no boxes to write")
    return objects
