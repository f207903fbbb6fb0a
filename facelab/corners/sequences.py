"""A folder of pictures with known homographies: img1, img2, … and H1to2, … as in Oxford's sets."""

import math
import re
from pathlib import Path

import numpy as np

from facelab.arrays import Floats, Image
from facelab.corners.changes import Change, Changed
from facelab.errors import InputError
from facelab.files import entries_of
from facelab.media.pictures import PICTURE_SUFFIXES, load_image
from facelab.media.pixels import shrink_to, to_grey
from facelab.parsing import blaming, number, read_text

_MAX_MATRIX_BYTES = 1_000_000
# Lines of a title, and then what a program prints in front: "H =" or "array(".
_HEADING = re.compile(r"\A(?:\s*[^\W\d][^\n=(]*\n)*(?:\s*[^\W\d][\w .]*[=(])*")
_LAYOUT = "a sequence holds img1, img2, … and the 3×3 matrices H1to2.txt, H1to3.txt, …"


def read_sequence(folder: Path, longest_side: int) -> tuple[Image, Change, list[Path]]:
    """The first picture, the change that leads to each other one, and the files behind them.

    Larger pictures are reduced to `longest_side`, and their homographies with them.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    pictures: dict[int, Path] = {}
    matrices: dict[int, Path] = {}
    for path in (folder / entry.name for entry in entries_of(folder)):
        if found := re.fullmatch(r"h1to(\d+)p?(\.txt)?", path.name.lower()):
            matrices[int(found[1])] = path
        found = re.fullmatch(r"img(\d+)", path.stem.lower())
        if found and path.suffix.lower() in PICTURE_SUFFIXES:
            pictures[int(found[1])] = path
    others = sorted(set(pictures) - {1})
    if 1 not in pictures or not others:
        raise InputError(f"{folder}: no img{2 if 1 in pictures else 1} here; {_LAYOUT}")
    if missing := [k for k in others if k not in matrices]:
        raise InputError(f"{folder}: no H1to{missing[0]}.txt here; {_LAYOUT}")
    homographies = {k: _read_homography(matrices[k]) for k in others}
    first, to_first = _read_reduced(pictures[1], longest_side)

    def other(_: Image, k: float) -> Changed:
        grey, to_other = _read_reduced(pictures[int(k)], longest_side)
        return Changed(grey, to_other @ homographies[int(k)] @ np.linalg.inv(to_first))

    change = Change(folder.name, "picture of the sequence", "picture {:g}", tuple(others), other)
    return first, change, [*pictures.values(), *matrices.values()]


def _read_reduced(path: Path, longest_side: int) -> tuple[Image, Floats]:
    """The picture, and the matrix from the file's pixels to its own."""
    full = to_grey(load_image(path))
    grey = shrink_to(full, longest_side)
    y, x = np.divide(grey.shape, full.shape)
    return grey, np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def _read_homography(path: Path) -> Floats:
    """As people type it, or as numpy, MATLAB, a spreadsheet or the Match panel writes it."""
    text = re.sub(r"[#%].*|[][\"]", " ", read_text(path, _MAX_MATRIX_BYTES).replace("\r", "\n"))
    text = _HEADING.sub("", text).replace(")", " ")
    words, with_decimal_commas = re.findall(r"[^\s,;]+", text), re.findall(r"[^\s;]+", text)
    if len(words) != 9 == len(with_decimal_commas):
        words = [word.replace(",", ".") for word in with_decimal_commas]
    with blaming(f"{path}: a homography is three rows of three numbers"):
        if len(words) != 9:
            raise InputError(f"it holds {len(words)} values")
        matrix = np.reshape([number(word, largest=math.inf) for word in words], (3, 3))
    if np.linalg.matrix_rank(matrix) < 3:
        raise InputError(f"{path}: this matrix has no inverse, so it is not a homography")
    return matrix
