"""The scanned cascades: `python -m benchmarks.recipes.cascades WORK [NAME ...]`.

Three are short and forgiving, and only propose windows to a verifier. `opencv` stands alone, and is
the one that OpenCV can load.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import face_data
from facelab.arrays import Image
from facelab.cascade.native_detector import NativeDetector
from facelab.cascade.patches import cut_patches
from facelab.training.augment import to_crop
from facelab.training.data.source import DataSource
from facelab.training.degrade import degraded
from facelab.training.run import Run
from facelab.training.run_folder import holds_run
from facelab.training.settings import Settings
from facelab.training.steps import StageDone

TILT = 30  # degrees, clockwise
_PROPOSER = Settings(
    features="core",
    objects=40_000,
    hard_negatives=20_000,
    mirror=False,
    rounds=120,
    stages=20,
    hit_rate=0.9988,
    false_alarm_rate=0.52,
    final_false_alarm_rate=2.5e-4,
    candidates=4_000,
    mining_megapixels=300,
)
SETTINGS = {
    "frontal": _PROPOSER,
    "tilted": replace(
        _PROPOSER, hit_rate=0.996, false_alarm_rate=0.45, final_false_alarm_rate=1.5e-4
    ),
    "profile": replace(_PROPOSER, hit_rate=0.996, false_alarm_rate=0.45),
    "opencv": replace(
        _PROPOSER,
        soft=False,
        depth=2,
        stages=22,
        rounds=150,
        hit_rate=0.998,
        false_alarm_rate=0.45,
        final_false_alarm_rate=0,
        hard_negatives=12_000,
        candidates=2_000,
        mining_megapixels=1_000,
        min_deviation=10,
    ),
}


def view_rows(name: str, split: str) -> list[face_data.Row]:
    side = face_data.face_rows(split, "profile")
    if name == "profile":
        # Most are tight studio crops; the few from everyday photographs count three times.
        return side + 2 * [row for row in side if row["source"] != "cfp"]
    return face_data.face_rows(split)


def varied_crops(name: str, split: str) -> Image:
    """Mirrored, rolled and degraded copies, which the trainer then jitters."""
    rng = np.random.default_rng([0, split == "val"])
    rows = view_rows(name, split) * (8 if name == "profile" else 2)
    count, cell = len(rows), (face_data.CELL,) * 2
    flips = np.where((np.arange(count) < count // 2) | (name == "profile"), 1.0, -1.0)
    roll = np.radians(
        rng.uniform(-12, 12, count) - TILT if name == "tilted" else rng.normal(0, 4, count)
    )
    roll *= flips if name == "tilted" else 1  # or mirroring would reverse the tilt
    maps = to_crop(
        cell, cell, np.exp(rng.uniform(-0.04, 0.04, count)), roll, flips, np.zeros((count, 2))
    )
    turned = cut_patches(face_data.crops_on_backgrounds(rows, rng), np.arange(count), maps, cell)
    return degraded(turned, 0.4, [1, split == "val"])


def cascade(work: Path, name: str) -> NativeDetector:
    folder = work / name
    run = Run.open(folder) if holds_run(folder) else None
    if not (run and run.result):
        data = face_data.dataset(varied_crops(name, "train"), varied_crops(name, "val"))
        run = run or Run.new(DataSource(()), data, SETTINGS[name], folder)
        run.data = data
        for step in run.events():
            if isinstance(step, StageDone):
                print(name, step.summary(), flush=True)
    assert run.result is not None
    return run.result.detector


if __name__ == "__main__":
    for wanted in sys.argv[2:] or SETTINGS:
        cascade(Path(sys.argv[1]), wanted)
