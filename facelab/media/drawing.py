"""Marks for saved figures, drawn in place on a contiguous RGB picture, and sized to suit it."""

import unicodedata
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Image

Colour: TypeAlias = tuple[int, int, int]

# Okabe and Ito's colours, which colour-blind eyes tell apart.
SKY_BLUE: Colour = (86, 180, 233)
VERMILION: Colour = (213, 94, 0)
YELLOW: Colour = (240, 228, 66)
BLACK: Colour = (0, 0, 0)
WHITE: Colour = (255, 255, 255)

_FRACTION_BITS = 4
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def _stroke(image: Image) -> int:
    return max(1, round(min(image.shape[:2]) / 700))


def _fixed_point(xy: ArrayLike) -> list[int]:
    return [round(float(value) * 2**_FRACTION_BITS) for value in np.ravel(xy)]


def draw_line(image: Image, start: ArrayLike, end: ArrayLike, colour: Colour) -> None:
    ends = _fixed_point(start), _fixed_point(end)
    cv2.line(image, *ends, colour, _stroke(image), cv2.LINE_AA, _FRACTION_BITS)


def draw_ring(image: Image, xy: ArrayLike, radius: float, colour: Colour) -> None:
    (size,) = _fixed_point(radius)
    cv2.circle(image, _fixed_point(xy), size, colour, _stroke(image), cv2.LINE_AA, _FRACTION_BITS)


def draw_cross(image: Image, xy: ArrayLike, radius: float, colour: Colour) -> None:
    for arm in ((radius, radius), (radius, -radius)):
        draw_line(image, np.subtract(xy, arm), np.add(xy, arm), colour)


def draw_label(image: Image, x: int, y: int, text: str, background: Colour = WHITE) -> None:
    """`text` on a plate that stands on (x, y), moved or shrunk to stay in the picture."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    text = "".join(letters).encode("ascii", "replace").decode()  # all that the font has
    stroke = _stroke(image)
    margin = 3 * stroke
    room = max(1, image.shape[1] - 2 * margin)
    size = min(0.5 * stroke, room / max(1, cv2.getTextSize(text, _FONT, 1, stroke)[0][0]))
    (width, height), descent = cv2.getTextSize(text, _FONT, size, stroke)
    x = max(0, min(x, room - width))
    y = max(height + descent + margin, min(y, len(image) - 1))
    top = y - height - descent - margin
    cv2.rectangle(image, (x, top), (x + width + 2 * margin, y), background, cv2.FILLED)
    cv2.putText(image, text, (x + margin, y - descent), _FONT, size, BLACK, stroke, cv2.LINE_AA)


def draw_box(image: Image, box: ArrayLike, label: str = "") -> None:
    """Outline the box x, y, w, h, with `label` above it."""
    x, y, width, height = (round(float(value)) for value in np.ravel(box))
    cv2.rectangle(image, (x, y), (x + width - 1, y + height - 1), SKY_BLUE, 2 * _stroke(image))
    if label:
        draw_label(image, x - _stroke(image), y, label, SKY_BLUE)
