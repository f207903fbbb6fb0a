"""The recipe of the shipped `frontal` model: `python -m benchmarks.train_frontal RUN`.

Copy RUN/model.json to resources/models/frontal.json to ship it.
"""

import sys
from pathlib import Path

from benchmarks.face_data import frontal_dataset
from facelab.training.data.source import DataSource
from facelab.training.run import Run
from facelab.training.settings import Settings
from facelab.training.steps import Finished, StageDone

SETTINGS = Settings(
    objects=50_000,
    hard_negatives=25_000,
    rounds=400,
    stages=24,
    hit_rate=0.998,
    false_alarm_rate=0.45,
    candidates=3_000,
    mining_megapixels=2_500,
    seed=0,
)

if __name__ == "__main__":
    for step in Run.new(DataSource(()), frontal_dataset(), SETTINGS, Path(sys.argv[1])).events():
        if isinstance(step, StageDone | Finished):
            print(step.summary() if isinstance(step, StageDone) else step.reason, flush=True)
