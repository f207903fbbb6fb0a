import json
import re
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import facelab
from facelab.cascade import loading
from facelab.cascade.loading import save_detector
from facelab.cascade.native_detector import NativeDetector
from facelab.cascade.probe import trace
from facelab.cascade.survey import Window, survey
from facelab.streams import finish
from tests.support import box_set, portrait, small_portrait

RECTS = "<rects><_>1 1 4 4 -1.</_><_>1 3 4 2 2.</_></rects>"
NEW = f"""<?xml version="1.0"?>
<opencv_storage><cascade><stageType>BOOST</stageType><featureType>HAAR</featureType>
<height>8</height><width>8</width><featureParams><maxCatCount>0</maxCatCount></featureParams>
<stages><_><stageThreshold>0.5</stageThreshold><weakClassifiers><_>
<internalNodes>0 1 0 0.1 -1 -2 1 0.05</internalNodes><leafValues>-1. -0.5 1.</leafValues>
</_></weakClassifiers></_></stages><features><_>{RECTS}</_>
<_><rects><_>4 0 3 3 -1.</_><_>4 0 1 3 3.</_></rects><tilted>1</tilted></_></features>
</cascade></opencv_storage>"""
LBP = re.sub(
    r"<features>.*</features>",
    "<features><_><rect>1 1 2 2</rect></_></features>",
    NEW.replace("HAAR", "LBP").replace("-0.5 ", ""),
    flags=re.S,
).replace("0 1 0 0.1 -1 -2 1 0.05", "0 -1 0 -1 7 -2147483648 0 5 -9 1 -1")
OLD = f"""<opencv_storage><c type_id="opencv-haar-classifier"><size>8 8</size><stages><_><trees><_>
<_><feature>{RECTS}<tilted>0</tilted></feature><threshold>0.1</threshold>
<left_val>-1</left_val><right_node>1</right_node></_>
<_><feature>{RECTS}</feature><threshold>0.2</threshold>
<left_val>0</left_val><right_val>1</right_val></_>
</_></trees><stage_threshold>0.5</stage_threshold></_></stages></c></opencv_storage>"""
VERSION_1 = """{"format":"facelab-cascade","version":1,"window":[8,8],"min_deviation":2.0,
"usual_evidence":0.5,"defaults":{"scale_factor":1.1,"min_neighbors":0,"min_size":0,"max_size":0,
"min_score":0.0},"stages":[{"threshold":0.5,"trees":[
[{"rects":[[1,1,4,4,-1],[1,3,4,2,2]],"threshold":0.1,"votes":[-1.0,1.0],"children":[0,1]},
{"rects":[[4,0,3,3,-1],[4,0,1,3,3]],"threshold":0.05,"votes":[0.0,1.0],"tilted":true}]]}],
"carries_score":true,"lbp":false,"channels":1}"""
TREES = {"window": [20, 20], "channels": 8, "zoom": 1.3, "symmetric": True}
VIEW = {"name": "a", "proposer": 0, "verifier": 0, "usual_sum": -2, "roll": 30, "mirrored": True}
UPRIGHT = json.loads(VERSION_1.replace(',"tilted":true', ""))
VIEWS_1 = json.dumps(
    {"format": "facelab-views", "version": 1, "defaults": {}, "views": [VIEW | {"coarseness": 2}]}
    | {"proposers": [UPRIGHT], "verifiers": [UPRIGHT | TREES]}
)
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


def load(tmp_path, content):
    (tmp_path / "módel.xml").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return facelab.load_detector(tmp_path / "módel.xml")


@pytest.mark.parametrize("text", [NEW, LBP, OLD, VERSION_1, VIEWS_1])
def test_files_as_people_save_them_give_the_same_boxes(tmp_path, text):
    expected = load(tmp_path, text).detect(small_portrait(60)).boxes
    assert len(expected)
    variants = ["\ufeff" + text, text.replace("\n", "\r\n"), f"\n\n{text}\n\n"]
    variants.append(text.encode("utf-16"))
    commented = text.encode().replace(b"<stages>", b"<!-- by Andr\xe9 -- 2004 ---><stages>")
    for variant in (*variants, commented):
        assert np.array_equal(load(tmp_path, variant).detect(small_portrait(60)).boxes, expected)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n<!DOCTYPE html><html><body>cascade.xml", "web page"),
        ("<opencv_storage><params><stageParams/></params></opencv_storage>", "params.xml"),
        ("<opencv_storage><stage0><weakClassifiers/></stage0></opencv_storage>", "one stage"),
        (NEW.replace("HAAR", "HOG"), "HOG"),
        (NEW[:300], "cut off"),
        (NEW.replace("1 1 4 4", "5 1 4 4"), "outside its 8x8 window"),
        (NEW.replace("1 1 4 4", "5 1 -4 4"), "outside"),
        (NEW.replace("4 0 3 3", "1 0 3 3"), "outside"),  # only because it is tilted
        (LBP.replace("1 1 2 2", "3 1 2 2"), "outside"),  # only with all nine cells
        (NEW.replace("0 1 0 0.1", "0 1 2 0.1"), "feature index 2 is out of range"),
        (NEW.replace("0 1 0 0.1", "0 1 -1 0.1"), "out of range"),
        (NEW.replace("0 1 0 0.1", "0 2 0 0.1"), "node index out of range"),
        (NEW.replace("-1 -2 1", "1 -2 1"), "node index out of range"),  # a loop
        (NEW.replace("-1 -2 1", "-1 -3 1"), "leaf index"),
        (OLD.replace("<right_node>1", "<right_node>0"), "node index"),
        (NEW.replace("</rects>", "<_>0 0 1 1 1.</_>" * 2 + "</rects>"), "4 rectangles"),
        (NEW.replace("0.05", "nan"), "finite"),
        (NEW.replace("<width>8", "<width>80000"), "3 to 256"),
        (LBP.replace("-2147483648", "9" * 30), "32-bit"),
        (f'<!DOCTYPE a [<!ENTITY e0 "ha">{ENTITIES}]><a>&e9;</a>', "entities"),
        ("<svg/>", "not an OpenCV cascade"),
        ("plain words", "neither"),
        ("version https://git-lfs.github.com/spec/v1", "Git LFS"),
        (VERSION_1.replace('"lbp":false', '"lbp":"false"'), "not true or false"),
        ('{"a":' * 100_000, "damaged"),
        (VERSION_1.replace('"version":1', '"version":99'), "newer facelab"),
        (VERSION_1.replace("[1,1,4", "[1.5,1,4"), "whole number"),
        (VERSION_1.replace('"votes"', '"vote"'), "missing"),
    ],
    ids=lambda value: value if len(value) < 32 else "",
)
def test_bad_models_are_refused_with_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(facelab.InputError, match=rf"módel\.xml: .*{cause}"):
        load(tmp_path, content)


def test_missing_and_oversized_files_are_refused(tmp_path, monkeypatch):
    with pytest.raises(facelab.InputError, match=r"frontl: no such file.*frontal"):
        facelab.load_detector("frontl")
    monkeypatch.setattr(loading, "MAX_MODEL_BYTES", 100)
    with pytest.raises(facelab.InputError, match="limit"):
        load(tmp_path, NEW)


ODDITIES = (
    "0 -1 1 2 3 7 8 9 255 256 -0 1e-45 1e29 1e39 -1e308 nan inf NaN Infinity 1e999 2147483648"
)
ODDITIES = [
    *ODDITIES.split(),
    "9" * 400,
    "",
    "x",
    "null",
    "true",
    "[]",
    "{}",
    '""',
    "[1,2]",
    "<_/>",
]


@settings(max_examples=600)
@given(st.sampled_from([NEW, LBP, OLD, VERSION_1, VIEWS_1]), st.data())
def test_a_mangled_model_is_refused_or_runs(tmp_path_factory, text, data):
    pieces = re.split(r"(-?\d[\d.]*|<(?:\w+)>[^<]*</\w+>|\[[^][]*\])", text)
    for _ in range(data.draw(st.integers(1, 3))):
        index = data.draw(st.integers(0, len(pieces) // 2 - 1)) * 2 + 1
        odd = data.draw(st.sampled_from(ODDITIES))
        numbers = list(re.finditer(r"-?\d[\d.]*", pieces[index]))
        start, end = data.draw(st.sampled_from([(0, None), *(n.span() for n in numbers)]))
        pieces[index] = pieces[index][:start] + odd + (pieces[index][end:] if end else "")
    try:
        detector = load(tmp_path_factory.getbasetemp(), "".join(pieces))
    except facelab.InputError as error:
        assert "módel.xml" in str(error)
    else:
        found = detector.detect(small_portrait(40))
        assert np.isfinite(found.scores).all() and (found.boxes >= 0).all()


def test_a_saved_model_is_the_same_model(tmp_path):
    frontal = facelab.load_detector("faces")
    save_detector(tmp_path / "model.json", frontal)
    assert json.loads((tmp_path / "model.json").read_text())["format"] == "facelab-views"
    again = facelab.load_detector(tmp_path)
    assert again.cascade.stages == frontal.cascade.stages
    assert np.array_equal(again.detect(portrait()).scores, frontal.detect(portrait()).scores)


def test_opencv_runs_our_export_and_decides_as_our_model_does(tmp_path: Path):
    with pytest.raises(facelab.InputError, match=r"a\.xml: OpenCV's XML cannot express.*channels"):
        save_detector(tmp_path / "a.xml", facelab.load_detector("frontal"))
    frontal, grey = NativeDetector(facelab.load_detector("frontal").cascade), small_portrait()
    save_detector(tmp_path / "cascade.xml", frontal)
    exported = facelab.load_detector(tmp_path / "cascade.xml")
    expected = cv2.CascadeClassifier(str(tmp_path / "cascade.xml")).detectMultiScale(grey, 1.1, 0)
    scanned = finish(survey(exported, grey, exported.defaults))
    assert len(expected) and box_set(scanned.windows) == box_set(expected)
    for level, depths in scanned.depths.items():
        for row, column in np.argwhere(depths >= 4):
            path = trace(frontal.cascade, scanned.patch(Window(level, row, column)))
            assert path.stages_passed == depths[row, column]


def test_a_default_that_is_no_number_is_named():
    with pytest.raises(facelab.InputError, match="scale_factor must be a number, not null"):
        loading.read_detector(VERSION_1.replace(":1.1,", ":null,").encode())


def test_too_many_features_are_refused_before_any_is_read():
    document = json.loads(VERSION_1) | {"stages": [{"threshold": 0, "trees": [[0] * 500_001]}]}
    with pytest.raises(facelab.InputError, match="limit of 500,000 features"):
        loading.read_detector(json.dumps(document).encode())
