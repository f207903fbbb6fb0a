"""The steps of a training run. The window, the command line and the tests all read them."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from facelab.arrays import Floats, Image
from facelab.boosting.loop import Round
from facelab.cascade.model import ACCEPT_ALL, Cascade, Stage, Tree
from facelab.cascade.native_detector import NativeDetector
from facelab.training.samples import Samples
from facelab.training.settings import Settings


@dataclass(frozen=True)
class Progress:
    """Work between rounds, such as reading files."""

    activity: str
    done: int
    total: int


@dataclass(frozen=True)
class Mining(Progress):
    latest: list[Image] = field(compare=False)  # a few of the windows just found


@dataclass(frozen=True)
class Checkpoint:
    """The model as it stands after some round. The last stage may still be growing."""

    window: tuple[int, int]
    settings: Settings
    stages: tuple[Stage, ...] = ()

    def plus(self, stage: Stage) -> "Checkpoint":
        return replace(self, stages=(*self.stages, stage))

    def cascade(self) -> Cascade:
        """With no stage yet, one that accepts every window that has some contrast."""
        settings = self.settings
        lbp = settings.features == "lbp" and bool(self.stages)
        stages = self.stages or (ACCEPT_ALL,)
        return Cascade(*self.window, stages, settings.min_deviation, settings.soft, lbp)


@dataclass(frozen=True, eq=False)
class RoundDone:
    round: Round[Tree]
    model: Checkpoint
    training: Samples
    validation: Samples
    validation_scores: Floats
    hit_rate: float  # at the last stage's threshold, on the training samples that reach it
    false_alarm_rate: float


class Stock(NamedTuple):
    """All that a supply of negatives needs to carry on exactly where it was."""

    negatives: Image  # (n, h, w) that pass the stages so far
    next_view: int = 0
    false_alarm_rate: float = 1.0  # per window, in the latest search


@dataclass(frozen=True, eq=False)
class StageDone:
    model: Checkpoint
    hit_rate: float  # of the whole cascade so far, on validation objects
    false_alarm_rate: float  # of the whole cascade so far, per validation background window
    mined: Image  # some of the windows that fool it
    stocks: tuple[Stock, ...] = ()  # for training and for validation

    def summary(self) -> str:
        stages = self.model.stages
        size = len(stages[-1].nodes)
        return (
            f"Stage {len(stages)}: {size} feature{'s' * (size > 1)}. The cascade now passes "
            f"{self.hit_rate:.1%} of validation objects and {self.odds} background windows."
        )

    @property
    def odds(self) -> str:
        return f"1 in {1 / self.false_alarm_rate:,.0f}" if self.false_alarm_rate else "no"


@dataclass(frozen=True)
class Finished:
    detector: NativeDetector
    reason: str  # why it stopped, and what to do next


Step: TypeAlias = Progress | RoundDone | StageDone | Finished
