"""Boosted trees on gradient channels, and the framing of the patches that they look at."""

from typing import NamedTuple

import numpy as np

from facelab.arrays import Floats, Image
from facelab.cascade.channels import CELLS, CHANNELS, PATCH, channel_stack
from facelab.cascade.model import Cascade, Stage
from facelab.cascade.patches import cut_patches
from facelab.cascade.resample import Halvings
from facelab.errors import InputError
from facelab.lanes import WIDTH
from facelab.threads import ordered_map


def forest(*outputs: Stage) -> Cascade:
    """Each of its stages sums to one output."""
    return Cascade(CELLS, CELLS, outputs, min_deviation=1, channels=CHANNELS)


def checked_forest(cascade: Cascade, outputs: int) -> Cascade:
    shape = cascade.width, cascade.height, cascade.channels, len(cascade.stages), cascade.lbp
    if shape != (CELLS, CELLS, CHANNELS, outputs, False):
        raise InputError("its trees are not made for facelab's gradient channels")
    return cascade


def forest_sums(trees: Cascade, patches: Image) -> Floats:
    """(outputs, patches). A block at a time, whose channels stay in the cache."""
    blocks = [patches[start : start + WIDTH] for start in range(0, len(patches), WIDTH)]
    runs = [blocks[start : start + 8] for start in range(0, len(blocks), 8)]
    sums = ordered_map(lambda run: [channel_stack(b).sums(trees) for b in run], runs)
    return np.hstack([np.empty((len(trees.stages), 0)), *(block for run in sums for block in run)])


class Frames(NamedTuple):
    """Squares on a picture."""

    centres: Floats  # (n, 2)
    sides: Floats
    rolls: Floats  # radians, clockwise
    flips: Floats  # −1 to see the square mirrored, or else 1

    @classmethod
    def of(cls, boxes: Floats, roll: Floats | float = 0.0, flip: float = 1.0) -> "Frames":
        ones = np.ones(len(boxes))
        centres = boxes[:, :2] + (boxes[:, 2:] - 1) / 2
        return cls(centres, np.sqrt(boxes[:, 2] * boxes[:, 3]), roll * ones, flip * ones)

    @property
    def axes(self) -> Floats:
        """(n, 2, 2): takes a point of the square, from −½ to ½, to its offset in the picture."""
        cos, sin = self.sides * np.cos(self.rolls), self.sides * np.sin(self.rolls)
        return np.stack([cos * self.flips, -sin, sin * self.flips, cos], axis=1).reshape(-1, 2, 2)

    def maps(self, zoom: float, side: int = PATCH) -> Floats:
        """(n, 2, 3) from the pixels of a patch that shows `zoom` times the square."""
        linear = self.axes * (zoom / side)
        offset = self.centres - linear.sum(axis=2) * ((side - 1) / 2)
        return np.concatenate([linear, offset[:, :, None]], axis=2)

    def repeated(self, times: int) -> "Frames":
        return Frames(*(np.repeat(part, times, axis=0) for part in self))

    def moved(
        self, shifts: Floats, zooms: Floats | float = 1.0, turns: Floats | float = 0.0
    ) -> "Frames":
        """Shifts are in each square's own frame."""
        centres = self.centres + (self.axes * shifts[:, None]).sum(axis=2)
        return Frames(centres, self.sides * zooms, self.rolls + turns, self.flips)


def cut_frames(halvings: Halvings, frames: Frames, zoom: float, side: int = PATCH) -> Image:
    """Patches, each from the halving of the picture in which it is least aliased."""
    maps = frames.maps(zoom, side)
    height, width = halvings[0].shape
    wanted = np.log2(frames.sides * (1.2 * zoom / side))
    depths = np.clip(wanted, 0, max(0, np.log2(min(height, width)) - 1)).astype(int)
    patches = np.empty((len(maps), side, side), np.uint8)
    for depth in set(depths.tolist()):
        own, source = depths == depth, halvings[depth]
        ratio = np.array([source.shape[1] / width, source.shape[0] / height])
        reduced = maps[own] * ratio[:, None]
        reduced[:, :, 2] += (ratio - 1) / 2
        patches[own] = cut_patches(source[None], np.zeros(len(reduced), int), reduced, (side, side))
    return patches
