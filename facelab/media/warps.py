"""A picture as another camera would see its plane."""

import cv2
import numpy as np

from facelab.arrays import Floats, Image
from facelab.media.pixels import opencv


def warp_perspective(image: Image, homography: Floats, size: tuple[int, int]) -> Image:
    """The picture of `size` (width, height) in which x2 ~ H x1. Bicubic, and black outside."""
    matrix = np.asarray(homography, np.float64)
    return opencv(cv2.warpPerspective, image, matrix, size, flags=cv2.INTER_CUBIC)
