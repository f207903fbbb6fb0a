import colorsys
import math
from itertools import combinations

import cv2
import numpy as np
import pytest
from scipy import ndimage

import facelab
from facelab.attention.features import gabor_energies
from facelab.attention.filters import enlarged, filtered, normalised, on_and_off
from facelab.attention.saliency import saliency_maps
from facelab.attention.stimuli import Bar, bars
from facelab.errors import InputError
from tests.support import portrait


def hue(turns):
    return tuple(int(255 * value) for value in colorsys.hsv_to_rgb(turns % 1, 0.85, 0.9))


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("feature", ["colour", "orientation"])
def test_the_odd_bar_is_the_first_fixation(feature, seed):
    rng = np.random.default_rng(seed)
    turns, angle = rng.random(), rng.uniform(0, 180)
    if feature == "colour":
        odd = Bar(hue(turns + rng.uniform(1 / 6, 5 / 6)), angle)
    else:
        odd = Bar(hue(turns), angle + rng.uniform(30, 150))
    display = bars(Bar(hue(turns), angle), odd, seed)
    maps = saliency_maps(display.pixels)
    assert math.dist(next(maps.fixations())[:2], display.odd) < 25
    assert getattr(maps, feature).flat[maps.total.argmax()] > 1 / 3


@pytest.mark.parametrize("shape", [(1, 1), (2, 3, 3), (1, 900), (700, 2, 3), (9, 9, 1), (9, 9, 4)])
def test_any_shape_gives_a_map_and_a_blank_one_gives_zeros(shape):
    found = facelab.saliency(np.random.default_rng(0).integers(0, 256, shape, np.uint8))
    assert found.shape == shape[:2] and 0 <= found.min() <= found.max() <= 1
    for level in 0, 77, 255:
        blank = np.full(shape, level, np.uint8)
        maps = saliency_maps(blank)
        assert not facelab.saliency(blank).any()
        assert not list(maps.fixations()) and maps.gate(0.1).all()


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="uint8"):
        facelab.saliency(np.zeros((4, 4)))
    with pytest.raises(InputError, match="share"):
        saliency_maps(portrait()).gate(0)


def test_fixations_weaken_and_never_return():
    maps = saliency_maps(portrait())
    assert np.allclose(maps.intensity + maps.colour + maps.orientation, maps.total, atol=1e-6)
    assert maps.gate(0.25).mean() == pytest.approx(0.25, abs=0.01)
    for early, late in combinations(maps.fixations(), 2):
        assert early.strength >= late.strength and math.dist(early[:2], late[:2]) > early.radius


@pytest.mark.parametrize("seed", range(8))
def test_kernels_match_scipy_opencv_and_numpy(seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(1, 12, 2)
    plane, other = rng.random((2, 4 * rows, 4 * columns), np.float32)
    across, down = rng.random(9, np.float32), rng.random(3, np.float32)
    expected = ndimage.correlate(plane, np.outer(down, across), mode="nearest")
    for step in 1, 2:
        assert np.allclose(filtered(plane, across, down, step), expected[::step, ::step], atol=1e-4)
    assert np.allclose(enlarged(plane, 50, 61), cv2.resize(plane, (61, 50)), atol=1e-4)
    halves = np.maximum([plane - other, other - plane], 0).reshape(2, rows, 4, columns, 4)
    assert np.allclose(on_and_off(plane, other, 4), halves.mean(axis=(2, 4)), atol=1e-5)


def test_normalising_promotes_a_lone_peak_over_many():
    plane = np.zeros((20, 20), np.float32)
    plane[2, 2] = 4
    assert normalised(plane, 1.0).max() == 1 and normalised(plane, 8.0).max() == 0.5
    plane[10, 2::6] = 2
    assert normalised(plane, 1.0).max() == (1 - 1.5 / 4) ** 2


@pytest.mark.parametrize("index", range(4))
def test_each_gabor_filter_prefers_its_own_angle(index):
    y, x = np.indices((40, 40))
    angle = math.radians(45 * index)
    grating = np.cos(1.5 * (x * math.sin(angle) + y * math.cos(angle))).astype(np.float32)
    energies = np.array(gabor_energies(grating))[:, 20, 20]
    assert energies[index] > 5 * np.delete(energies, index).max()
