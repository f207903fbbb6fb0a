"""The steps of a training run. The window, the command line and the tests all read them."""

from dataclasses import dataclass
from typing import TypeAlias

from facelab.arrays import Floats
from facelab.boosting.loop import Round
from facelab.cascade.model import Cascade, Node, Stage
from facelab.cascade.native_detector import NativeDetector
from facelab.training.samples import MIN_DEVIATION, Samples


@dataclass(frozen=True)
class Progress:
    """Work between rounds, such as reading files or mining."""

    activity: str
    done: int
    total: int


@dataclass(frozen=True)
class Checkpoint:
    """The model as it stands after some round. The last stage may still be growing."""

    window: tuple[int, int]
    stages: tuple[Stage, ...]

    def cascade(self) -> Cascade:
        return Cascade(*self.window, self.stages, MIN_DEVIATION, carries_score=True)


@dataclass(frozen=True, eq=False)
class RoundDone:
    round: Round[Node]
    model: Checkpoint
    training: Samples
    validation: Samples
    validation_scores: Floats
    hit_rate: float  # at the last stage's threshold, on the training samples that reach it
    false_alarm_rate: float


@dataclass(frozen=True)
class StageDone:
    model: Checkpoint
    hit_rate: float  # of the whole cascade so far, on validation objects
    false_alarm_rate: float  # of the whole cascade so far, per background window

    def summary(self) -> str:
        stages = self.model.stages
        return (
            f"Stage {len(stages)}: {len(stages[-1].trees)} features. The cascade now passes "
            f"{self.hit_rate:.1%} of validation objects and {self.odds} background windows."
        )

    @property
    def odds(self) -> str:
        return f"1 in {1 / self.false_alarm_rate:,.0f}" if self.false_alarm_rate else "no"


@dataclass(frozen=True)
class Finished:
    detector: NativeDetector
    reason: str


Step: TypeAlias = Progress | RoundDone | StageDone | Finished
