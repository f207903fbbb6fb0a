"""Inputs of any size, for timing a feature on a usual amount and on ten times that."""

from pathlib import Path

import facelab
from benchmarks.pairs import PAIRS
from facelab.media.pictures import save_image
from facelab.media.pixels import resize_linear
from facelab.media.samples import PORTRAIT

MEGAPIXELS, PICTURES = 1.2, 100  # the usual amounts


def photographs(folder: Path, megapixels: float) -> list[Path]:
    """Two views of a wall full of detail, as JPEG files."""
    height = round((megapixels * 1e6 * 3 / 4) ** 0.5)
    paths = [folder / f"img{number}.jpg" for number in (1, 2)]
    for path in paths:
        wall = facelab.load_image(PAIRS / "fundamental/kusvod2_wall" / path.name)
        save_image(path, resize_linear(wall, height * 4 // 3, height))
    return paths


def labelled_folder(folder: Path, count: int) -> Path:
    folder.mkdir()
    save_image(folder / "0.jpg", facelab.load_image(PORTRAIT))
    for number in range(1, count):
        (folder / f"{number}.jpg").hardlink_to(folder / "0.jpg")
    rows = "".join(f"{number}.jpg,175,70,100,100\n" for number in range(count))
    (folder / "labels.csv").write_text("image,x,y,w,h\n" + rows, "utf-8")
    return folder
