from dataclasses import replace

import numpy as np
import pytest

from facelab.corners.changes import CHANGES, rotated, slanted, zoomed
from facelab.corners.detectors import DETECTORS
from facelab.corners.harris import harris
from facelab.corners.information import Descriptors
from facelab.corners.points import mapped
from facelab.corners.repeatability import Trial, bench_steps, count_repeats, zoom_of
from facelab.corners.sequences import read_sequence
from facelab.corners.zoom_pair import ZoomPair
from facelab.errors import InputError
from facelab.media.pictures import save_image
from facelab.media.pixels import to_grey
from tests.support import portrait

GREY = to_grey(portrait())


def rates(grey, change, amount):
    steps = bench_steps(grey, replace(change, amounts=(amount,)), DETECTORS, 200)
    return {step.detector.name: step.repeats.rate for step in steps if isinstance(step, Trial)}


def blob(x, y, sigma):
    rows, columns = np.mgrid[:200, :240]
    return np.rint(250 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * sigma**2))).astype(
        np.uint8
    )


@pytest.mark.parametrize(("change", "amount"), [(rotated, 40), (zoomed, 1.7), (slanted, 50)])
def test_a_warp_moves_things_where_its_homography_says(change, amount):
    changed = change(blob(150, 80, 2), amount)
    centre = [np.average(axis, weights=changed.grey) for axis in np.mgrid[:200, :240][::-1]]
    assert centre == pytest.approx(mapped(changed.homography, np.array([[150, 80]]))[0], abs=0.1)


def test_only_the_common_region_counts_and_each_point_once():
    shift = np.array([[1, 0, 40], [0, 1, 0], [0, 0, 1.0]])
    first = np.array([[90, 50], [20, 20], [20.5, 20], [30, 70], [40, 40]])
    second = np.array([[20, 50], [60, 20], [72, 70], [81, 40]])
    repeats = count_repeats((first, second), [(100, 100)] * 2, shift)
    assert repeats.first_repeated.tolist() == [True, False, False, True]
    assert (repeats.repeated, repeats.possible) == (2, 3)


def test_gaussian_derivatives_survive_a_rotation_better():
    assert set(rates(GREY, CHANGES[0], 0).values()) == {1}
    turned = rates(GREY, CHANGES[0], 45)
    assert turned["Harris"] > 0.95 > turned["Classic Harris"] and min(turned.values()) > 0.5


def test_only_detectors_that_mind_scale_survive_a_zoom():
    assert zoom_of(3 * zoomed(GREY, 2.5).homography, GREY.shape) == pytest.approx(2.5)
    found = rates(GREY, CHANGES[1], 2.5)
    assert found["Scale-adapted Harris"] > 0.8
    assert found["Harris-Laplace"] > found["Harris"] + 0.25


def test_corners_are_more_varied_than_random_points_and_one_point_is_not_varied():
    descriptors, xy = Descriptors(GREY), harris(GREY, 256).xy
    assert 8 >= descriptors.entropy(xy) > descriptors.entropy(descriptors.random_points(256)) + 1
    assert descriptors.entropy(xy[[0] * 9]) == descriptors.entropy(xy[:0]) == 0


def test_a_blob_peaks_at_its_own_size_times_the_zoom():
    pair = ZoomPair.of(blob(100, 90, 5), np.array([100.0, 90]), 2.5)
    assert pair.curves[0].peak == pytest.approx(5, rel=0.1)
    assert pair.ratio == pytest.approx(2.5, rel=0.06)
    assert ZoomPair.of(np.full((80, 80), 9, np.uint8), np.array([40.0, 40]), 2).ratio is None


@pytest.fixture
def sequence(tmp_path):
    turned = rotated(GREY, 20)
    save_image(tmp_path / "img1.png", GREY)
    save_image(tmp_path / "img2.png", turned.grey[:400])
    np.savetxt(tmp_path / "H1to2.txt", turned.homography)
    return tmp_path


def test_a_reduced_sequence_keeps_its_homographies_true(sequence):
    first, change, files = read_sequence(sequence, 300)
    assert first.shape == (300, 300) and len(files) == 3
    assert rates(first, change, 2)["Harris"] > 0.9


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("img1.png", None, "no img1"),
        ("H1to2.txt", None, "no H1to2.txt"),
        ("H1to2.txt", b"1 2 x", "H1to2.txt: a homography is three rows"),
        ("H1to2.txt", b"1 " * 9, "H1to2.txt: this matrix has no inverse"),
    ],
)
def test_a_broken_sequence_names_the_cause(sequence, name, content, cause):
    (sequence / name).write_bytes(content) if content else (sequence / name).unlink()
    with pytest.raises(InputError, match=cause):
        read_sequence(sequence, 300)


def test_a_real_sequence_gets_harder(data):
    first, change, _ = read_sequence(data / "pairs/homography/graf", 1024)
    _, _, near, *_, far = bench_steps(first, change, DETECTORS[:1])
    assert near.repeats.rate > 0.6 > far.repeats.rate
