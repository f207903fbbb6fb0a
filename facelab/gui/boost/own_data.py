"""What the user brings: painted points and an opened table."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from facelab.arrays import Floats
from facelab.boosting.problems import REACH
from facelab.errors import InputError
from facelab.training.data.sheet import MOST_ROWS, Sheet

_SPACING, _ERASER = 0.08, 0.15


class OwnData:
    def __init__(self) -> None:
        self.points: Floats = np.empty((0, 3))  # x, y and the label; replaced, never changed
        self.sheet: Sheet | None = None
        self.path: Path | None = None

    def paint(self, brush: str, place: tuple[float, float]) -> bool:
        """Use the brush at a place in the unit square, and say whether that changed anything."""
        before, xy = len(self.points), (2 * np.array(place) - 1) * REACH
        distances = np.hypot(*(self.points[:, :2] - xy).T)
        label = 1 if brush == "blue" else -1
        if brush == "erase":
            self.points = self.points[distances > _ERASER]
        elif not (distances[self.points[:, 2] == label] < _SPACING).any():
            self.points = np.vstack((self.points, (*xy, label)))
        return len(self.points) != before

    def inputs(self) -> dict[str, Any]:
        return {"points": self.points, **(vars(self.sheet) if self.sheet else {})}

    def restore(self, inputs: Mapping[str, Any]) -> None:
        points, sheet = np.asarray(inputs.get("points", np.empty((0, 3))), float), None
        if not (
            points.shape[1:] == (3,)
            and len(points) <= MOST_ROWS
            and (np.abs(points[:, :2]) <= REACH).all()
            and (np.abs(points[:, 2]) == 1).all()
        ):
            raise InputError("the painted points are not rows of x, y and a label of ±1")
        if "values" in inputs:
            categories = [list(kinds) for kinds in inputs["categories"]]
            sheet = Sheet(list(inputs["names"]), np.asarray(inputs["values"], float), categories)
        self.points = points
        if sheet:
            self.sheet, self.path = sheet, None
