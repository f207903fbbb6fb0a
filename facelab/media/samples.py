"""Samples that need no download: the files inside scikit-image's and OpenCV's wheels."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from facelab.arrays import Image


def _package_data(name: str) -> Path:
    package = find_spec(name)
    assert package is not None and package.origin is not None
    return Path(package.origin).parent / "data"


def _bundled(name: str) -> Path:
    # By path, because `skimage.data` takes long to import and may reach for the network.
    return _package_data("skimage") / name


PORTRAIT = _bundled("astronaut.png")
STEREO_PAIR = (_bundled("motorcycle_left.png"), _bundled("motorcycle_right.png"))
FACE_FREE = tuple(
    _bundled(name)
    for name in (
        "motorcycle_left.png",
        "coffee.png",
        "rocket.jpg",
        "chelsea.png",
        "brick.png",
        "grass.png",
        "gravel.png",
        "ihc.png",
        "hubble_deep_field.jpg",
        "moon.png",
        "page.png",
        "text.png",
        "retina.jpg",
        "cell.png",
        "clock_motion.png",
    )
)


def stock_cascades() -> list[Path]:
    """The cascade files that come with OpenCV 4. OpenCV 5 has none."""
    return sorted(_package_data("cv2").glob("*.xml"))


def lfw_faces() -> Image:
    """100 faces of 25x25 pixels from Labeled Faces in the Wild, as (100, 25, 25)."""
    faces: Image = np.rint(np.load(_bundled("lfw_subset.npy"))[:100] * 255).astype(np.uint8)
    return faces
