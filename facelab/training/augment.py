"""Many windows from few pictures."""

import numpy as np

from facelab.arrays import Floats, Image
from facelab.cascade.patches import cut_patches
from facelab.media.pixels import warp

# About what the scanner's own grid leaves between an object and the nearest window.
_SHIFT = 1.0  # window pixels
_ZOOM = 0.06
_ROLL = np.radians(5)  # a standard deviation


def jittered(
    crops: Image,
    object_share: float,
    window: tuple[int, int],
    count: int,
    mirror: bool,
    rng: np.random.Generator,
) -> Image:
    """`count` windows, spread evenly over the crops, each slightly moved, zoomed and turned."""
    zoom = object_share * np.exp(rng.uniform(-_ZOOM, _ZOOM, count))
    flip = rng.choice([-1, 1], count) if mirror else np.ones(count)
    shift = rng.uniform(-_SHIFT, _SHIFT, (count, 2))
    matrices = to_crop(crops.shape[1:], window, zoom, rng.normal(0, _ROLL, count), flip, shift)
    return cut_patches(crops, np.resize(rng.permutation(len(crops)), count), matrices, window)


def unjittered(crops: Image, object_share: float, window: tuple[int, int], mirror: bool) -> Image:
    """Each crop's object as it is, and then mirrored."""
    windows = np.stack([centred(crop, window, object_share) for crop in crops])
    return np.concatenate([windows, windows[:, :, ::-1]]) if mirror else windows


def to_crop(
    shape: tuple[int, ...],
    size: tuple[int, int],
    zoom: Floats,
    roll: Floats,
    flip: Floats,
    shift: Floats,
) -> Floats:
    """(n, 2, 3) maps from an output of `size` to a source of `shape`, centre to centre."""
    source, target = np.array(shape[::-1]), np.array(size)
    cos, sin = zoom * np.cos(roll), zoom * np.sin(roll)
    linear = np.stack([cos * flip, -sin, sin * flip, cos], axis=1).reshape(-1, 2, 2)
    linear *= (source / target)[:, None]
    offset = (source - 1) / 2 - np.einsum("nij,nj->ni", linear, (target - 1) / 2 + shift)
    return np.concatenate([linear, offset[:, :, None]], axis=2)


def centred(image: Image, size: tuple[int, int], zoom: float, roll: float = 0.0) -> Image:
    """The middle `zoom` of a picture, turned by `roll`, at `size`. Beyond its edge it mirrors."""
    one = np.ones(1)
    matrix = to_crop(image.shape, size, zoom * one, roll * one, one, np.zeros((1, 2)))[0]
    return warp(image, matrix, *size)
