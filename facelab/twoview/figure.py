"""A matched pair as one picture, for saving."""

import numpy as np

from facelab.arrays import Image
from facelab.media import drawing
from facelab.media.pixels import to_rgb
from facelab.twoview.pair import Pair

_GAP = 8
_CAPTION_HEIGHT = 24


def match_figure(pair: Pair) -> Image:
    """The working pictures side by side: corners as dots, inliers joined, outliers crossed out."""
    left, right = (copy.grey for copy in pair.working)
    offset = left.shape[1] + _GAP
    height = max(len(left), len(right)) + _CAPTION_HEIGHT
    canvas = np.full((height, offset + right.shape[1]), 255, np.uint8)
    canvas[: len(left), : left.shape[1]] = left
    canvas[: len(right), offset:] = right
    figure = to_rgb(canvas)

    first = pair.working[0].to_working(pair.corners1.xy)
    second = pair.working[1].to_working(pair.corners2.xy) + np.array([offset, 0])
    for xy in (*first, *second):
        drawing.draw_ring(figure, xy, 1, drawing.YELLOW)
    for (i, j), inlier in zip(pair.matches.indices, pair.fit.inliers, strict=True):
        if inlier:
            drawing.draw_line(figure, first[i], second[j], drawing.SKY_BLUE)
        for xy in (first[i], second[j]):
            if inlier:
                drawing.draw_ring(figure, xy, 4, drawing.SKY_BLUE)
            else:
                drawing.draw_cross(figure, xy, 4, drawing.VERMILION)
    drawing.draw_label(figure, 0, height, f"{pair.summary()}. Rings: inliers. Crosses: outliers.")
    return figure
