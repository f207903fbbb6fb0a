import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import facelab
from facelab.cascade.features import FeatureSpace, as_feature, feature_filling, kind_of
from facelab.cascade.integral import integral_image, lookups
from facelab.cascade.model import Cascade, Feature, Node, Rect, Stage
from facelab.cascade.native_detector import NativeDetector
from facelab.cascade.probe import nearest_window, trace, verdict
from facelab.cascade.scan_kernel import FLAT
from facelab.cascade.survey import Window, survey
from facelab.streams import finish
from tests.support import FACE, fits, portrait, small_portrait, stock


def plain_value(patch, feature):
    return sum(k * int(patch[y : y + h, x : x + w].sum()) for x, y, w, h, k in feature.rects)


def plain_depth(cascade, patch):
    inner = patch[1:-1, 1:-1].astype(float)
    if inner.std() <= cascade.min_deviation:
        return FLAT
    total = 0.0
    for depth, stage in enumerate(cascade.stages):
        total *= cascade.carries_score
        for tree in stage.trees:
            node = tree[0]
            while True:
                value = plain_value(patch, node.feature) / (inner.size * inner.std())
                side = int(value >= node.threshold)
                if not node.children[side]:
                    break
                node = tree[node.children[side]]
            total += node.votes[side]
        if total < stage.threshold:
            return depth
    return len(cascade.stages)


def random_cascade(rng, carries):
    space = FeatureSpace(9, 7)

    def node(children=(0, 0)):
        feature = as_feature(space.rectangles(space[rng.integers(len(space), size=1)])[0])
        return Node(feature, rng.normal(0, 0.03), tuple(rng.normal(size=2)), children)

    def stage():
        return Stage(((node(),), (node((1, 2)), node(), node((0, 3)), node()), (node(),)), -0.7)

    return Cascade(9, 7, (stage(), stage(), stage()), 4.0, carries_score=carries)


@given(st.integers(0, 10**6), st.booleans())
def test_every_window_gets_the_plain_answer(seed, carries):
    rng = np.random.default_rng(seed)
    detector = NativeDetector(random_cascade(rng, carries))
    grey = small_portrait()[rng.integers(180) :][:12, :50].copy()
    scanned = finish(survey(detector, grey, detector.defaults.but(scale_factor=1.4)))
    assert scanned.window_count > 100
    for level, depths in scanned.depths.items():
        for (row, column), depth in np.ndenumerate(depths):
            patch = scanned.patch(Window(level, row, column))
            assert depth == plain_depth(detector.cascade, patch)


@pytest.fixture(scope="module")
def frontal():
    return facelab.load_detector("frontal")


@pytest.mark.parametrize("gain", [1, 0.12], ids=["bright", "dark"])
def test_frontal_finds_the_face_and_nothing_else(frontal, gain):
    (box,) = frontal.detect((portrait() * gain).astype(np.uint8)).boxes
    assert fits(box, FACE)


def test_sizes_bound_the_search_and_small_ones_enlarge_the_picture(frontal):
    assert len(frontal.detect(portrait(), min_size=200)) == 0
    assert (frontal.detect(portrait(), max_size=50).boxes[:, 2] <= 50).all()
    assert fits(frontal.detect(portrait(), min_size=70, max_size=120).boxes[0], FACE)
    tiny = small_portrait(86)
    assert len(frontal.detect(tiny)) == 0
    assert fits(frontal.detect(tiny, min_size=14).boxes[0], np.multiply(FACE, 86 / 512))


def test_a_face_that_fills_the_picture_gets_a_box_inside_it(frontal):
    (box,) = frontal.detect(portrait()[72:168, 177:273]).boxes
    assert (box[:2] >= 0).all() and (box[:2] + box[2:] <= 96).all()


@pytest.mark.parametrize("shape", [(1, 1), (5, 900), (300, 300)])
@pytest.mark.parametrize("model", ["frontal", stock("eye")])
def test_nothing_is_found_in_nothing(model, shape):
    found = facelab.load_detector(model).detect(np.zeros(shape, np.uint8))
    assert found.boxes.shape == (0, 4) and found.scores.shape == (0,)


@pytest.mark.parametrize("model", ["frontal", stock("smile")])
def test_results_do_not_depend_on_threads_or_memory_layout(model):
    detector, results = facelab.load_detector(model), []
    frozen = np.asfortranarray(portrait())
    frozen.flags.writeable = False
    for threads, image in (1, portrait()), (5, frozen):
        facelab.set_threads(threads)
        found = detector.detect(image, min_score=-math.inf)
        results.append((found.boxes.tolist(), found.scores.tolist()))
    assert results[0] == results[1] and results[0][1] == sorted(results[0][1], reverse=True)


@pytest.mark.parametrize(
    "bad", [{"scale_factor": 1}, {"min_size": -1}, {"min_neighbors": -1}, {"min_score": math.nan}]
)
def test_bad_arguments_are_refused(frontal, bad):
    with pytest.raises(facelab.InputError):
        frontal.detect(portrait(), **bad)


@pytest.mark.parametrize("model", ["frontal", stock("lefteye_2splits")])
def test_the_survey_and_the_probe_tell_what_the_scanner_did(model):
    detector, grey = facelab.load_detector(model), small_portrait(400)
    scanned = finish(survey(detector, grey, detector.defaults))
    assert np.array_equal(scanned.detections.boxes, detector.detect(grey).boxes)
    depths = np.concatenate([each.ravel() for each in scanned.depths.values()])
    stages = len(detector.cascade.stages)
    assert scanned.funnel.alive.tolist() == [(depths >= k).sum() for k in range(stages + 1)]
    assert scanned.funnel.alive[-1] == len(scanned.windows) > 0
    cost = np.cumsum([len(stage.trees) for stage in detector.cascade.stages])
    expected_cost = cost[np.minimum(depths[depths >= 0], stages - 1)].mean()
    assert scanned.funnel.mean_features == pytest.approx(expected_cost)
    for index in np.unique(depths, return_index=True)[1]:
        path = trace(detector.cascade, scanned.patch(scanned.window_at(index)))
        if depths[index] >= FLAT:
            assert depths[index] == (path.stages_passed if path.has_contrast else FLAT)
    assert len(scanned.accepted_until(scanned.window_at(len(depths) - 1))) == len(scanned.windows)


def test_attention_peaks_on_the_face_and_verdicts_give_reasons(frontal):
    scanned = finish(survey(frontal, small_portrait(512), frontal.defaults.but(min_size=60)))
    attention = scanned.attention()
    assert attention[118 // 2, 222 // 2] == len(frontal.cascade.stages)
    assert (attention == attention.max()).mean() < 0.02

    def why(window):
        return verdict(scanned, window, trace(frontal.cascade, scanned.patch(window)))

    assert "lies in a detection" in why(scanned.deepest_near(222, 118))
    assert "said no" in why(nearest_window(scanned, (100, 300, 90, 90)))
    assert "outside the search" in why(nearest_window(scanned, (100, 300, 30, 30)))


def test_there_are_162336_different_features_in_24x24():
    space = FeatureSpace(24, 24)
    rects = space.rectangles(space[np.arange(len(space))])
    assert len(np.unique(rects.reshape(len(rects), -1), axis=0)) == len(space) == 162_336
    assert (rects[..., :2] + rects[..., 2:4]).max() == 24
    assert not rects[..., 2:5].prod(axis=2).sum(axis=1).any()  # blind to brightness


@pytest.mark.parametrize(("kind", "count"), list(enumerate([6, 6, 8, 8, 9])))
def test_a_few_lookups_give_a_features_value(kind, count):
    grey, feature = small_portrait(), feature_filling(kind, (7, 30, 50, 41))
    for each, needed in (feature, count), (Feature((Rect(0, 3, 200, 9),)), 4):
        found = lookups(integral_image(grey), each)
        assert len(found) == needed
        assert sum(x.factor * x.value for x in found) == plain_value(grey, each)
    assert ("two", "two", "three", "three", "four")[kind] in kind_of(feature)
