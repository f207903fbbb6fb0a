import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from facelab.twoview.correlation import cut_patches, mutual_best


@given(st.integers(0, 1000), st.integers(3, 12))
def test_patches_are_bilinear_and_repeat_the_edges(seed, size):
    rng = np.random.default_rng(seed)
    grey, xy = rng.integers(0, 256, (20, 30), np.uint8), rng.uniform(0, (29, 19), (5, 2))
    grid = np.mgrid[:size, :size] - (size - 1) / 2
    for patch, (x, y) in zip(cut_patches(grey, xy, size), xy, strict=True):
        where = [grid[0] + y, grid[1] + x]
        expected = ndimage.map_coordinates(grey.astype(float), where, order=1, mode="nearest")
        assert patch == pytest.approx(expected, abs=1e-3)


@given(st.integers(1, 300), st.integers(1, 60), st.integers(3, 8))
def test_matches_are_the_mutual_maxima_of_pearsons_table(count1, count2, size):
    rng = np.random.default_rng(count1)
    first, second = (255 * rng.random((n, size, size), np.float32) for n in (count1, count2))
    table = np.corrcoef(first.reshape(count1, -1), second.reshape(count2, -1))[:count1, count1:]
    expected = [[i, j] for i, j in enumerate(table.argmax(axis=1)) if table[:, j].argmax() == i]
    matches = mutual_best(first, second)
    assert sorted(matches.indices.tolist()) == expected
    assert matches.scores == pytest.approx(table[*matches.indices.T], abs=1e-5)


def test_the_score_is_opencvs_and_ignores_gain_and_offset():
    first, second = 255 * np.random.default_rng(0).random((2, 1, 11, 11), np.float32)
    expected = cv2.matchTemplate(first[0], second[0], cv2.TM_CCOEFF_NORMED).item()
    assert mutual_best(first, 0.3 * second + 40).scores[0] == pytest.approx(expected, abs=1e-4)


def test_a_repeated_patch_is_matched_once_and_ranked_last():
    patches = 255 * np.random.default_rng(0).random((3, 5, 5), np.float32)[[0, 0, 1, 2]]
    matches = mutual_best(patches, patches)
    assert len(matches) == 3
    assert matches.indices[-1].tolist() == [0, 0]


def test_flat_patches_correlate_with_nothing():
    flat = np.full((2, 5, 5), 77, np.float32)
    assert len(mutual_best(flat, flat).at_least(0.1)) == 0
    assert len(mutual_best(flat[:0], flat)) == 0
