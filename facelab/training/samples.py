"""Labelled windows, and the features' merits on them."""

from dataclasses import dataclass

import numpy as np

from facelab.arrays import Bools, Floats, Ints
from facelab.cascade.features import as_rectangles
from facelab.cascade.model import STAGE_TOLERANCE, Cascade, Node
from facelab.cascade.stack import Stack
from facelab.threads import ordered_map, shares
from facelab.training import search_kernel

_LEAST_TASK, _LARGEST_TASK = 200_000, 2_500_000  # feature values


@dataclass(frozen=True, eq=False)
class Samples:
    stack: Stack
    labels: Floats  # +1 for the object, −1 for background
    lbp: bool = False

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def balance(self) -> Floats:
        """Weights that sum to 1, half for each class."""
        objects = self.labels > 0
        return np.where(objects, 0.5 / int(objects.sum()), 0.5 / int((~objects).sum()))

    def subset(self, indices: Ints) -> "Samples":
        return Samples(self.stack.subset(indices), self.labels[indices], self.lbp)

    def values(self, rects: Ints) -> Floats:
        """(features, samples): each feature's contrast-normalised response, or its LBP code."""
        values = np.empty((len(rects), len(self.stack.scales)), np.float32)
        search_kernel.respond(self.stack.table, self.stack.scales, rects, self.lbp, values)
        return values[:, : len(self)]

    def response(self, node: Node) -> Floats:
        response: Floats = self.values(as_rectangles(node.feature)[None])[0]
        return response

    def judge(self, cascade: Cascade) -> tuple[Bools, Floats]:
        """Which samples the scanner would accept, and the scores that a next stage starts from."""
        sums = self.stack.sums(cascade)
        if cascade.carries_score:
            sums = np.cumsum(sums, axis=0)
        alive = self.lively(cascade.min_deviation)
        for scores, stage in zip(sums, cascade.stages, strict=True):
            alive &= passes(scores, stage.threshold)
        return alive, sums[-1] * cascade.carries_score

    def lively(self, min_deviation: float) -> Bools:
        """Which samples have contrast enough for the scanner to examine them."""
        width, height = self.stack.window
        scales = self.stack.scales[: len(self)].astype(float)
        lively: Bools = (scales * ((width - 2) * (height - 2)) < 1 / min_deviation) | self.lbp
        return lively

    def rate(
        self, rects: Ints, members: Ints, pairs: Floats, criterion: int
    ) -> tuple[Floats, Floats]:
        """Each feature's merit and threshold, as `search_kernel.rate` defines them."""
        merits, thresholds = np.empty(len(rects)), np.zeros(len(rects), np.float32)
        table, scales = self.stack.table, self.stack.scales
        weighing = members.astype(np.uint32), np.ascontiguousarray(pairs), criterion

        def rate_part(part: slice) -> None:
            outputs = merits[part], thresholds[part]
            search_kernel.rate(table, scales, rects[part], self.lbp, *weighing, *outputs)

        sizes = (max(1, size // len(self)) for size in (_LEAST_TASK, _LARGEST_TASK))
        list(ordered_map(rate_part, shares(len(rects), *sizes)))
        return merits, thresholds


def passes(scores: Floats, threshold: float) -> Bools:
    return scores >= float(np.float32(threshold) - np.float32(STAGE_TOLERANCE))


def as_pairs(gradients: Floats, curvatures: Floats) -> Floats:
    """(n, 2) negative and positive weights, whose difference is the gradient."""
    pairs = np.empty((len(gradients), 2))
    np.subtract(curvatures, gradients, out=pairs[:, 0])
    np.add(curvatures, gradients, out=pairs[:, 1])
    pairs *= 0.5
    return pairs
