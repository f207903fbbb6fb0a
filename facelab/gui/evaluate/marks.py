"""The labels and detections that are drawn over a picture."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from facelab.gui.theme import GREEN, ORANGE, SKY, WHITE, YELLOW
from facelab.gui.widgets.painting import outline, tag
from facelab.gui.widgets.picture_view import PictureView
from facelab.training.data.labels import Mistake
from facelab.training.evaluation.result import Judged

KEY = "Dashed boxes are labels, and solid ones are detections."
_MOST_BOXES = 200
_MOST_TAGS = 20
_TAGGED_WIDTH = 36  # screen pixels; the scores of smaller hits would bury the mistakes


def look_of(mistake: Mistake) -> tuple[str, bool]:
    """A colour, and whether the line is dashed."""
    return (YELLOW, True) if mistake.missed else (ORANGE, False)


def draw_judged(
    painter: QPainter, view: PictureView, judged: Judged, threshold: float, chosen: Mistake | None
) -> None:
    marks = []  # the box, its colour, whether it is dashed, and its tag
    for label, score in zip(judged.labels, judged.found_at, strict=True):
        found = (GREEN, "") if score >= threshold else (YELLOW, "missed")
        colour, text = (WHITE, "ignored") if label.ignore else found
        marks.append((label[:4], colour, True, text))
    false = judged.false
    for index in np.flatnonzero(judged.scores >= threshold):
        box, score = tuple(judged.boxes[index]), f"{judged.scores[index]:.2f}"
        hit = SKY, score if box[2] * view.scale >= _TAGGED_WIDTH else ""
        colour, text = (ORANGE, f"false {score}") if false[index] else hit
        marks.append((box, colour, False, text))
    place = chosen.box[:4] if chosen else None
    marks.sort(key=lambda mark: mark[0] != place)
    for box, colour, dashed, _ in reversed(marks[:_MOST_BOXES]):
        on_screen = view.box_on_screen(box)
        outline(painter, on_screen, colour, dashed)
        if box == place:
            outline(painter, on_screen.adjusted(-5, -5, 5, 5), WHITE)
    for box, colour, _, text in reversed([mark for mark in marks if mark[3]][:_MOST_TAGS]):
        if (on_screen := view.box_on_screen(box)).intersects(view.rect()):
            tag(painter, on_screen.topLeft() - QPointF(1, 0), text, colour)
