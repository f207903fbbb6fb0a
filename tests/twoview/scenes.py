"""Synthetic matches, whose true geometry is known."""

import cv2
import numpy as np


def scene(seed, count, on_plane=0, shift=(1, 0.2, 0.3), turn=0.1):
    """Exact matches from two cameras. The first `on_plane` points lie on one plane."""
    rng = np.random.default_rng(seed)
    world = rng.uniform((-2, -2, 4), (2, 2, 9), (count, 3))
    world[:on_plane, 2] = 6 + 0.3 * world[:on_plane, 0]
    moved = world @ cv2.Rodrigues(rng.uniform(-turn, turn, 3))[0].T + shift
    return tuple(600 * view[:, :2] / view[:, 2:] + (320, 240) for view in (world, moved))


def scene_for(model, seed, count):
    return scene(seed, count, on_plane=count if model == "homography" else 0)


def spoil(seed, matches, outliers, noise=0.25):
    rng = np.random.default_rng(seed + 1)
    return tuple(
        np.vstack([rng.normal(xy, noise), rng.uniform(0, (640, 480), (outliers, 2))])
        for xy in matches
    )
