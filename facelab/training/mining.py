"""Hard negatives: the background windows that the cascade so far mistakes for the object."""

from collections.abc import Generator, Sequence
from contextlib import closing

import numpy as np

from facelab.arrays import Image
from facelab.cascade.detector import Search
from facelab.cascade.model import ACCEPT_ALL
from facelab.cascade.native_detector import NativeDetector
from facelab.threads import ordered_map
from facelab.training.augment import view
from facelab.training.steps import Checkpoint, Progress

_SCALE_FACTOR = 1.2  # coarser than detection, whose neighbouring levels give near-copies
_VIEWS_TO_SHARE = 500  # no view gives more than its share of this many, so negatives are varied
_MOST_LAPS = 48  # over the backgrounds for one stage; further views would only repeat them


class Miner:
    """Runs the scanner over ever new views of the backgrounds, carrying on where it left off."""

    def __init__(self, backgrounds: Sequence[Image], seed: Sequence[int]) -> None:
        self._backgrounds, self._seed = backgrounds, seed
        self._order = np.random.default_rng(seed).permutation(len(backgrounds))
        self._next_view = 0
        self.false_alarm_rate = 1.0
        """The share of windows that passed in the latest search."""

    def mine(
        self, model: Checkpoint, wanted: int, budget: float
    ) -> Generator[Progress, None, Image]:
        """Up to `wanted` windows as (n, h, w), from views of at most `budget` pixels in all."""
        scanned = model if model.stages else Checkpoint(model.window, (ACCEPT_ALL,))
        detector = NativeDetector(scanned.cascade())
        width, height = model.window
        quota = -(-wanted // min(_VIEWS_TO_SHARE, 2 * len(self._backgrounds)))

        def search(number: int) -> tuple[list[Image], int, int, int]:
            rng = np.random.default_rng([*self._seed, number])
            lap, place = divmod(number, len(self._order))
            grey = view(self._backgrounds[self._order[place]], lap, rng)
            sizes = Search(_SCALE_FACTOR, min_size=width / _SCALE_FACTOR ** rng.random())
            bands = list(detector.scan(grey, sizes))
            starts = np.cumsum([0] + [len(band.rows) for band in bands])
            windows = []
            for pick in rng.choice(starts[-1], min(quota, starts[-1]), replace=False):
                index = np.searchsorted(starts, pick, "right") - 1
                band, within = bands[index], pick - starts[index]
                place_in_level = band.rows[within], band.columns[within]
                windows.append(band.level.pixels(band.source, *place_in_level, width, height))
            return windows, grey.size, starts[-1], sum(band.depths.size for band in bands)

        found: list[Image] = []
        spent = passed = examined = 0
        last_view = self._next_view + _MOST_LAPS * len(self._order)
        with closing(ordered_map(search, range(self._next_view, last_view))) as views:
            for windows, pixels, accepted, seen in views:
                self._next_view += 1
                found += windows
                spent, passed, examined = spent + pixels, passed + accepted, examined + seen
                yield Progress("Mining hard negatives", min(len(found), wanted), wanted)
                if len(found) >= wanted or spent >= budget:
                    break
        self.false_alarm_rate = passed / max(examined, 1)
        return np.array(found[:wanted], np.uint8).reshape(-1, height, width)
