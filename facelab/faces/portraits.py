"""Faces cut from a picture at one size, as the locators and the attributes were trained on them."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Floats, Image
from facelab.cascade.forest import Frames
from facelab.cascade.patches import cut_patches
from facelab.errors import InputError
from facelab.media.pixels import checked, resize_area, to_grey

FACE, SIDE = 40, 80  # pixels across a face's box, and across its portrait


@dataclass(frozen=True, eq=False)
class Portraits:
    CENTRE: ClassVar[float] = (SIDE - 1) / 2

    pixels: Image  # (n, 80, 80) grey
    maps: Floats  # (n, 2, 3) from their pixels to the picture's

    def to_picture(self, points: Floats) -> Floats:
        """(n, k, 2) points of each portrait."""
        moved: Floats = points @ self.maps[:, :, :2].transpose(0, 2, 1) + self.maps[:, None, :, 2]
        return moved


def portraits(image: ArrayLike, boxes: ArrayLike, rolls: ArrayLike = 0.0) -> Portraits:
    """Only the surroundings of each box are read, so the picture's size costs nothing."""
    picture, boxes = checked(image), np.asarray(boxes, float)
    boxes = boxes.reshape(-1, 4) if boxes.size in (0, 4) else boxes
    if boxes.ndim != 2 or boxes.shape[1] != 4 or not np.isfinite(boxes).all():
        raise InputError(f"boxes must be (n, 4) finite x, y, w, h, not of shape {boxes.shape}")
    near, far = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
    if not ((far > near) & (far > 0) & (near < picture.shape[1::-1]) & (boxes[:, 2:] < 1e6)).all():
        raise InputError("every box must have a positive size, and overlap the picture")
    frames = Frames.of(boxes, np.radians(np.asarray(rolls, float)))
    maps = frames.maps(SIDE / FACE, SIDE)
    pixels = np.empty((len(boxes), SIDE, SIDE), np.uint8)
    for index, box in enumerate(boxes):
        pixels[index] = _cut(picture, box, maps[index], frames.sides[index] / FACE)
    return Portraits(pixels, maps)


def _cut(picture: Image, box: Floats, to_picture: Floats, reduction: float) -> Image:
    reach = 0.8 * max(box[2:]) + 2
    left, top = (max(0, math.floor(near - reach)) for near in box[:2])
    right, bottom = (math.ceil(far + reach) for far in box[:2] + box[2:])
    # Averaging by a whole factor is fast, and leaves little for the bilinear cut to alias.
    factor = max(1, min(int(reduction + 0.4), *picture[top:bottom, left:right].shape[:2]))
    part = to_grey(picture[top:bottom, left:right])
    height, width = part.shape[0] // factor, part.shape[1] // factor
    part = resize_area(part[: height * factor, : width * factor], width, height)
    to_part = to_picture / factor
    to_part[:, 2] += (0.5 - np.array([left, top])) / factor - 0.5
    patch: Image = cut_patches(part[None], np.zeros(1, int), to_part[None], (SIDE, SIDE))[0]
    return patch
