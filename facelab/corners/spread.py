"""Choosing corners from all over a picture."""

import numpy as np

from facelab.corners.harris import Corners

_POINTS_PER_CELL = 5
_CROWDING_PENALTY = 3.0


def spread_out(corners: Corners, count: int) -> Corners:
    """`count` of the corners, strongest first, with less favour for those in crowded places.

    The very strongest corners gather on a tree against the sky, or on one wall, and then say
    little about the geometry of the rest.
    """
    if len(corners) <= count:
        return corners
    area = np.prod(np.ptp(corners.xy, axis=0) + 1)
    column, row = (corners.xy // np.sqrt(area * _POINTS_PER_CELL / count)).astype(np.int64).T
    cells = row * (column.max() + 1) + column
    by_cell = np.argsort(cells, kind="stable")
    stronger_in_cell = np.empty(len(corners))
    stronger_in_cell[by_cell] = np.arange(len(corners)) - np.searchsorted(
        cells[by_cell], cells[by_cell]
    )
    merit = corners.strengths / (1 + stronger_in_cell) ** _CROWDING_PENALTY
    return corners.take(np.sort(np.argsort(-merit, kind="stable")[:count]))
