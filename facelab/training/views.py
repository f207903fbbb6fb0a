"""Backgrounds, each seen in many ways, and the labelled objects in them that are no mistakes."""

from typing import NamedTuple

import numpy as np

from facelab.arrays import Bools, Floats, Image, Ints
from facelab.training.augment import centred
from facelab.training.dataset import Split

_SAME_OBJECT = 0.25  # intersection over union
_PART_OF_IGNORED = 0.25  # share of a window


class View(NamedTuple):
    pixels: Image
    boxes: Floats  # (n, 5): x, y, w, h, ignore

    def clear(self, windows: Ints) -> Bools:
        """Which windows are true background. A small part of an object counts as that."""
        a, b = windows[:, None].astype(float), self.boxes[None]
        near = np.maximum(a[..., :2], b[..., :2])
        far = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:4])
        shared, area = np.maximum(far - near, 0).prod(axis=2), a[..., 2] * a[..., 3]
        same = shared > _SAME_OBJECT * (area + b[..., 2] * b[..., 3] - shared)
        clear: Bools = ~(same | (b[..., 4] > 0) & (shared > _PART_OF_IGNORED * area)).any(axis=1)
        return clear


def view(split: Split, index: int, lap: int, rng: np.random.Generator) -> View:
    """A background as it has not been seen yet: eight mirrorings and turns, then any angle."""
    pixels = split.backgrounds[index]
    boxes = np.array(split.labelled.get(index, ()), float).reshape(-1, 5)
    if lap & 1:
        pixels, boxes[:, 0] = pixels[:, ::-1], pixels.shape[1] - boxes[:, 0] - boxes[:, 2]
    if lap & 2:
        pixels, boxes[:, 1] = pixels[::-1], pixels.shape[0] - boxes[:, 1] - boxes[:, 3]
    if lap & 4:
        pixels, boxes = pixels.T, boxes[:, [1, 0, 3, 2, 4]]
    pixels = np.ascontiguousarray(pixels)
    if lap >= 8 and not len(boxes):  # the mirrored corners of a turned picture would repeat objects
        pixels = centred(pixels, (pixels.shape[1], pixels.shape[0]), 1, rng.uniform(-0.8, 0.8))
    return View(pixels, boxes)
