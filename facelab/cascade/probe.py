"""One window's way through the cascade: the answer to "why was this face missed?"."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from facelab.arrays import Floats, Image
from facelab.cascade.detector import accepted_windows
from facelab.cascade.model import Cascade
from facelab.cascade.program import packed, plane_for, program_for
from facelab.cascade.resample import SLACK, Halvings
from facelab.cascade.scan import GATED
from facelab.cascade.scan_kernel import SKIPPED, trace_window
from facelab.cascade.survey import Survey, Window
from facelab.cascade.verified_detector import VerifiedDetector, second_look, support


@dataclass(frozen=True, eq=False)
class Trace:
    """Every stage is evaluated, also those that the scanner would never have reached."""

    cascade: Cascade
    patch: Image  # what the cascade sees
    votes: list[Floats]  # for each stage, each weak classifier's
    scores: Floats  # each stage's sum
    thresholds: Floats
    deviation: float  # of the grey levels
    has_contrast: bool

    @property
    def stages_passed(self) -> int:
        return int(np.argmin(np.append(self.scores >= self.thresholds, False)))

    @property
    def accepted(self) -> bool:
        return self.has_contrast and self.stages_passed == len(self.scores)


def trace(cascade: Cascade, patch: Image) -> Trace:
    """Run the scanner's own arithmetic on one patch of the window's size."""
    program = program_for(cascade, plane_for(cascade.width), 1)
    roots = packed(cascade).roots_in_model_order
    votes, sums = np.empty(len(roots)), np.empty(len(cascade.stages))
    has_contrast = trace_window(
        np.pad(patch, ((0, 0), (0, SLACK))), tuple(program), roots, votes, sums
    )
    ends = np.cumsum([len(stage.trees) for stage in cascade.stages])
    return Trace(
        cascade,
        patch,
        votes=list(np.split(votes, ends[:-1])),
        scores=np.cumsum(sums) if cascade.carries_score else sums,
        thresholds=program.stages["threshold"],
        deviation=float(patch[1:-1, 1:-1].std()),
        has_contrast=has_contrast,
    )


def nearest_window(survey: Survey, box: Sequence[float]) -> Window | None:
    """The scanner's window most like x, y, w, h, at a size outside the search if need be."""
    widths = [level.box_size[0] for level in survey.depths] or [0]
    anything = replace(survey.search, min_size=0, max_size=0)
    others = survey.detector.levels(survey.grey.shape, anything)
    levels = [*survey.depths, *(o for o in others if not widths[-1] <= o.box_size[0] <= widths[0])]
    if not levels:
        return None
    x, y, width, height = box
    level = min(levels, key=lambda level: abs(math.log(level.box_size[0] / max(width, 1))))
    return Window(level, *level.grid_position(x + width / 2, y + height / 2))


def verdict(survey: Survey, window: Window, path: Trace) -> str:
    """What became of the window, and why, in plain words."""
    stages, passed = len(path.scores), path.stages_passed
    outcome = f"pass {passed} of {stages} stages" if path.has_contrast else "be too flat"
    if window.level not in survey.depths:
        return f"Never examined: its size is outside the search. It would {outcome}."
    if survey.depths[window.level][window.row, window.column] == GATED:
        return f"Never examined: the gate hid it. It would {outcome}."
    if not path.has_contrast:
        return (
            f"Too flat to be examined: its grey levels vary by {path.deviation:.1f}, and this "
            f"model asks for more than {path.cascade.min_deviation:g}."
        )
    if survey.depths[window.level][window.row, window.column] == SKIPPED:
        return "Jumped over: by OpenCV's rule, because its left neighbour failed the first stage."
    if not path.accepted:
        features = sum(len(votes) for votes in path.votes[: passed + 1])
        return (
            f"Stage {passed + 1} of {stages} said no, after {features:,} features: its score, "
            f"{path.scores[passed]:.2f}, is below its threshold, {path.thresholds[passed]:.2f}."
        )
    centre, boxes = window.box[:2] + window.box[2:] / 2, survey.detections.boxes
    if ((boxes[:, :2] <= centre) & (centre <= boxes[:, :2] + boxes[:, 2:])).all(axis=1).any():
        return f"All {stages} stages said yes, and the window lies in a detection."
    if isinstance(detector := survey.detector, VerifiedDetector):
        (score,) = second_look(detector.views[0], Halvings(survey.grey), window.box[None])
        score += support(window.box[None], *accepted_windows(survey.bands), survey.search)[0]
        needed = survey.search.min_score
        if score < needed:
            return (
                f"All {stages} stages said yes, but the closer look said no: it scores "
                f"{score:.1f} and needs {needed:.1f}."
            )
    return f"All {stages} stages said yes, but too few neighbours agree. Raise the sensitivity."
