import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelab.twoview.geometry import epipolar_segment, transfer

TEN_ROWS_DOWN = np.array([[0, 0, 0], [0, 0, -1], [0, 1, 10.0]])


@pytest.mark.parametrize(("source", "row"), [(1, 40), (2, 20)])
def test_an_epipolar_line_spans_the_picture(source, row):
    ends = epipolar_segment(TEN_ROWS_DOWN, (5, 30), (100, 200, 3), source)
    assert sorted(ends.tolist()) == [[-0.5, row], [199.5, row]]


def test_no_segment_outside_the_picture_or_for_the_epipole():
    assert epipolar_segment(TEN_ROWS_DOWN, (5, 95), (100, 200)) is None
    forward = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 0.0]])
    assert epipolar_segment(forward, (0, 0), (100, 200)) is None


@given(st.floats(0, 199), st.floats(0, 99), st.floats(0, np.pi))
def test_segment_ends_lie_on_the_line_and_on_the_outline(x, y, angle):
    line = np.array([np.cos(angle), np.sin(angle), -x * np.cos(angle) - y * np.sin(angle)])
    ends = epipolar_segment(np.outer(line, [0, 0, 1]), (0, 0), (100, 200))
    assert ends @ line[:2] + line[2] == pytest.approx([0, 0], abs=1e-9)
    assert np.abs((ends - (99.5, 49.5)) / (100, 50)).max(axis=1) == pytest.approx([1, 1])


def test_transfer_there_and_back_and_to_infinity():
    homography = np.array([[2, 0, 4], [0, 2, 0], [0.25, 0, 1]])
    assert transfer(homography, (4, 3)) == pytest.approx([6, 3])
    assert transfer(homography, [(6, 3)], source=2)[0] == pytest.approx([4, 3])
    assert not np.isfinite(transfer(homography, (-4, 3))).any()
