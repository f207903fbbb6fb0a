"""A RANSAC run kept trial by trial, to be played back."""

from dataclasses import dataclass, replace

import numpy as np

from facelab.arrays import Bools, Floats, Ints
from facelab.twoview.consensus import Candidate, Step
from facelab.twoview.ransac import Fit, ransac_steps
from facelab.twoview.settings import RansacOptions

MOST_TRIALS = 3000


@dataclass(frozen=True, eq=False)
class Run:
    options: RansacOptions
    steps: list[Step]
    fit: Fit
    supports: Ints
    """(trials, 2): how many points agree with each trial's hypothesis, and with the best so far."""

    @staticmethod
    def of(xy1: Floats, xy2: Floats | None, options: RansacOptions) -> "Run":
        """The textbook's RANSAC: samples drawn evenly, and no more of them than are needed."""
        options = replace(options, batch=1, ranked=False, min_trials=1, max_trials=MOST_TRIALS)
        *rest, fit = ransac_steps(xy1, xy2, options)
        assert isinstance(fit, Fit)
        steps = [step for step in rest if isinstance(step, Step)]
        supports = [(_support(step.hypothesis), _support(step.best)) for step in steps]
        return Run(options, steps, fit, np.array(supports, np.int64).reshape(-1, 2))

    def agreeing(self, trial: int) -> Bools:
        hypothesis = self.steps[trial].hypothesis
        return hypothesis.inliers if hypothesis else np.zeros(len(self.fit.inliers), bool)

    def matrices(self, trial: int) -> list[Floats | None]:
        """The trial's hypothesis, and the best so far."""
        step = self.steps[trial]
        candidates = step.hypothesis, step.best
        return [step.estimator.matrix(each.model) if each else None for each in candidates]


def _support(candidate: Candidate | None) -> int:
    return candidate.support if candidate else 0
