"""The late stages: `python -m benchmarks.recipes.verifiers WORK [NAME ...]`.

Tilted faces are turned upright and shown to the frontal verifier, so they need none of their own.
"""

import json
import math
import sys
from pathlib import Path

import numpy as np

from benchmarks import face_data
from benchmarks.recipes.cascades import TILT, cascade, view_rows
from facelab.arrays import Image
from facelab.cascade.channels import PATCH
from facelab.cascade.forest import Frames
from facelab.cascade.model import Cascade
from facelab.cascade.model_file import cascade_entry, read_cascade
from facelab.cascade.patches import cut_patches
from facelab.files import write_text
from facelab.streams import finish
from facelab.training.dataset import Split
from facelab.training.degrade import degraded, scraps
from facelab.training.steps import Progress
from facelab.training.tree_search import Effort
from facelab.training.verifying import Schedule, false_alarms, train_verifier

ZOOMS = {"frontal": 1.35, "profile": 1.2}  # the profiles' photographs show little round the face
_EFFORT = Effort(depth=3, candidates=1_200, drawn=6_000)
_SCHEDULES = {
    "frontal": Schedule((150, 1_700), 170_000, _EFFORT, 0.25),
    "profile": Schedule((120, 500), 70_000, _EFFORT, 0.3),
}
_LAPS = {"frontal": 10, "profile": 4}
_COPIES = {"frontal": 8, "profile": 16}


def _patches(name: str, copies: int, rng: np.random.Generator, near: bool = True) -> Image:
    """Faces framed as a cascade's windows frame them, or else so far off as to be false alarms."""
    rows = view_rows(name, "train")
    if name == "frontal":
        turned = face_data.face_rows("train", "profile")
        rows += 2 * [row for row in turned if row["view"] == "three-quarter"]
    rows *= copies
    count, middle = len(rows), (face_data.CELL - face_data.FACE_BOX) / 2
    boxes = np.tile([middle, middle, face_data.FACE_BOX, face_data.FACE_BOX], (count, 1))
    frames = Frames.of(boxes, np.radians(rng.normal(0, 8, count).clip(-20, 20)))
    if name == "frontal":
        frames = frames._replace(flips=rng.choice([-1.0, 1.0], count))
    shifts, zooms = rng.normal(0, 0.035, (count, 2)), np.exp(rng.normal(0, 0.075, count))
    if not near:
        shifts, zooms = rng.uniform(-0.3, 0.3, (count, 2)), rng.uniform(0.35, 0.55, count)
    maps = frames.moved(shifts, zooms).maps(ZOOMS[name])
    stretch = np.exp(rng.normal(0, 0.04, (count, 1)))
    maps[:, :, 2] += maps[:, :, 0] * (1 - stretch) * (PATCH - 1) / 2
    maps[:, :, 0] *= stretch
    crops = face_data.crops_on_backgrounds(rows, rng)
    return cut_patches(crops, np.arange(count), maps, (PATCH, PATCH))


def report(step: Progress) -> None:
    if step.done == step.total:
        print(step.activity, step.total, flush=True)


def verifier(work: Path, name: str) -> Cascade:
    path = work / f"{name}-verifier.json"
    if not path.exists():
        rng, zoom = np.random.default_rng(0), ZOOMS[name]
        split = Split(np.empty((0, 1, 1), np.uint8), face_data.backgrounds("train"))
        searches = [(name, 0.0, range(_LAPS[name]))] + [
            ("tilted", math.radians(TILT), range(1))
        ] * (name == "frontal")
        pool = [
            finish(false_alarms(cascade(work, view).cascade, split, zoom, roll, laps), report)
            for view, roll, laps in searches
        ]
        covers = scraps(split.backgrounds, 5_000, PATCH, rng)
        # Degraded alike, so that blur or noise never becomes a sign of a face.
        negatives = degraded(np.concatenate([*pool, _patches(name, 1, rng, near=False)]), 0.4, [2])
        objects = degraded(_patches(name, _COPIES[name], rng), 1.0, [3], covers)
        print(f"{len(objects):,} faces, {len(negatives):,} negatives", flush=True)
        trained = finish(train_verifier(objects, negatives, _SCHEDULES[name]), report)
        write_text(path, json.dumps(cascade_entry(trained)))
    return read_cascade(json.loads(path.read_bytes()))


if __name__ == "__main__":
    for wanted in sys.argv[2:] or ZOOMS:
        verifier(Path(sys.argv[1]), wanted)
