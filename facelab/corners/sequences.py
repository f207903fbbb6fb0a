"""A folder of pictures with known homographies: img1, img2, … and H1to2, … as in Oxford's sets."""

import re
from pathlib import Path

import numpy as np

from facelab.arrays import Floats, Image
from facelab.corners.changes import Change, Changed
from facelab.errors import InputError
from facelab.media.pictures import PICTURE_SUFFIXES, load_image
from facelab.media.pixels import shrink_to, to_grey

_LAYOUT = "a sequence holds img1, img2, … and the 3×3 matrices H1to2.txt, H1to3.txt, …"


def read_sequence(folder: Path, longest_side: int) -> tuple[Image, Change, list[Path]]:
    """The first picture, the change that leads to each other one, and the files behind them.

    Larger pictures are reduced to `longest_side`, and their homographies with them.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    pictures: dict[int, Path] = {}
    matrices: dict[int, Path] = {}
    for path in sorted(folder.iterdir()):
        if found := re.fullmatch(r"H1to(\d+)p?(\.txt)?", path.name):
            matrices[int(found[1])] = path
        elif (
            found := re.fullmatch(r"img(\d+)", path.stem)
        ) and path.suffix.lower() in PICTURE_SUFFIXES:
            pictures[int(found[1])] = path
    others = sorted(set(pictures) - {1})
    if 1 not in pictures or not others:
        raise InputError(f"{folder}: no img{2 if 1 in pictures else 1} here; {_LAYOUT}")
    if missing := [number for number in others if number not in matrices]:
        raise InputError(f"{folder}: no H1to{missing[0]}.txt here; {_LAYOUT}")
    homographies = {number: _read_homography(matrices[number]) for number in others}
    first, to_first = _read_reduced(pictures[1], longest_side)

    def other(_: Image, number: float) -> Changed:
        grey, to_other = _read_reduced(pictures[int(number)], longest_side)
        return Changed(grey, to_other @ homographies[int(number)] @ np.linalg.inv(to_first))

    change = Change(folder.name, "picture of the sequence", "picture {:g}", tuple(others), other)
    return first, change, [*pictures.values(), *matrices.values()]


def _read_reduced(path: Path, longest_side: int) -> tuple[Image, Floats]:
    """The picture, and the matrix from the file's pixels to its own."""
    full = to_grey(load_image(path))
    grey = shrink_to(full, longest_side)
    y, x = np.divide(grey.shape, full.shape)
    return grey, np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def _read_homography(path: Path) -> Floats:
    try:
        matrix = np.array(path.read_text("utf-8-sig").replace(",", " ").split(), float).reshape(
            3, 3
        )
    except ValueError as error:
        raise InputError(f"{path}: a homography is three rows of three numbers") from error
    if not np.isfinite(matrix).all() or np.linalg.matrix_rank(matrix) < 3:
        raise InputError(f"{path}: this matrix has no inverse, so it is not a homography")
    return matrix
