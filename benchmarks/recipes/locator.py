"""The locators of eyes, nose and mouth: `python -m benchmarks.recipes.locator WORK`."""

import sys
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks import face_data
from facelab.arrays import Floats
from facelab.cascade.channels import PATCH, channel_stack
from facelab.cascade.forest import Frames, forest
from facelab.cascade.model import Stage
from facelab.cascade.patches import cut_patches
from facelab.faces.locating import FLIPS, PARTS, Level, face_frames, locator_json
from facelab.files import write_text
from facelab.training.degrade import degraded
from facelab.training.forests import regression_rounds
from facelab.training.samples import Samples
from facelab.training.tree_search import Effort

_COLUMNS = "left_eye", "right_eye", "nose", "mouth_left", "mouth_right"
# Patch size and the spread of its centre in face widths, of its roll in degrees; trees per part.
_LEVELS = (
    (1.0, 0.075, 11, (70, 50, 50)),
    (0.7, 0.035, 5, (110, 60, 80)),
    (0.5, 0.018, 4, (170, 60, 90)),
)
_SAMPLES = 70_000
_EFFORT = Effort(depth=3, candidates=600, drawn=5_000)


def true_points(rows: Sequence[face_data.Row]) -> Floats:
    return np.array([[(row[f"{c}_x"], row[f"{c}_y"]) for c in _COLUMNS] for row in rows], float)


def _part(part: int, level: int, rows: Sequence[face_data.Row]) -> list[Stage]:
    zoom, spread, roll, trees = _LEVELS[level]
    rng = np.random.default_rng([level, part])
    truth = true_points(rows)
    owners = np.resize(rng.permutation(len(rows)), _SAMPLES)
    points = rng.choice(np.flatnonzero(part == PARTS), _SAMPLES)
    flips = rng.choice([-1.0, 1.0], _SAMPLES) if part == 1 else FLIPS[points]
    faces = face_frames(truth[owners])
    sides = faces.sides * zoom * np.exp(rng.normal(0, 0.06 + 0.3 * spread, _SAMPLES))
    turned = faces.rolls + np.radians(rng.normal(0, roll, _SAMPLES))
    # A few starts are twice as far off, as the level before leaves some.
    steps = rng.normal(0, spread / zoom, (_SAMPLES, 2)) * rng.choice([1, 1, 1, 1.8], (_SAMPLES, 1))
    frames = Frames(truth[owners, points], sides, turned, flips).moved(-steps)
    patches = cut_patches(face_data.crops(rows), owners, frames.maps(1), (PATCH, PATCH))
    samples = Samples(channel_stack(degraded(patches, 0.5, [level, part])), np.ones(_SAMPLES))
    stages = []
    for axis in range(2):
        rounds = regression_rounds(samples, steps[:, axis], _EFFORT, 0.3, axis)
        grown = list(islice(rounds, trees[part]))
        stages.append(Stage(tuple(tree for tree, _ in grown), 0.0))
        print(
            f"level {level} part {part}: off by {np.abs(grown[-1][1]).mean() * zoom:.4f}",
            flush=True,
        )
    return stages


def main(work: Path) -> None:
    rows = face_data.face_rows("train", with_lfw=True)
    sharp = [row for row in rows if float(row["src_scale"]) >= 1.1]
    levels = []
    for level, (zoom, *_) in enumerate(_LEVELS):
        stages = [s for part in range(3) for s in _part(part, level, sharp if level else rows)]
        levels.append(Level(zoom, forest(*stages)))
    write_text(work / "locator.json", locator_json(levels))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
