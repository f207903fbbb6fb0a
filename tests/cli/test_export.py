import cv2

import facelab
from facelab.cascade.loading import save_detector
from facelab.cascade.native_detector import NativeDetector
from facelab.cli.main import main
from facelab.training.data.reading import read_labels
from facelab.training.data.vec import read_vec
from tests.training.data.making import labelled_folder


def export(*words):
    return main(["export", *map(str, words)])


def test_labels_convert_to_every_format(tmp_path, capsys):
    labels = labelled_folder(tmp_path / "set", 3)
    assert export(tmp_path / "set", tmp_path / "info.dat") == 0
    assert export(tmp_path / "info.dat", tmp_path / "again.csv") == 0
    assert read_labels(tmp_path / "again.csv") == labels
    assert export(tmp_path / "again.csv", tmp_path / "a.vec", "--window", "20x10") == 0
    assert "3 samples of 20x10" in capsys.readouterr().out
    assert (read_vec(tmp_path / "a.vec", (20, 10)) == 255).all()


def test_a_run_folder_becomes_xml_that_opencv_loads(tmp_path):
    cascade = facelab.load_detector("frontal").cascade
    save_detector(tmp_path / "model.json", NativeDetector(cascade))
    assert export(tmp_path, tmp_path / "out.xml") == 0
    loaded = cv2.CascadeClassifier(str(tmp_path / "out.xml"))
    assert loaded.getOriginalWindowSize() == (cascade.width, cascade.height)
    assert export(tmp_path, tmp_path / "model.json") == 2


def test_bad_requests_get_one_message_and_overwrite_nothing(tmp_path, capsys):
    labelled_folder(tmp_path / "set", 2)
    (tmp_path / "empty").mkdir()
    own = tmp_path / "set/labels.csv"
    before = own.read_bytes()
    for words, message in (
        ([own.parent, own], "this is an input"),
        ([own.parent, tmp_path / "a.json"], "for labels, end OUT with"),
        ([own, tmp_path / "a.pdf"], "end the name with"),
        ([own, tmp_path / "a.csv", "--window", "9x9"], "only to a .vec"),
        ([tmp_path / "empty", tmp_path / "a.csv"], "no usable labels"),
    ):
        assert export(*words) == 2
        error = capsys.readouterr().err
        assert message in error and error.count("\n") == 1
    assert own.read_bytes() == before and not list(tmp_path.glob("a.*"))
