"""Hard negatives: the background windows that the cascade so far mistakes for the object."""

import time
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from facelab.arrays import Image
from facelab.cascade.detector import Search
from facelab.cascade.native_detector import NativeDetector
from facelab.cascade.scan import Band, Level, plan_scan, run_scan
from facelab.threads import ordered_map
from facelab.training.dataset import Split
from facelab.training.steps import Checkpoint, Mining, Stock
from facelab.training.views import View, view

_SCALE_FACTOR = 1.2  # coarser than detection, whose neighbouring levels give near-copies
_WINDOWS_PER_PIXEL = 0.9  # in such a pyramid
_SMALLEST_QUOTA, _MOST_VIEWS_TO_SHARE = 8, 2_000
_MOST_LAPS = 48  # over the backgrounds for one stage; further views would only repeat them
_SHOWN = 24


class _Catch(NamedTuple):
    windows: list[Image]
    passed: float
    examined: int


def mine(
    split: Split,
    model: Checkpoint,
    stock: Stock,
    wanted: int,
    megapixels: float,
    seed: Sequence[int],
) -> Generator[Mining, None, Stock]:
    """Add up to `wanted` windows, from ever new views of the backgrounds.

    No view gives more than its quota, so that the negatives are varied. While false alarms are
    plentiful, a level or two of each view are enough to fill it.
    """
    detector, count = NativeDetector(model.cascade()), len(split.backgrounds)
    order = np.random.default_rng(seed).permutation(count)
    quota = max(_SMALLEST_QUOTA, -(-wanted // min(_MOST_VIEWS_TO_SHARE, 2 * count)))
    enough = 4 * quota / max(stock.false_alarm_rate, 1e-12)

    def search(number: int) -> _Catch:
        rng = np.random.default_rng([*seed, number])
        lap, place = divmod(number, count)
        seen = view(split, int(order[place]), lap, rng)
        sizes = Search(_SCALE_FACTOR, min_size=model.window[0] / _SCALE_FACTOR ** rng.random())
        levels = _some(list(detector.levels(seen.pixels.shape, sizes)), enough, rng)
        bands = run_scan(detector.cascade, plan_scan(detector.cascade, levels, 1), seen.pixels)
        return _catch(list(bands), seen, model.window, quota, rng)

    found: list[Image] = []
    passed, examined, start = 0.0, 0, time.perf_counter()
    number = stock.next_view
    with closing(ordered_map(search, range(number, number + _MOST_LAPS * count))) as catches:
        for catch in catches:
            number += 1
            found += catch.windows
            passed, examined = passed + catch.passed, examined + catch.examined
            activity = (
                f"Mining {examined / (time.perf_counter() - start) / 1e6:.0f} million windows/s"
            )
            yield Mining(activity, min(len(found), wanted), wanted, found[-_SHOWN:])
            if len(found) >= wanted or examined >= megapixels * 1e6 * _WINDOWS_PER_PIXEL:
                break
    mined = np.array(found[:wanted], np.uint8).reshape(-1, *model.window[::-1])
    return Stock(np.concatenate([stock.negatives, mined]), number, passed / max(examined, 1))


def _some(levels: list[Level], windows: float, rng: np.random.Generator) -> list[Level]:
    """Random levels that hold about so many windows. Small ones are cheap, and get their turn."""
    sizes = np.array([level.rows * level.columns for level in levels])
    order = np.argsort(rng.exponential(size=len(levels)) / np.sqrt(sizes))
    count = np.searchsorted(np.cumsum(sizes[order]), windows) + 1
    return [levels[index] for index in sorted(order[:count])]


def _catch(
    bands: list[Band], seen: View, window: tuple[int, int], quota: int, rng: np.random.Generator
) -> _Catch:
    starts = np.cumsum([0] + [len(band.rows) for band in bands])
    tried = min(starts[-1], quota * (4 if len(seen.boxes) else 1))
    picks = np.sort(rng.choice(starts[-1], tried, replace=False))
    windows: list[Image] = []
    for band, first, own in zip(
        bands, starts, np.split(picks, picks.searchsorted(starts[1:])), strict=False
    ):
        rows, columns = band.rows[own - first], band.columns[own - first]
        if len(seen.boxes):
            clear = seen.clear(band.level.boxes(rows, columns))
            rows, columns = rows[clear], columns[clear]
        if len(rows):
            windows += list(band.level.windows(band.source, rows, columns, window))
    kept = [windows[index] for index in rng.permutation(len(windows))[:quota]]
    passed = starts[-1] * len(windows) / max(tried, 1)
    return _Catch(kept, float(passed), sum(band.depths.size for band in bands))
