"""Compiling the kernels ahead of need, by running each panel's work on a tiny input.

A panel's first job calls its own part too, so that the times it shows never include compiling.
"""

from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np

from facelab.arrays import Image
from facelab.attention.saliency import saliency
from facelab.cascade.channels import PATCH, channel_stack
from facelab.cascade.detector import Detector
from facelab.cascade.grouping import group_by_neighbours
from facelab.cascade.model import ACCEPT_ALL, Cascade
from facelab.cascade.native_detector import NativeDetector
from facelab.cascade.patches import cut_patches
from facelab.cascade.probe import trace
from facelab.cascade.resample import Halvings
from facelab.cascade.stack import Stack
from facelab.cascade.survey import survey
from facelab.cascade.verified_detector import VerifiedDetector, second_look
from facelab.training.exact_search import ExactSearch
from facelab.training.samples import Samples
from facelab.twoview.pair import match_images

_TINY = NativeDetector(Cascade(4, 4, (ACCEPT_ALL,), min_deviation=1))


def _noise(side: int) -> Image:
    return np.random.default_rng(0).integers(0, 256, (side, side), np.uint8)


@cache
def warm_matcher() -> None:
    match_images(_noise(120), _noise(120)[2:], max_points=40)


@cache
def warm_scanner() -> None:
    found = _TINY.detect(_noise(8), min_score=-np.inf)
    group_by_neighbours(found.boxes, np.ones(len(found)), 1)


@lru_cache(maxsize=4)
def warm_detector(detector: Detector) -> None:
    """Also packs the model for the kernels, which takes longer than a scan."""
    warm_scanner()
    detector.detect(_noise(2 * max(detector.cascade.width, detector.cascade.height)))
    for view in detector.views if isinstance(detector, VerifiedDetector) else ():
        second_look(view, Halvings(_noise(8)), np.array([[0, 0, 8, 8]]))


def warm_up() -> Iterator[object]:
    """Yields between kernels, so that closing the window need not wait for them all."""
    labels = np.array([1.0, -1.0])
    warm_matcher()
    yield None
    warm_scanner()
    yield None
    stack = Stack.of(cut_patches(_noise(8)[None], np.zeros(2, int), np.ones((2, 2, 3)), (4, 4)))
    yield stack.sums(_TINY.cascade)
    yield ExactSearch(Samples(stack, labels)).fit(np.full(2, 0.5))
    scanned = yield from survey(_TINY, _noise(8), _TINY.defaults)
    yield scanned.funnel
    yield scanned.attention()
    yield trace(_TINY.cascade, _noise(4))
    yield channel_stack(_noise(PATCH)[None])
    yield saliency(np.dstack([_noise(64)] * 3))
