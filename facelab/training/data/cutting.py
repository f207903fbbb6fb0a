"""Cutting boxes out of pictures."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facelab.arrays import Image
from facelab.media.pictures import load_reduced, require_nonblank
from facelab.media.pixels import resize_area, resize_linear, to_grey, warp
from facelab.media.room import room_for
from facelab.training.data.labels import Box

Size = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Photo:
    """A picture that may have been decoded small. Boxes stay in the pixels of its full `size`."""

    grey: Image
    size: Size

    @classmethod
    def load(cls, path: Path, size: Size, scale: float) -> "Photo":
        with room_for(size):
            grey = to_grey(load_reduced(path, min(scale, 1)))
        return cls(require_nonblank(grey, str(path)), size)

    def cut(self, box: Box, size: Size) -> Image:
        """The box's pixels at `size`. Beyond its edge the picture is mirrored."""
        shape = np.array(self.grey.shape[::-1])
        corner, extent = np.array([box[:2], box[2:4]]) * shape / self.size
        low = np.clip(np.floor(corner), 0, shape - 1).astype(int)
        high = np.clip(np.ceil(corner + extent), low + 1, shape).astype(int)
        part = self.grey[low[1] : high[1], low[0] : high[0]]
        # Average down first, so that the warp only has a fraction of a pixel left to do.
        width, height = np.rint((high - low) * np.minimum(size / extent, 1)).clip(1).astype(int)
        ratio = (width, height) / (high - low)
        step = extent * ratio / size
        offset = (corner - low) * ratio + (step - 1) / 2
        matrix = np.column_stack([np.diag(step), offset])
        return warp(resize_area(part, int(width), int(height)), matrix, *size)


def resized(image: Image, size: Size) -> Image:
    return (resize_area if image.shape[1] > size[0] else resize_linear)(image, *size)


def framed(box: Box, window: Size, share: float) -> Box:
    """The frame of the window's shape whose middle `share` has the box's centre and area."""
    scale = math.sqrt(box.w * box.h / (window[0] * window[1])) / share
    w, h = window[0] * scale, window[1] * scale
    return Box(box.x + (box.w - w) / 2, box.y + (box.h - h) / 2, w, h)


def clipped(box: Box, size: Size) -> Box:
    """The part of the box inside the picture, which may have no area."""
    x, y = max(box.x, 0), max(box.y, 0)
    right, bottom = min(box.x + box.w, size[0]), min(box.y + box.h, size[1])
    return Box(x, y, max(right - x, 0), max(bottom - y, 0), box.ignore)
