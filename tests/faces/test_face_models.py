from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

import facelab
from benchmarks import face_data
from benchmarks.recipes.scenes import on_face
from facelab.faces.describing import Questions, described, steadied
from facelab.faces.tracking import Tracker, untracked
from facelab.files import RESOURCES
from facelab.media.pixels import resize_linear, warp
from facelab.media.video import Video
from tests.support import FACE, fits, portrait

EYES = np.array([(204, 101), (247, 104)])  # in the sample portrait


def turned(degrees):
    """The portrait turned clockwise about the face, and where that puts the eyes."""
    cos, sin, centre = (
        np.cos(np.radians(degrees)),
        np.sin(np.radians(degrees)),
        np.array([222, 118]),
    )
    back = np.array([[cos, sin], [-sin, cos]])
    to_source = np.column_stack([back, centre - back @ centre])
    return warp(portrait(), to_source, 400, 230), (EYES - centre) @ back + centre


@pytest.mark.parametrize(
    ("degrees", "view"),
    [(0, "frontal"), (30, "tilted right"), (44, "tilted right"), (-44, "tilted left")],
)
def test_faces_gives_one_box_per_head_names_its_view_and_leads_to_the_eyes(degrees, view):
    picture, eyes = turned(degrees)
    found = facelab.load_detector("faces").detect(picture, min_size=60)
    (index,) = (k for k, box in enumerate(found.boxes) if abs(box[:2] - FACE[:2]).max() < 60)
    assert fits(found.boxes[index], FACE) and found.views[index] == view
    points = facelab.locate_features(picture, found.boxes, found.rolls)
    assert points.shape == (len(found), 5, 2) and np.abs(points[index, :2] - eyes).max() < 4


def test_profiles_are_found_and_named_on_both_sides(data):
    crops = face_data.crops(
        [r for r in face_data.face_rows("val", "profile") if r["view"] == "profile"]
    )
    for model in ("profile", "faces"):
        for view, pictures in ("profile right", crops[:40]), ("profile left", crops[:40, :, ::-1]):
            results = [facelab.load_detector(model).detect(picture) for picture in pictures]
            right = [r.views[:1] == (view,) and on_face(r.boxes, crops[0])[0] for r in results]
            assert np.mean(right) > 0.75


def test_it_follows_both_people_through_the_tilting_clip(data):
    detector = facelab.load_detector("faces")
    with closing(Video(data / "test/clips/two-faces-tilting.mp4")) as video:
        tracker = Tracker.for_rate(video.rate)
        history = [tracker.update(detector.detect(frame.pixels)) for frame in video.frames()]
    assert all({track.identity for track in tracks} == {1, 2} for tracks in history)


@pytest.mark.parametrize("zoom", [0.4, 5])
def test_features_do_not_depend_on_the_pictures_size(zoom):
    picture = resize_linear(portrait(), round(512 * zoom), round(512 * zoom))
    (points,) = facelab.locate_features(picture, [np.multiply(FACE, zoom)])
    assert np.abs((points[:2] + 0.5) / zoom - 0.5 - EYES).max() < 3
    assert points[0, 1] < points[2, 1] < points[3, 1] and points[3, 0] < points[4, 0]


def test_no_boxes_give_no_answers_and_bad_boxes_an_error():
    nothing = np.empty((0, 4))
    assert facelab.locate_features(portrait(), nothing).shape == (0, 5, 2)
    assert facelab.load_attribute("smile").score(portrait(), nothing).shape == (0,)
    assert np.isfinite(
        facelab.locate_features(portrait(), [[500, -30, 40, 40], [3, 3, 1, 1]])
    ).all()
    for boxes in ([[900, 0, 9, 9]], [[0, 0, 0, 9]], [[np.nan, 0, 9, 9]], [[1, 2, 3]]):
        with pytest.raises(facelab.InputError, match="box"):
            facelab.locate_features(portrait(), boxes)
    with pytest.raises(facelab.InputError, match="smile"):
        facelab.load_attribute("smil")


def test_the_sample_smiles_and_wears_no_glasses():
    smile, glasses = (
        facelab.load_attribute(n).score(portrait(), [FACE]) for n in ("smile", "glasses")
    )
    assert smile[0] > 0 > glasses[0]


def test_features_are_steadied_but_keep_up():
    tracks = untracked(facelab.load_detector().detect(portrait()))
    (face,) = shown = described(portrait(), tracks, Questions(features=True))
    noise, history = np.random.default_rng(0).normal(0, 0.7, (100, 5, 2)), []
    for jitter in noise:
        shown = steadied([replace(face, points=face.points + jitter)], shown)
        history.append(shown[0].points)
    assert np.diff(history, axis=0).std() < 0.4 * np.diff(noise, axis=0).std()
    (moved,) = steadied([replace(face, points=face.points + 12)], [face])
    assert moved.points == pytest.approx(face.points + 12)


def test_every_model_has_a_card_and_together_they_are_small():
    models = [path for path in RESOURCES.rglob("*") if path.suffix in (".json", ".xml")]
    assert len(models) >= 8 and all(path.with_suffix(".md").is_file() for path in models)
    assert sum(path.stat().st_size for path in models) < 10_000_000
