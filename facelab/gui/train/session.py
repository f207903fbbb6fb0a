"""One training run as the window holds it: advanced on request, with every round remembered."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

from facelab.training.calibration import calibrated
from facelab.training.dataset import Dataset
from facelab.training.report import RoundReport, report
from facelab.training.run import saved_to
from facelab.training.settings import Settings
from facelab.training.steps import Checkpoint, Finished, Progress, RoundDone, StageDone
from facelab.training.trainer import training_steps


def new_run_folder() -> Path:
    """Where a run on the user's own pictures is kept, so that closing the window loses nothing."""
    now = time.time()
    name = time.strftime("%Y-%m-%d %H.%M.%S", time.localtime(now)) + f"{now % 1:.3f}"[1:]
    return user_data_path("facelab", appauthor=False) / "runs" / name


@dataclass(eq=False)
class Session:
    """Only the worker's thread appends to the lists, so the window may read them at any time."""

    data: Dataset
    settings: Settings
    folder: Path | None
    rounds: list[RoundReport] = field(default_factory=list)
    stages: list[StageDone] = field(default_factory=list)
    result: Finished | None = None
    wanted: int = 1
    """The number of rounds after which `advance` stops."""

    def __post_init__(self) -> None:
        steps = training_steps(self.data, self.settings)
        self._steps = saved_to(self.folder, steps) if self.folder else steps

    def advance(self) -> Iterator[Progress | None]:
        """Train on from where the last call stopped. None means that there is more to show."""
        while len(self.rounds) < self.wanted and (step := next(self._steps, None)):
            if isinstance(step, RoundDone):
                self.rounds.append(report(step))
            elif isinstance(step, StageDone):
                self.stages.append(step)
            elif isinstance(step, Finished):
                self.result = step
            yield step if isinstance(step, Progress) else None

    def detector_at(self, model: Checkpoint) -> Iterator[Progress | Finished]:
        """The detector as it stood after some round."""
        if self.result and model is self.rounds[-1].model:
            yield self.result
        else:
            yield Finished((yield from calibrated(model, self.data)), "")
