import numpy as np
import pytest

import facelab
from facelab.cascade.detector import Detections
from facelab.faces.marking import HIDING_STYLES, hidden
from facelab.faces.tracking import Tracker, untracked
from tests.support import portrait


def found(*boxes):
    return Detections(np.reshape(boxes, (-1, 4)).round().astype(int), np.ones(len(boxes)))


def test_identities_follow_faces_whatever_their_order():
    tracker = Tracker(hold=3)
    for step in range(30):
        boxes = [(10 + 6 * step, 10, 50, 50), (200 - 6 * step, 70, 50, 50)][:: (-1) ** step]
        tracks = tracker.update(found(*boxes))
        assert {track.identity: track.detected[1] for track in tracks} == {1: 10, 2: 70}


def test_a_still_face_is_steadied_and_a_moving_one_is_not_left_behind():
    tracker, noise = Tracker(hold=3), np.random.default_rng(0).normal(0, 2, (200, 4))
    shown = [tracker.update(found(100 + jitter))[0].box for jitter in noise]
    assert np.diff(shown, axis=0).std() < 0.4 * np.diff(noise, axis=0).std()
    assert tracker.update(found((140, 100, 100, 100)))[0].box[0] == pytest.approx(140)


def test_a_missed_face_is_held_for_a_while_and_then_forgotten():
    tracker, face = Tracker(hold=2), found((10, 10, 50, 50))
    frames = face, found(), found(), face, found(), found(), found(), face
    history = [[(t.identity, t.missed) for t in tracker.update(frame)] for frame in frames]
    assert history == [[(1, 0)], [(1, 1)], [(1, 2)], [(1, 0)], [(1, 1)], [(1, 2)], [], [(2, 0)]]


@pytest.mark.parametrize("style", HIDING_STYLES)
def test_hiding_removes_the_face_and_only_the_face(style):
    detector = facelab.load_detector()
    result = hidden(portrait(), untracked(detector.detect(portrait())), style)
    face = np.s_[80:160, 185:260]
    detail = [
        np.abs(np.diff(each[face].astype(int), axis=0)).mean() for each in (result, portrait())
    ]
    assert detail[0] < 0.3 * detail[1]
    assert np.array_equal(result[220:], portrait()[220:])
