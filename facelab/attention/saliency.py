"""The saliency map of Itti, Koch and Niebur (1998)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Bools, Floats
from facelab.attention.features import gabor_energies, opponents, pyramid
from facelab.attention.filters import enlarged, filtered, normalised, on_and_off
from facelab.errors import InputError
from facelab.media.pixels import checked, resize_area

_CELLS = 40  # along the map's longer side: the paper's scale 4 of a 640×480 picture
_CELL = 4  # pixels of the pyramid's first level
_PAIRS = [(centre, centre + delta) for centre in (0, 1, 2) for delta in (3, 4)]
_SMOOTHING = np.array([1, 2, 1], np.float32) / 4
_FOCUS = 1 / 12  # the radius of the focus of attention, in longer sides
_NOTHING = 1e-4  # saliency that is only rounding error
# The least responses that N(·) stretches to the full range.
_INTENSITY_FLOOR, _COLOUR_FLOOR, _ORIENTATION_FLOOR, _CONSPICUITY_FLOOR = 0.1, 0.3, 0.02, 1.0


class Fixation(NamedTuple):
    x: float  # in the picture's pixels
    y: float
    radius: float  # within which return is inhibited
    strength: float


@dataclass(frozen=True, eq=False)
class Maps:
    """Coarse maps that cover the picture. The first three add up to `total`, which peaks at 1."""

    shape: tuple[int, int]  # the picture's height and width
    intensity: Floats
    colour: Floats
    orientation: Floats
    total: Floats

    def fixations(self) -> Iterator[Fixation]:
        """Winner-take-all with inhibition of return, until nothing salient is left."""
        left, radius = self.total.copy(), _FOCUS * max(self.shape)
        ys, xs = (
            (np.arange(cells) + 0.5) * pixels / cells - 0.5
            for cells, pixels in zip(left.shape, self.shape, strict=True)
        )
        while (strength := float(left.max())) > 0:
            row, column = np.unravel_index(left.argmax(), left.shape)
            x, y = np.clip((xs[column], ys[row]), 0, np.subtract(self.shape[::-1], 1)).tolist()
            yield Fixation(x, y, radius, strength)
            left[np.hypot(xs - xs[column], ys[:, None] - ys[row]) <= radius] = 0

    def gate(self, share: float) -> Bools:
        """The most salient `share` of the cells. Ties are kept, so a blank map hides nothing."""
        if not 0 < share <= 1:
            raise InputError(f"the share to keep must be above 0 and at most 1, not {share}")
        kept: Bools = self.total >= np.quantile(self.total, 1 - share)
        return kept


def saliency(image: ArrayLike) -> Floats:
    """How much each pixel of a uint8 grey or RGB picture stands out: (h, w) float32 in [0, 1]."""
    maps = saliency_maps(image)
    full = enlarged(maps.total, *maps.shape)
    return np.clip(full, 0, 1, out=full)


def saliency_maps(image: ArrayLike) -> Maps:
    """Every picture is brought to one size first, so the result does not hang on its resolution."""
    pixels = checked(image)
    height, width = pixels.shape[:2]
    rows, columns = (max(1, round(_CELLS * side / max(height, width))) for side in (height, width))
    intensity, colours = opponents(resize_area(pixels, _CELL * columns, _CELL * rows))
    levels = pyramid(intensity)

    def summed(maps: Iterable[Floats], floor: float) -> Floats:
        total = np.zeros((rows, columns), np.float32)
        for each in maps:
            total += normalised(filtered(each, _SMOOTHING, _SMOOTHING, 1), floor)
        return total

    # On and off stay apart for colour, or red among green would be one strong bar among many.
    hues = (half for plane in colours for pair in _contrasts(pyramid(plane)) for half in pair)
    angles = (
        summed((on + off for on, off in _contrasts(energies)), _ORIENTATION_FLOOR)
        for energies in zip(*map(gabor_energies, levels), strict=True)
    )
    conspicuities = (
        summed((on + off for on, off in _contrasts(levels)), _INTENSITY_FLOOR),
        summed(hues, _COLOUR_FLOOR),
        np.sum([normalised(angle, _CONSPICUITY_FLOOR) for angle in angles], axis=0),
    )
    parts = np.stack([normalised(each, _CONSPICUITY_FLOOR) for each in conspicuities])
    peak = parts.sum(axis=0).max()
    parts *= 1 / peak if peak > _NOTHING else 0
    return Maps((height, width), parts[0], parts[1], parts[2], np.minimum(parts.sum(axis=0), 1))


def _contrasts(levels: Sequence[Floats]) -> Iterator[Floats]:
    """The six centre-surround differences, each as its on and off halves at the map's size."""
    for centre, surround in _PAIRS:
        fine = levels[centre]
        yield on_and_off(fine, enlarged(levels[surround], *fine.shape), _CELL >> centre)
