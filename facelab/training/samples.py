"""Labelled windows, held so that features can be tried on all of them at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from facelab import lanes
from facelab.arrays import Bools, Floats, Image, Ints
from facelab.boosting.stumps import Stump
from facelab.cascade.features import as_rectangles
from facelab.cascade.model import STAGE_TOLERANCE, Node, Stage
from facelab.threads import ordered_map, thread_count
from facelab.training import search_kernel

MIN_DEVIATION = 2.0
"""Grey levels. Low, so that dark faces are examined; flat sky and paper still are not."""

_TASK_SIZE = 8_000_000  # feature values: a few milliseconds of work


@dataclass(frozen=True, eq=False)
class Samples:
    labels: Floats  # +1 for the object, −1 for background
    table: Ints  # integral images as [y, x, sample], the last sample repeated to fill the lanes
    scales: Floats  # 1 / (area × standard deviation), exactly as the scanner finds it

    @classmethod
    def of(cls, windows: Image, labels: Floats) -> "Samples":
        """`windows` is (n, h, w)."""
        pixels = np.ascontiguousarray(windows[_filled(np.arange(len(windows)))].transpose(1, 2, 0))
        height, width, count = pixels.shape
        table = np.zeros((height + 1, width + 1, count), np.int32)
        total, squares = np.zeros(count), np.zeros(count)
        for y, row in enumerate(pixels):
            running = np.zeros(count, np.int32)
            for x in range(width):
                running += row[x]
                np.add(table[y, x + 1], running, out=table[y + 1, x + 1])
            if 0 < y < height - 1:
                total += row[1:-1].sum(axis=0, dtype=np.int32)
                squares += np.square(row[1:-1], dtype=np.uint16).sum(axis=0, dtype=np.int32)
        spread = (height - 2) * (width - 2) * squares - total * total
        return cls(labels, table, (1 / np.sqrt(np.maximum(spread, 1))).astype(np.float32))

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def window(self) -> tuple[int, int]:
        return self.table.shape[1] - 1, self.table.shape[0] - 1

    def subset(self, indices: Ints) -> "Samples":
        filled = _filled(indices)
        table = self.table.take(filled, axis=2, mode="clip")
        return Samples(self.labels[indices], table, self.scales[filled])

    def pixels(self, indices: Ints) -> Image:
        """The windows themselves, as (n, h, w)."""
        windows = np.diff(np.diff(self.table[:, :, indices], axis=0), axis=1)
        return np.ascontiguousarray(windows.transpose(2, 0, 1), np.uint8)

    def values(self, rects: Ints) -> Floats:
        """(features, samples): each feature's contrast-normalised response."""
        values = np.empty((len(rects), len(self.scales)), np.float32)
        search_kernel.respond(self.table, self.scales, rects, values)
        return values[:, : len(self)]

    def response(self, node: Node) -> Floats:
        response: Floats = self.values(as_rectangles(node.feature)[None])[0]
        return response

    def votes(self, node: Node) -> Floats:
        return Stump(0, node.threshold, *node.votes).votes(self.response(node))

    def judge(self, stages: Iterable[Stage]) -> tuple[Bools, Floats]:
        """Which samples the scanner would let through the stages, and their carried scores."""
        width, height = self.window
        deviations = 1 / (self.scales[: len(self)].astype(float) * (width - 2) * (height - 2))
        alive, scores = deviations > MIN_DEVIATION, np.zeros(len(self))
        for stage in stages:
            for votes in ordered_map(self.votes, stage.nodes):
                scores += votes
            alive &= passes(scores, stage.threshold)
        return alive, scores

    def rate(self, rects: Ints, weights: Floats, least_squares: bool) -> tuple[Floats, Floats]:
        """Each feature's merit and threshold, as `search_kernel.rate` defines them."""
        classes = np.zeros(len(self.scales), np.uint8)
        classes[: len(self)] = (self.labels > 0) * search_kernel.BINS
        weights = np.array(weights, np.float64)
        merits, thresholds = np.empty(len(rects)), np.zeros(len(rects), np.float32)
        threads = thread_count()
        tasks = threads * (1 + len(rects) * len(self) // (_TASK_SIZE * threads))

        def rate_part(ends: tuple[int, int]) -> None:
            part = slice(*ends)
            inputs = self.table, self.scales, rects[part], classes, weights, least_squares
            search_kernel.rate(*inputs, merits[part], thresholds[part])

        list(ordered_map(rate_part, pairwise(len(rects) * k // tasks for k in range(tasks + 1))))
        return merits, thresholds


def passes(scores: Floats, threshold: float) -> Bools:
    return scores >= float(np.float32(threshold) - np.float32(STAGE_TOLERANCE))


def _filled(indices: Ints) -> Ints:
    return np.concatenate([indices, np.repeat(indices[-1:], -len(indices) % lanes.WIDTH)])
