"""Inputs that several test modules share."""

from functools import cache

import cv2
import numpy as np

import facelab
from facelab.media import samples
from facelab.media.pictures import save_image
from facelab.media.pixels import resize_area, to_grey
from facelab.media.recording import video_writer

FACE = (175, 70, 95, 95)  # in the sample portrait


@cache
def portrait():
    return facelab.load_image(samples.PORTRAIT)


def small_portrait(side=200):
    return resize_area(to_grey(portrait()), side, side)


def stock(name):
    return f"{cv2.data.haarcascades}haarcascade_{name}.xml"


def box_set(boxes):
    return sorted(map(tuple, np.reshape(boxes, (-1, 4)).tolist()))


def fits(box, face):
    """The reference scorer's rule."""
    (x, y, w, h), (u, v, size, _) = box, face
    apart = np.hypot(x + w / 2 - u - size / 2, y + h / 2 - v - size / 2)
    return apart <= 0.35 * size and 1 / 1.6 <= np.sqrt(w * h) / size <= 1.6


def write_clip(path, frames=20, rate=30, gap=()):
    """The portrait's face drifting right by 2 pixels a frame, and absent in the frames of `gap`."""
    with video_writer(path, rate) as append:
        for number in range(frames):
            left = 120 - 2 * (number % 50)
            frame = portrait()[:240, left : left + 320]
            append(portrait()[272:, :320] if number in gap else frame)
    return path


def write_training_folders(root, faces=40):
    crops, backgrounds = root / "crops", root / "backgrounds"
    crops.mkdir()
    backgrounds.mkdir()
    for number, face in enumerate(samples.lfw_faces()[:faces]):
        save_image(crops / f"face {number}.png", face)
    for path in samples.FACE_FREE[:5]:
        save_image(backgrounds / f"{path.stem}.JPG", facelab.load_image(path)[:200, :240])
    return crops, backgrounds
