"""Smile, glasses and the gender label: `python -m benchmarks.recipes.attributes WORK`."""

import sys
from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import face_data
from benchmarks.recipes.locator import true_points
from facelab.arrays import Bools, Floats
from facelab.cascade.forest import forest
from facelab.faces.attributes import Attribute, Region, save_attribute
from facelab.faces.locating import face_frames
from facelab.training.attributes import AttributeSettings, Examples, attribute_rounds

YES = {"smile": "1", "glasses": "1", "gender": "f"}
_NAMES = {
    "smile": ("smile", ("no smile", "smile")),
    "glasses": ("glasses", ("no glasses", "glasses")),
    "gender": ("gender, as annotators labelled it", ("labelled male", "labelled female")),
}
_COMMON = AttributeSettings(rounds=300, samples=40_000, candidates=800, shrinkage=0.2)
_SETTINGS = {
    "smile": [replace(_COMMON, region=r) for r in (Region(0.95), Region(0.6, 0.22))],
    "glasses": [replace(_COMMON, region=r) for r in (Region(0.8, -0.15), Region(0.45, -0.15))],
    "gender": [
        replace(_COMMON, region=r, rounds=600, shrinkage=0.3)
        for r in (Region(1.35), Region(0.85), Region(0.6, -0.18), Region(0.6, 0.22))
    ],
}


def labelled_rows(name: str, split: str) -> list[face_data.Row]:
    return [row for row in face_data.face_rows(split, with_lfw=True) if row[name]]


def _examples(name: str, split: str) -> Examples:
    rows = labelled_rows(name, split)
    answers = np.array([row[name] == YES[name] for row in rows])
    return Examples(face_data.crops(rows), face_frames(true_points(rows)), answers)


def train(work: Path, name: str) -> None:
    training, validation = _examples(name, "train"), _examples(name, "val")
    stages = []
    for settings in _SETTINGS[name]:
        (last,) = deque(attribute_rounds(training, validation, settings), maxlen=1)
        right = last.validation.labels * last.validation_scores > 0
        print(name, settings.region, f"{last.validation.balance @ right:.1%}", flush=True)
        stages.append(last.model.stages[0])
    regions = tuple(settings.region for settings in _SETTINGS[name])
    attribute = Attribute(*_NAMES[name], regions, forest(*stages))
    # Trees learn the rarer answer's few faces by heart, which biases them against new ones.
    scores = attribute.score_aligned(validation.pictures, validation.faces)
    threshold = _fairest(scores, validation.answers)
    trees = forest(*(stage._replace(threshold=threshold) for stage in stages))
    save_attribute(work / f"{name}.json", replace(attribute, trees=trees))


def _fairest(scores: Floats, answers: Bools) -> float:
    """The best threshold for balanced accuracy, on a curve smoothed not to fit single faces."""
    thresholds = np.linspace(-2, 2, 81)
    says_yes = (1 + np.tanh((scores - thresholds[:, None]) / 0.4)) / 2
    return float(
        thresholds[np.argmax(says_yes[:, answers].mean(1) - says_yes[:, ~answers].mean(1))]
    )


if __name__ == "__main__":
    for wanted in sys.argv[2:] or YES:
        train(Path(sys.argv[1]), wanted)
