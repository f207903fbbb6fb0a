"""Tightening a soft cascade after training, by multiple-instance pruning (Zhang and Viola, 2007).

Training keeps nearly every window on an object, yet one window is enough to find it. Thresholds
that keep only that much reject the background far sooner.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from facelab.arrays import Image, Ints
from facelab.cascade.model import Cascade, Stage
from facelab.cascade.stack import Stack

_FIRST_STAGE, _GROWTH = 4, 1.3


def pruned(cascade: Cascade, windows: Image, owners: Ints, loss: float) -> Cascade:
    """The same trees in shorter stages, which lose a share `loss` of the objects in all.

    `windows` are accepted ones, and `owners` numbers the object that each lies on.
    """
    trees = [tree for stage in cascade.stages for tree in stage.trees]
    ends = [0]
    while ends[-1] < len(trees):
        ends.append(min(len(trees), max(ends[-1] + _FIRST_STAGE, round(ends[-1] * _GROWTH))))
    stages = [Stage(tuple(trees[a:b]), 0.0) for a, b in pairwise(ends)]
    sums = Stack.of(windows).sums(replace(cascade, stages=tuple(stages)))
    _, owners = np.unique(owners, return_inverse=True)
    objects, alive = int(owners.max()) + 1, np.ones(len(owners), bool)
    # A loss buys most where most windows are still alive, so the early stages get more of it.
    shares = np.cumsum(0.9 ** np.arange(len(stages)))
    for index, scores in enumerate(np.cumsum(sums, axis=0)):
        best = np.full(objects, -np.inf)
        np.maximum.at(best, owners[alive], scores[alive])
        lost = max(int(loss * objects * shares[index] / shares[-1]), int(np.isinf(best).sum()))
        threshold = float(np.float32(np.partition(best, lost)[lost] - 1e-4))
        stages[index] = stages[index]._replace(threshold=threshold)
        alive &= scores >= threshold
    return replace(cascade, stages=tuple(stages))
