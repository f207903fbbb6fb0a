import numpy as np
import pytest

from facelab import load_image, match_images
from facelab.media import drawing
from facelab.media.samples import STEREO_PAIR
from facelab.twoview.figure import match_figure


def test_outliers_are_marked_where_they_lie_in_a_reduced_picture():
    pair = match_images(*map(load_image, STEREO_PAIR), working_size=400)
    figure = match_figure(pair).astype(int)
    x, y = np.rint(pair.working[0].to_working(pair.xy1[~pair.fit.inliers])).astype(int).T
    assert np.mean(figure[y, x, 0] - figure[y, x, 2] > 50) > 0.7


@pytest.mark.parametrize("box", [(20, 40, 50, 50), (0.4, -0.3, 50, 50)])
def test_a_box_is_outlined_and_its_label_stays_in_the_picture(box):
    plain, labelled = np.zeros((2, 100, 120, 3), np.uint8)
    drawing.draw_box(plain, box)
    drawing.draw_box(labelled, box, "3.5")
    x, y = round(box[0]), round(box[1])
    assert tuple(plain[y + 49, x + 49]) == drawing.SKY_BLUE
    assert not plain[y + 25, x + 25].any()
    assert np.count_nonzero((plain != labelled).any(axis=2)) > 200
