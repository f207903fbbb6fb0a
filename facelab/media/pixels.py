"""Grey, resize and warp."""

from collections.abc import Callable
from typing import cast

import cv2
import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Floats, Image
from facelab.errors import InputError
from facelab.threads import thread_count


def opencv(operation: Callable[..., object], *arguments: object, **options: object) -> Image:
    """Make a picture with OpenCV, on no more threads than facelab was given."""
    if cv2.getNumThreads() > thread_count():
        cv2.setNumThreads(thread_count())
    try:
        return cast(Image, operation(*arguments, **options))
    except cv2.error as error:
        if "Insufficient memory" in str(error) or "bad_alloc" in str(error):
            raise MemoryError from error
        raise


def checked(image: ArrayLike) -> Image:
    pixels = np.asarray(image)
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if pixels.ndim not in (2, 3) or channels not in (1, 3, 4) or pixels.size == 0:
        raise InputError(f"a picture must have shape (h, w) or (h, w, 3), not {pixels.shape}")
    if pixels.dtype != np.uint8:
        raise InputError(f"a picture must be uint8, from 0 to 255, not {pixels.dtype}")
    return pixels


def to_grey(image: ArrayLike) -> Image:
    """Check a caller's picture and return it grey, contiguous and writable, as kernels need."""
    pixels = checked(image)
    if pixels.shape[2:] in ((), (1,)):
        return np.require(pixels.reshape(pixels.shape[:2]), requirements=["C", "W"])
    return opencv(cv2.cvtColor, pixels, cv2.COLOR_RGB2GRAY)


def to_rgb(image: Image) -> Image:
    """A colour copy, to draw on."""
    return image.copy() if image.ndim == 3 else opencv(cv2.cvtColor, image, cv2.COLOR_GRAY2RGB)


def stretched(grey: Image | Floats) -> Image:
    """At full contrast, which is how a cascade sees every window."""
    shown: Image = np.rint(20 + (grey - grey.min()) * (215 / (np.ptp(grey) or 1))).astype(np.uint8)
    return shown


def mirrored(image: Image) -> Image:
    return opencv(cv2.flip, image, 1)


def resize_linear(image: Image, width: int, height: int) -> Image:
    """Bilinear, with no smoothing, and the same bits on every machine."""
    if image.shape[:2] == (height, width):
        return image
    return opencv(cv2.resize, image, (width, height), interpolation=cv2.INTER_LINEAR_EXACT)


def resize_area(image: Image, width: int, height: int) -> Image:
    """Shrink by averaging, so that fine detail does not alias."""
    if image.shape[:2] == (height, width):
        return image
    return opencv(cv2.resize, image, (width, height), interpolation=cv2.INTER_AREA)


def shrink_to(image: Image, longest_side: int) -> Image:
    """The picture itself if it fits within `longest_side`, or else a smaller copy that does."""
    height, width = image.shape[:2]
    ratio = longest_side / max(height, width)
    if ratio >= 1:
        return image
    return resize_area(image, max(1, round(width * ratio)), max(1, round(height * ratio)))


def pad(image: Image, margin: int) -> Image:
    """Repeat the edge pixels `margin` times on every side."""
    return opencv(cv2.copyMakeBorder, image, *[margin] * 4, cv2.BORDER_REPLICATE)


def warp(image: Image, to_source: Floats, width: int, height: int) -> Image:
    """Sample `image` at `to_source` (2x3) times each output (x, y, 1), mirroring at the edges."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size, border = (width, height), cv2.BORDER_REFLECT
    return opencv(cv2.warpAffine, image, to_source, size, flags=flags, borderMode=border)
