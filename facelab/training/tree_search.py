"""Stumps and shallow trees of rectangle features, found at a small part of a full search's cost."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from facelab.arrays import Bools, Floats, Ints
from facelab.cascade.features import FeatureSpace, as_feature
from facelab.cascade.model import Node, Tree
from facelab.training import search_kernel
from facelab.training.samples import Samples, as_pairs
from facelab.training.search_kernel import CODES, LEAST_ERROR, LEAST_NORMALISER

_FINALISTS, _CHILDREN, _GENERATIONS = 16, 12, 3
_WORN = 0.6  # share of a draw's effective size at which it is replaced
_LONGEST_USE = 48  # leaves; longer, and the search would begin to fit the draw itself
_FEWEST_TO_SPLIT = 16
_LARGEST_VOTE = 3.0


@dataclass(frozen=True)
class Effort:
    depth: int = 1
    candidates: int = 2_000  # random features tried for each node
    drawn: int = 4_000  # samples that they are tried on
    weight_trim: float = 1.0  # the search leaves out the lightest samples beyond this share


class TreeSearch:
    """Random features are tried on samples drawn by weight, and the best are nudged uphill.

    The finalists, and every threshold and vote, are then judged on all the samples.
    """

    def __init__(
        self,
        samples: Samples,
        space: FeatureSpace,
        criterion: int,
        effort: Effort,
        rng: np.random.Generator,
    ) -> None:
        self._samples, self._space, self._criterion = samples, space, criterion
        self._effort, self._rng = effort, rng
        self._drawn, self._subset = np.arange(len(samples)), samples
        self._boosts: Floats = np.ones(len(samples))  # how many each drawn sample stands for
        self._fresh_size, self._uses = np.inf, 0

    def fit(self, weights: Floats, curvatures: Floats | None = None) -> tuple[Tree, Floats]:
        pairs = as_pairs(
            weights * self._samples.labels, weights if curvatures is None else curvatures
        )
        return self.fit_pairs(pairs, weights)

    def fit_pairs(self, pairs: Floats, weights: Floats) -> tuple[Tree, Floats]:
        """`fit`, for any gradients and curvatures. `weights` only steer the draw."""
        tree, leaves = self._grow(pairs, weights)
        negative, positive = (np.bincount(leaves, side, 2 * len(tree)) for side in pairs.T)
        if self._criterion == LEAST_ERROR:
            votes = np.where(positive > negative, 1.0, -1.0)
        elif self._criterion == LEAST_NORMALISER:
            smoothing = 1 / len(weights)  # as Schapire and Singer (1999) advise
            votes = 0.5 * np.log((positive + smoothing) / (negative + smoothing))
        else:
            votes = (positive - negative) / (positive + negative + 1e-12)
        votes = np.clip(votes, -_LARGEST_VOTE, _LARGEST_VOTE).astype(np.float32).astype(float)
        sides = votes.reshape(-1, 2).tolist()
        voting = tuple(
            node._replace(votes=(a, b)) for node, (a, b) in zip(tree, sides, strict=True)
        )
        return voting, votes[leaves]

    def _grow(self, pairs: Floats, importance: Floats) -> tuple[Tree, Ints]:
        """A tree without votes, and each sample's leaf: 2 × its node's number, plus 1 if right."""
        self._draw(importance)
        drawn_pairs = pairs[self._drawn] * self._boosts[:, None]
        nodes: list[Node] = []
        leaves = np.full(len(pairs), -1)
        waiting = deque([(-1, 1)])
        while waiting:
            leaf, depth = waiting.popleft()
            members = np.flatnonzero(leaves == leaf)
            drawn = np.flatnonzero(leaves[self._drawn] == leaf)
            own = pairs if leaf < 0 else pairs[members]
            if leaf >= 0:
                if len(drawn) < _FEWEST_TO_SPLIT or not own.any(axis=0).all():
                    continue
                parent, side = divmod(leaf, 2)
                left, right = nodes[parent].children
                nodes[parent] = nodes[parent]._replace(
                    children=(left, len(nodes)) if side else (len(nodes), right)
                )
            node, goes_right = self._split(self._finalists(drawn, drawn_pairs[drawn]), members, own)
            leaves[members] = 2 * len(nodes) + goes_right
            if depth < self._effort.depth:
                waiting += [(2 * len(nodes), depth + 1), (2 * len(nodes) + 1, depth + 1)]
            nodes.append(node)
        return tuple(nodes), leaves

    def _draw(self, weights: Floats) -> None:
        """Keep the last draw, reweighted, until the weights have drifted too far from it."""
        size, trim = self._effort.drawn, self._effort.weight_trim
        if len(weights) <= size and trim == 1:
            return
        self._uses += 1
        size_now = _effective_size(weights[self._drawn] * self._boosts)
        if (
            size_now > _WORN * self._fresh_size
            and self._uses * 2**self._effort.depth < _LONGEST_USE
        ):
            return
        self._uses = 0
        if trim < 1:
            ordered = np.sort(weights)
            lightest = ordered[np.searchsorted(np.cumsum(ordered), (1 - trim) * ordered.sum())]
            weights = np.where(weights >= lightest, weights, 0)
        running = np.cumsum(weights)
        marks = (np.arange(size) + self._rng.random()) / size * running[-1]
        self._drawn, counts = np.unique(np.searchsorted(running[:-1], marks), return_counts=True)
        self._subset = self._samples.subset(self._drawn)
        self._boosts = counts / size / (weights[self._drawn] / running[-1] + 1e-300)
        self._fresh_size = _effective_size(counts.astype(float))

    def _finalists(self, members: Ints, pairs: Floats) -> Ints:
        leaders: Ints = np.empty((0, 6), np.int32)
        leading: Floats = np.empty(0)
        fresh = self._space.random(self._effort.candidates, self._rng)
        for _ in range(1 + _GENERATIONS):
            merits, _ = self._subset.rate(
                self._space.rectangles(fresh), members, pairs, self._criterion
            )
            best = _highest(merits, 2 * _FINALISTS)
            # Equal merits are all but always the same feature, so this also drops the repeats.
            merits, first = np.unique(np.concatenate([leading, merits[best]]), return_index=True)
            leaders = np.concatenate([leaders, fresh[best]])[first[-_FINALISTS:]]
            leading = merits[-_FINALISTS:]
            fresh = self._space.nudged(np.repeat(leaders, _CHILDREN, axis=0), self._rng)
        return self._space.rectangles(leaders)

    def _split(self, rects: Ints, members: Ints, pairs: Floats) -> tuple[Node, Bools]:
        merits, thresholds = self._samples.rate(rects, members, pairs, self._criterion)
        best = int(np.argmax(merits))
        feature = as_feature(rects[best])
        values = self._samples.values(rects[best, None])[0, members]
        if not self._samples.lbp:
            return Node(feature, float(thresholds[best]), (0, 0)), values >= thresholds[best]
        codes = values.astype(int)
        goes_left = self._best_subset(codes, pairs)
        words = np.packbits(goes_left, bitorder="little").view("<i4")
        return Node(feature, 0.0, (0, 0), subset=tuple(words.tolist())), ~goes_left[codes]

    def _best_subset(self, codes: Ints, pairs: Floats) -> Bools:
        """The best subset is a run of the codes in order of their means (Breiman et al., 1984)."""
        histogram = np.stack([np.bincount(codes, side, CODES) for side in pairs.T], 1, dtype=float)
        # A code that no sample has is taken for background, as nearly every window is.
        means = (histogram[:, 1] - histogram[:, 0] - 1e-15) / (histogram.sum(axis=1) + 1e-15)
        order = np.argsort(means, kind="stable")
        negative, positive = histogram.sum(axis=0)
        _, cut = search_kernel.best_cut(histogram[order], negative, positive, self._criterion)
        return np.isin(np.arange(CODES), order[:cut])


def scaled(tree: Tree, alpha: float) -> Tree:
    """The tree with α folded into its votes, as the model holds them."""
    votes = (alpha * np.array([node.votes for node in tree])).astype(np.float32).tolist()
    return tuple(node._replace(votes=(a, b)) for node, (a, b) in zip(tree, votes, strict=True))


def _highest(merits: Floats, count: int) -> Ints:
    """The end of a stable argsort, without sorting the rest."""
    least = np.partition(merits, -count)[-count] if len(merits) > count else -np.inf
    among = np.flatnonzero(merits >= least)
    return among[np.argsort(merits[among], kind="stable")[-count:]]


def _effective_size(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (np.square(weights).sum() + 1e-300))
