"""Two pictures brought together by their geometry: rectified by F, or blended by H."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Floats, Image
from facelab.errors import InputError
from facelab.media.pixels import checked, to_rgb
from facelab.media.warps import warp_perspective
from facelab.twoview.geometry import epipoles, homogeneous, outline, transfer
from facelab.twoview.points import checked_matches

Shape = tuple[int, ...]
Size = tuple[int, int]

_LONGEST_SIDE = 2400
_MARGIN = 1.5  # how far a canvas may reach beyond a picture, in that picture's longer sides
_WORST_DEPTH_RATIO = 20


def rectifying(
    fundamental: Floats, xy1: ArrayLike, xy2: ArrayLike, shapes: Sequence[Shape]
) -> tuple[Floats, Floats, Size]:
    """Homographies that put matching points on the same row, and their canvas's (width, height).

    `xy1` and `xy2` are inliers. At their centres both pictures keep their angles and coincide.
    """
    matches = checked_matches(xy1, xy2)
    if not len(matches[0]):
        raise InputError("rectifying needs at least one match")
    fundamental = _checked_matrix("F", fundamental, rank=2)
    for name, epipole, shape in zip(
        ("first", "second"), epipoles(fundamental), shapes, strict=True
    ):
        if epipole[2] and all(0 <= epipole[i] / epipole[2] < shape[1 - i] for i in (0, 1)):
            raise InputError(
                f"the epipole lies in the {name} picture, as when the camera moves forwards,"
                " so no homography can make the epipolar lines parallel"
            )
    maps, gradients = [], []
    for (row, depth), xy in zip(_row_maps(fundamental, shapes), matches, strict=True):
        centre = np.append(np.median(xy, axis=0), 1)
        row, depth = row / (depth @ centre), depth / (depth @ centre)
        gx, gy = (row - (row @ centre) * depth)[:2]
        maps.append(np.array([[gy, -gx, gx * centre[1] - gy * centre[0]], row, depth]))
        gradients.append((gx, gy))
    gain = np.copysign(np.prod(np.hypot(*np.transpose(gradients))) ** -0.5, gradients[0][1])
    maps = [np.diag([gain, gain, 1]) @ each for each in maps]
    corners = np.vstack([transfer(m, outline(s)) for m, s in zip(maps, shapes, strict=True)])
    centre = transfer(maps[0], np.median(matches[0], axis=0))
    reach = _MARGIN * max(max(shape[:2]) for shape in shapes)
    place, size = _canvas(np.clip(corners, centre - reach, centre + reach))
    return place @ maps[0], place @ maps[1], size


def _row_maps(fundamental: Floats, shapes: Sequence[Shape]) -> list[tuple[Floats, Floats]]:
    """The second and third rows of each homography.

    The third is the epipolar line that goes to infinity. Of all corresponding pairs of lines, this
    takes the one that stretches the pictures least, in the spirit of Loop and Zhang (1999).
    """
    to_unit = np.diag([1 / max(shapes[1][:2])] * 2 + [1])
    pencil = np.linalg.svd(np.linalg.solve(to_unit, fundamental))[0][:, :2].T
    turns = np.exp(1j * np.linspace(0, np.pi, 1440, endpoint=False))
    depths2, rows2 = (np.column_stack([t.real, t.imag]) @ pencil for t in (turns, 1j * turns))
    in_unit = np.linalg.solve(to_unit, fundamental)
    choices = (depths2 @ in_unit, -rows2 @ in_unit), (rows2 @ to_unit, depths2 @ to_unit)
    evenness = np.ones(len(turns))
    for (_, depths), shape in zip(choices, shapes, strict=True):
        at_corners = depths @ homogeneous(outline(shape)).T
        ratios = at_corners.min(axis=1) * at_corners.max(axis=1) / (at_corners**2).max(axis=1)
        evenness = np.minimum(evenness, ratios)
    best = evenness.argmax()
    if evenness[best] < 1 / _WORST_DEPTH_RATIO:
        raise InputError(
            "an epipole lies so near its picture that rectifying would stretch it beyond use"
        )
    return [(rows[best], depths[best]) for rows, depths in choices]


def rectified(
    image1: Image, image2: Image, fundamental: Floats, xy1: ArrayLike, xy2: ArrayLike
) -> tuple[Image, Image]:
    """Both pictures at one size, with matching points on the same row."""
    image1, image2 = checked(image1), checked(image2)
    first, second, size = rectifying(fundamental, xy1, xy2, (image1.shape, image2.shape))
    return warp_perspective(image1, first, size), warp_perspective(image2, second, size)


def mosaic(image1: Image, image2: Image, homography: Floats) -> Image:
    """Both pictures in the first one's plane, each fading out towards its edges."""
    images = [checked(image1), checked(image2)]
    if images[0].ndim != images[1].ndim:
        images = [to_rgb(image) for image in images]
    back = np.linalg.inv(_checked_matrix("H", homography, rank=3))
    ramps = [_ramp(image.shape) for image in images]
    # What lies beyond the first picture's horizon would come back mirrored, so it is left out.
    height, width = images[1].shape[:2]
    facing = np.copysign(1, back[2] @ (width / 2, height / 2, 1))
    a, b, c = facing * back[2]
    ramps[1] *= a * np.arange(width) + c > -b * np.arange(height)[:, None]
    frame, reach = outline(images[0].shape), _MARGIN * max(images[0].shape[:2])
    corners = facing * homogeneous(outline(images[1].shape)) @ back.T
    reached = corners[:, :2] / np.maximum(corners[:, 2:], 1e-9 * np.abs(corners).max())
    place, size = _canvas(np.vstack([frame, np.clip(reached, -reach, frame[2] + reach)]))

    maps = place, place @ back
    first, second = (warp_perspective(i, m, size) for i, m in zip(images, maps, strict=True))
    weights = [warp_perspective(r, m, size) for r, m in zip(ramps, maps, strict=True)]
    share = weights[1] / np.maximum(np.add(*weights, dtype=np.float32), 1)
    share = share if first.ndim == 2 else share[..., None]
    return np.asarray(first * (1 - share) + second * share + 0.5, np.uint8)


def _ramp(shape: Shape) -> Image:
    """A weight that rises from 1 at a picture's edges to 255 at its centre."""
    down, across = (
        np.rint(255 - 254 * np.abs(np.linspace(-1, 1, side))).astype(np.uint8) for side in shape[:2]
    )
    return np.asarray(np.minimum(down[:, None], across))


def _canvas(corners: Floats) -> tuple[Floats, Size]:
    """The map onto a canvas that holds these points, reduced if it would be large, and its size."""
    low, high = np.floor(corners.min(axis=0) + 0.501), np.ceil(corners.max(axis=0) - 0.501)
    sides = high - low + 1
    scale = min(1, _LONGEST_SIDE / sides.max())
    width, height = np.maximum(np.rint(scale * sides), 1)
    place = np.array([[scale, 0, -scale * low[0]], [0, scale, -scale * low[1]], [0, 0, 1]])
    return place, (int(width), int(height))


def _checked_matrix(name: str, matrix: ArrayLike, rank: int) -> Floats:
    values = np.asarray(matrix, dtype=np.float64)
    if values.shape != (3, 3) or not np.isfinite(values).all():
        raise InputError(f"{name} must be a 3x3 matrix of finite numbers")
    if np.linalg.matrix_rank(values) < rank:
        raise InputError(f"{name} is degenerate: it must have rank {rank}")
    return values
