"""The aligned faces and the backgrounds in the data folder, as a training set."""

import csv
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.common import DATA
from facelab.arrays import Image
from facelab.media.pictures import load_image
from facelab.media.pixels import resize_area
from facelab.threads import ordered_map
from facelab.training.dataset import Dataset, Split

CELL, FACE_BOX = 64, 40


def _rows(path: str, split: str) -> list[dict[str, str]]:
    with (DATA / "train" / path).open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if row["split"] == split]


@cache
def _cells(sheet: str) -> Image:
    pixels = load_image(DATA / "train" / "frontal" / sheet)
    grid = pixels.reshape(-1, CELL, pixels.shape[1] // CELL, CELL)
    return grid.swapaxes(1, 2).reshape(-1, CELL, CELL)


def faces(split: str) -> Image:
    """(n, 64, 64). LFW is left out, because it shares photographs with the FDDB test set."""
    rows = [row for row in _rows("frontal/faces.csv", split) if row["source"] != "lfw"]
    return np.stack([_cells(row["sheet"])[int(row["cell"])] for row in rows])


def face_windows(split: str) -> Image:
    """(n, 24, 24): the face boxes alone."""
    box = slice((CELL - FACE_BOX) // 2, (CELL + FACE_BOX) // 2)
    return np.stack([resize_area(face[box, box], 24, 24) for face in faces(split)])


def background_paths(split: str) -> list[Path]:
    folder = DATA / "train" / "backgrounds" / "images"
    return [folder / row["file"] for row in _rows("backgrounds/images.csv", split)]


def backgrounds(split: str) -> list[Image]:
    return list(ordered_map(load_image, background_paths(split)))


def frontal_dataset() -> Dataset:
    training, validation = (Split(faces(split), backgrounds(split)) for split in ("train", "val"))
    return Dataset((24, 24), training, validation, object_share=FACE_BOX / CELL)
