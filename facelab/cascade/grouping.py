"""From the many windows that a cascade accepts round an object to one box for it."""

import numpy as np

from facelab.arrays import Bools, Floats, Ints
from facelab.kernels import inlined, kernel

_LINK_DISTANCE = 0.2  # OpenCV's share of a box's size
_CLOSE_OVERLAP = 0.45  # intersection over union of a window that counts towards a box
_CLAIMED_OVERLAP = 0.55  # share of the smaller window, above which the stronger one silences it
_BITS = 21  # of each coordinate in a sorting key


def group_by_neighbours(boxes: Ints, margins: Floats, min_neighbors: int) -> tuple[Ints, Floats]:
    """Group as OpenCV's `groupRectangles` does.

    The score is the number of windows, plus a fraction that grows with the best one's margin.
    """
    confidence = margins / (1 + margins)
    if min_neighbors == 0:
        return boxes, 1 + confidence
    keys = (boxes[:, 2] << 2 * _BITS) + (boxes[:, 1] << _BITS) + boxes[:, 0]
    order = np.argsort(keys)
    boxes = boxes[order]
    roots = np.arange(len(boxes))
    _link(boxes, keys[order], roots)
    _, group, counts = np.unique(roots, return_inverse=True, return_counts=True)
    totals, best = np.zeros((len(counts), 4), np.int64), np.zeros(len(counts))
    np.add.at(totals, group, boxes)
    np.maximum.at(best, group, confidence[order])
    shares = np.float32(1) / counts.astype(np.float32)
    means = np.rint(totals.astype(np.float32) * shares[:, None]).astype(np.int64)
    kept = np.flatnonzero(counts > min_neighbors)
    kept = kept[np.argsort(means[kept, 0], kind="stable")]
    nested = np.zeros(len(kept), np.bool_)
    _mark_nested(means[kept], means[kept, 0], counts[kept], nested)
    return means[kept[~nested]], (counts + best)[kept[~nested]]


def merge_by_score(boxes: Ints, margins: Floats) -> tuple[Ints, Floats, Ints]:
    """Let the best window claim those it overlaps, then the best that is left, and so on.

    Returns each group's box (its close windows averaged by evidence), its evidence (their summed
    squared margins), and their number.
    """
    evidence = np.square(margins) + 1e-9
    leaders, close = claims(boxes, evidence)
    _, group, counts = np.unique(leaders[close], return_inverse=True, return_counts=True)
    totals = np.zeros((len(counts), 4))
    np.add.at(totals, group, boxes[close] * evidence[close, None])
    summed = np.bincount(group, evidence[close], len(counts)).astype(float)
    return np.rint(totals / summed[:, None]).astype(np.int64), summed, counts


def claims(boxes: Ints, scores: Floats) -> tuple[Ints, Bools]:
    """For each box, the best one that claims it (perhaps itself), and whether the two are close."""
    by_x = np.argsort(boxes[:, 0], kind="stable")
    leaders, close = np.full(len(boxes), -1), np.zeros(len(boxes), np.bool_)
    best_first = np.argsort(-scores[by_x], kind="stable")
    _claim(boxes[by_x], boxes[by_x, 0], best_first, leaders, close)
    back = np.argsort(by_x)
    return by_x[leaders][back], close[back]


@inlined
def _first_at_least(keys: Ints, key: int, low: int) -> int:
    high = len(keys)
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def _root(parents: Ints, index: int) -> int:
    while parents[index] != index:
        parents[index] = parents[parents[index]]
        index = parents[index]
    return index


@inlined
def _smaller(a: int, b: int) -> int:
    return a if a < b else b


@kernel
def _link(boxes: Ints, keys: Ints, roots: Ints) -> None:
    """Connected components of boxes sorted by (w, y, x), leaping over those that are too far."""
    for i in range(len(boxes)):
        x, y, w, h = boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3]
        reach = int(_LINK_DISTANCE * (w + h) * 0.5) + 1
        j = i + 1
        while j < len(boxes) and boxes[j, 2] <= w + 2 * reach:
            u, v, other_w, other_h = boxes[j, 0], boxes[j, 1], boxes[j, 2], boxes[j, 3]
            if abs(v - y) > reach or abs(u - x) > reach:
                if v > y + reach:
                    other_w, v = other_w + 1, y - reach
                elif v < y - reach:
                    v = y - reach
                elif u > x + reach:
                    v += 1
                key = (other_w << 2 * _BITS) + (v << _BITS) + x - reach
                j = _first_at_least(keys, key, j + 1)
                continue
            limit = _LINK_DISTANCE * (w + _smaller(h, other_h)) * 0.5
            near = abs(u - x) <= limit and abs(u + other_w - x - w) <= limit
            if near and abs(v - y) <= limit and abs(v + other_h - y - h) <= limit:
                roots[_root(roots, j)] = _root(roots, i)
            j += 1
    for i in range(len(boxes)):
        roots[i] = _root(roots, i)


@kernel
def _mark_nested(boxes: Ints, lefts: Ints, counts: Ints, nested: Bools) -> None:
    """Mark the groups, sorted by x, that lie inside a better supported one."""
    for outer in range(len(boxes)):
        x, y, w, h = boxes[outer, 0], boxes[outer, 1], boxes[outer, 2], boxes[outer, 3]
        dx, dy = round(w * _LINK_DISTANCE), round(h * _LINK_DISTANCE)
        right, bottom = x + w + dx, y + h + dy
        for i in range(_first_at_least(lefts, x - dx, 0), _first_at_least(lefts, right, 0)):
            u, v = boxes[i, 0], boxes[i, 1]
            inside = v >= y - dy and u + boxes[i, 2] <= right and v + boxes[i, 3] <= bottom
            weaker = counts[i] < 3 or (counts[outer] > 3 and counts[outer] > counts[i])
            if inside and weaker and i != outer:
                nested[i] = True


@kernel
def _claim(boxes: Ints, lefts: Ints, best_first: Ints, leaders: Ints, close: Bools) -> None:
    for leader in best_first:
        if leaders[leader] >= 0:
            continue
        x, y, w, h = boxes[leader, 0], boxes[leader, 1], boxes[leader, 2], boxes[leader, 3]
        # A window more than some three times as wide is another object, even if it covers this.
        for i in range(_first_at_least(lefts, x - 2 * w, 0), _first_at_least(lefts, x + w, 0)):
            u, v, other_w, other_h = boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3]
            across = _smaller(x + w, u + other_w) + _smaller(-x, -u)
            down = _smaller(y + h, v + other_h) + _smaller(-y, -v)
            if leaders[i] >= 0 or across <= 0 or down <= 0 or other_w > 3 * w:
                continue
            shared, area, other_area = across * down, w * h, other_w * other_h
            if shared > _CLAIMED_OVERLAP * _smaller(area, other_area):
                leaders[i] = leader
                close[i] = shared > _CLOSE_OVERLAP * (area + other_area - shared)
