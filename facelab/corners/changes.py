"""Series of pictures that differ from a first one in a known way."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from facelab.arrays import Floats, Image
from facelab.media.warps import warp_perspective


@dataclass(frozen=True, eq=False)
class Changed:
    grey: Image
    homography: Floats
    """From the first picture to this one."""


@dataclass(frozen=True, eq=False)
class Change:
    name: str
    axis: str
    """What the amounts measure."""
    wording: str
    """A format for one amount."""
    amounts: tuple[float, ...]
    apply: Callable[[Image, float], Changed]


def _warped(grey: Image, about_origin: Floats, centre: Floats | None = None) -> Changed:
    height, width = grey.shape
    shift = np.eye(3)
    shift[:2, 2] = ((width - 1) / 2, (height - 1) / 2) if centre is None else centre
    homography = shift @ about_origin @ np.linalg.inv(shift)
    return Changed(warp_perspective(grey, homography, (width, height)), homography)


def rotated(grey: Image, degrees: float) -> Changed:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return _warped(grey, np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]))


def zoomed(grey: Image, zoom: float, centre: Floats | None = None) -> Changed:
    """Enlarged about `centre`, which stays where it is, within the same frame."""
    return _warped(grey, np.diag([zoom, zoom, 1.0]), centre)


def slanted(grey: Image, degrees: float) -> Changed:
    """Turned about its upright axis, before a camera that stands twice its longer side away."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return _warped(grey, np.array([[cos, 0, 0], [0, 1, 0], [sin / (2 * max(grey.shape)), 0, 1]]))


def _in_place(values: Floats) -> Changed:
    return Changed(np.rint(values).clip(0, 255).astype(np.uint8), np.eye(3))


def relit(grey: Image, gain: float) -> Changed:
    return _in_place(grey * float(gain))


def noisy(grey: Image, sigma: float) -> Changed:
    return _in_place(grey + np.random.default_rng(0).normal(0, sigma, grey.shape))


CHANGES = (
    Change("Rotation", "rotation, degrees", "turned by {:g}°", tuple(range(0, 181, 15)), rotated),
    Change("Scale", "zoom", "zoomed {:g}×", (1, 1.2, 1.4, 1.7, 2, 2.5, 3, 3.5, 4), zoomed),
    Change(
        "Perspective",
        "change of viewpoint, degrees",
        "seen from {:g}° aside",
        tuple(range(0, 71, 10)),
        slanted,
    ),
    Change(
        "Light",
        "brightness, times the original",
        "{:g} times as bright",
        (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3),
        relit,
    ),
    Change(
        "Noise",
        "σ of the noise, grey levels",
        "with noise of σ = {:g}",
        (0, 2, 5, 10, 15, 20, 30, 40),
        noisy,
    ),
)
