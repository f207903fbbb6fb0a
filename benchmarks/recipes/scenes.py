"""Faces as small pictures of their own, at every size and in every condition, with known boxes."""

import math
from collections.abc import Sequence

import numpy as np

from benchmarks import face_data
from facelab.arrays import Image, Ints
from facelab.cascade.forest import Frames
from facelab.cascade.patches import cut_patches
from facelab.media.pixels import resize_area, resize_linear
from facelab.training.degrade import degraded, scraps

_SHARE = face_data.FACE_BOX / face_data.CELL


def scenes(
    rows: Sequence[face_data.Row], rolls: tuple[float, float], strength: float, seed: int
) -> list[Image]:
    """Faces 20 to 64 pixels wide, each in the middle of a picture, rolled within these degrees."""
    rng, count, cell = np.random.default_rng(seed), len(rows), face_data.CELL
    whole = np.tile([0.0, 0, cell, cell], (count, 1))
    frames = Frames.of(whole, -np.radians(rng.uniform(*rolls, count)))
    frames = frames.moved(rng.uniform(-0.03, 0.03, (count, 2)))
    crops = face_data.crops_on_backgrounds(rows, rng)
    turned = cut_patches(crops, np.arange(count), frames.maps(1, cell), (cell, cell))
    covers = scraps(face_data.backgrounds(rows[0]["split"]), 500, cell, rng)
    sides = np.rint(np.exp(rng.uniform(math.log(20), math.log(64), count)) / _SHARE).astype(int)
    return [
        (resize_area if side < cell else resize_linear)(crop, side, side)
        for crop, side in zip(
            degraded(turned, strength, [seed], covers), sides.tolist(), strict=True
        )
    ]


def on_face(boxes: Ints, scene: Image, strictness: float = 1.0) -> np.ndarray:
    """Which boxes fit the scene's face, by the reference scorer's rule or a part of its slack."""
    size = len(scene) * _SHARE
    offsets = np.hypot(*(boxes[:, :2] + boxes[:, 2:] / 2 - len(scene) / 2).T) / size
    ratios = np.abs(np.log(np.sqrt(boxes[:, 2] * boxes[:, 3]) / size))
    fits: np.ndarray = (offsets <= 0.35 / strictness) & (ratios <= math.log(1.6) / strictness)
    return fits
