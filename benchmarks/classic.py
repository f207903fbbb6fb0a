"""Viola and Jones's single classifier of 200 features: `python -m benchmarks.classic`.

They found 95% of the faces at 1 false positive in 14,084 windows. This prints the ROC curve on the
validation faces, and on every window that the scanner examines in the validation backgrounds.
"""

import time
from dataclasses import replace

import numpy as np

from benchmarks.common import print_table
from benchmarks.face_data import frontal_dataset
from facelab.cascade.native_detector import NativeDetector
from facelab.cascade.stack import Stack
from facelab.training.augment import unjittered
from facelab.training.settings import PRESETS
from facelab.training.steps import Finished
from facelab.training.trainer import training_steps

HIT_RATES = 0.8, 0.9, 0.95, 0.97, 0.98, 0.99


def main() -> None:
    data, start = frontal_dataset(), time.perf_counter()
    (result,) = (s for s in training_steps(data, PRESETS["classic"]) if isinstance(s, Finished))
    cascade = result.detector.cascade
    print(f"{cascade.node_count} features train in {time.perf_counter() - start:.0f} s.\n")
    faces = unjittered(data.validation.crops, data.object_share, data.window, mirror=False)
    thresholds = np.quantile(
        Stack.of(faces).sums(cascade)[0], np.subtract(1, HIT_RATES), method="lower"
    )
    lenient = cascade.stages[0]._replace(threshold=float(thresholds[-1]))
    detector = NativeDetector(replace(cascade, stages=(lenient,)))
    windows, scores = 0, []
    for grey in data.validation.backgrounds:
        for band in detector.scan(grey, detector.defaults):
            windows += int((band.depths >= 0).sum())
            scores.append(band.margins + lenient.threshold)
    alarms = (np.concatenate(scores)[:, None] >= thresholds).sum(axis=0)
    rows = (
        (f"{h:.0%}", f"1 in {windows / n:,.0f}") for h, n in zip(HIT_RATES, alarms, strict=True)
    )
    print_table([f"of {len(faces):,} faces", f"of {windows:,} windows"], rows)


if __name__ == "__main__":
    main()
