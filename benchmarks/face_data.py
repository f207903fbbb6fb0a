"""The aligned faces and the backgrounds in the data folder."""

import csv
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.common import DATA
from facelab.arrays import Image
from facelab.media.pictures import load_image
from facelab.media.pixels import resize_area
from facelab.threads import ordered_map
from facelab.training.dataset import Dataset, Split
from facelab.training.degrade import blurred, scraps

CELL, FACE_BOX = 64, 40
Row = dict[str, str]


def _rows(path: str, split: str) -> list[Row]:
    with (DATA / "train" / path).open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if row["split"] == split]


def face_rows(split: str, view: str = "frontal", with_lfw: bool = False) -> list[Row]:
    """LFW is left out of detectors, because it shares photographs with the FDDB test set."""
    rows = _rows(f"{view}/faces.csv", split)
    return [row | {"folder": view} for row in rows if with_lfw or row["source"] != "lfw"]


@cache
def _cells(folder: str, sheet: str) -> Image:
    pixels = load_image(DATA / "train" / folder / sheet)
    grid = pixels.reshape(-1, CELL, pixels.shape[1] // CELL, CELL)
    return grid.swapaxes(1, 2).reshape(-1, CELL, CELL)


def crops(rows: Sequence[Row]) -> Image:
    """(n, 64, 64)."""
    return np.stack([_cells(row["folder"], row["sheet"])[int(row["cell"])] for row in rows])


def crops_on_backgrounds(rows: Sequence[Row], rng: np.random.Generator) -> Image:
    """Where a crop ran over its photograph's edge, most get other scenery in place of the smear."""
    pixels = crops(rows)
    chosen = [k for k, row in enumerate(rows) if float(row["coverage"]) < 1 and rng.random() < 0.7]
    names = ({"sheet": rows[k]["sheet"].replace("sheet", "mask")[:-3] + "png"} for k in chosen)
    masks = crops([rows[k] | name for k, name in zip(chosen, names, strict=True)])
    # The seam is soft and lies outside the photograph, or it would become a mark of a face.
    share = np.clip(1 - 2 * blurred(masks / np.float32(255), 2.5), 0, 1)
    scenery = scraps(backgrounds(rows[0]["split"]), len(chosen), CELL, rng)
    pixels[chosen] = np.rint(share * scenery + (1 - share) * pixels[chosen])
    return pixels


def face_windows(split: str) -> Image:
    """(n, 24, 24): the face boxes alone."""
    box = slice((CELL - FACE_BOX) // 2, (CELL + FACE_BOX) // 2)
    return np.stack([resize_area(face[box, box], 24, 24) for face in crops(face_rows(split))])


def background_paths(split: str) -> list[Path]:
    folder = DATA / "train" / "backgrounds" / "images"
    return [folder / row["file"] for row in _rows("backgrounds/images.csv", split)]


@cache
def backgrounds(split: str) -> list[Image]:
    return list(ordered_map(load_image, background_paths(split)))


def dataset(training: Image, validation: Image) -> Dataset:
    splits = Split(training, backgrounds("train")), Split(validation, backgrounds("val"))
    return Dataset((24, 24), *splits, object_share=FACE_BOX / CELL)


def frontal_dataset() -> Dataset:
    return dataset(crops(face_rows("train")), crops(face_rows("val")))
