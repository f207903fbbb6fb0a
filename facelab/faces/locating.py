"""Eyes, nose and mouth corners, by boosted regression trees on rectangle features.

Each level cuts a smaller patch round every point's last estimate, and its trees vote on the step
from there to the point. A right eye or mouth corner is seen mirrored, by the left one's trees.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Floats
from facelab.cascade.channels import PATCH
from facelab.cascade.forest import Frames, checked_forest, forest_sums
from facelab.cascade.model import Cascade
from facelab.cascade.model_file import cascade_entry, document_text, opened_document, read_cascade
from facelab.cascade.patches import cut_patches
from facelab.faces.portraits import FACE, Portraits, portraits
from facelab.files import RESOURCES

FORMAT, VERSION = "facelab-locator", 1
POINT_NAMES = "left eye", "right eye", "nose", "left mouth corner", "right mouth corner"
PART_NAMES = "eye", "nose", "mouth corner"
PARTS, FLIPS = np.array([0, 0, 1, 2, 2]), np.array([1.0, -1.0, 1.0, 1.0, -1.0])
MEAN_SHAPE = np.array([(-0.2, -0.185), (0.2, -0.185), (0, 0.055), (-0.18, 0.235), (0.18, 0.235)])
"""In face widths from the centre of an upright face's box."""

_TRIES = np.array([(0, 0.04), (-0.035, -0.02), (0.035, -0.02)])  # in patch widths; then averaged


class Level(NamedTuple):
    zoom: float  # its patches, in face widths
    trees: Cascade  # the x and then the y step of each part, in patch widths


@dataclass(frozen=True, eq=False)
class Locator:
    levels: tuple[Level, ...]

    def locate(self, faces: Portraits, start: Floats | None = None) -> Floats:
        """(n, 5, 2) in the portraits' own pixels, from the mean shape or from `start`."""
        points = mean_points(len(faces.pixels)) if start is None else start
        owners = np.repeat(np.arange(len(points)), 5 * len(_TRIES))
        parts = np.tile(np.repeat(PARTS, len(_TRIES)), len(points))
        tries = np.tile(_TRIES, (5 * len(points), 1))
        for zoom, trees in self.levels:
            frames = point_frames(points, zoom).repeated(len(_TRIES)).moved(tries)
            patches = cut_patches(faces.pixels, owners, frames.maps(1), (PATCH, PATCH))
            steps = forest_sums(trees, patches).reshape(3, 2, -1)[parts, :, np.arange(len(parts))]
            points = frames.moved(steps).centres.reshape(-1, 5, len(_TRIES), 2).mean(axis=2)
        return points


def mean_points(count: int) -> Floats:
    return np.tile(MEAN_SHAPE * FACE + Portraits.CENTRE, (count, 1, 1))


def face_frames(points: Floats) -> Frames:
    """The upright face boxes that best fit (n, 5, 2) points: a least-squares similarity."""
    outer = [0, 1, 3, 4]  # the nose swings too far as the head turns
    shape, seen = MEAN_SHAPE[outer] @ (1, 1j), points[:, outer] @ np.array([1, 1j])
    centred = shape - shape.mean()
    turn = (seen * centred.conj()).sum(axis=1) / np.square(abs(centred)).sum()
    centres = seen.mean(axis=1) - turn * shape.mean()
    xy = np.stack([centres.real, centres.imag], axis=1)
    return Frames(xy, np.abs(turn), np.angle(turn), np.ones(len(points)))


def point_frames(points: Floats, zoom: float) -> Frames:
    """The patch round each of the 5n points, turned and sized with its face."""
    faces = face_frames(points).repeated(5)
    return Frames(
        points.reshape(-1, 2), faces.sides * zoom, faces.rolls, np.tile(FLIPS, len(points))
    )


def locate_features(image: ArrayLike, boxes: ArrayLike, rolls: ArrayLike = 0.0) -> Floats:
    """Eyes, nose tip and mouth corners of faces that look roughly at the camera, as (n, 5, 2) x, y.

    The picture's left comes first. `boxes` is (n, 4) x, y, w, h. `rolls`, in degrees clockwise,
    such as a detection's, help with tilted heads.
    """
    faces = portraits(image, boxes, rolls)
    return (
        faces.to_picture(shipped_locator().locate(faces))
        if len(faces.pixels)
        else np.empty((0, 5, 2))
    )


@cache
def shipped_locator() -> Locator:
    with opened_document(
        (RESOURCES / "features" / "locator.json").read_bytes(), {FORMAT: VERSION}
    ) as document:
        return Locator(tuple(map(_read_level, document["levels"])))


def _read_level(entry: dict[str, Any]) -> Level:
    return Level(float(entry["zoom"]), checked_forest(read_cascade(entry), 2 * len(PART_NAMES)))


def locator_json(levels: Sequence[Level]) -> str:
    entries = [{"zoom": level.zoom} | cascade_entry(level.trees) for level in levels]
    return document_text(FORMAT, VERSION, {"levels": entries})
