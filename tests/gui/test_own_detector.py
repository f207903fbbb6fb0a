"""From unlabelled pictures of something that is not a face to a cascade that OpenCV runs."""

import cv2

from facelab.training.data.reading import read_labels
from facelab.training.data.scenes import write_scenes
from tests.gui.acting import drag, drop, press
from tests.support import fits


def test_label_train_evaluate_retrain_export_and_detect_with_opencv(
    window, until, answer, tmp_path, qtbot
):
    photographs = write_scenes(tmp_path / "photographs", "signs", count=36, seed=1)
    unseen = write_scenes(tmp_path / "unseen", "signs", count=20, seed=2)
    truth = read_labels(photographs).pictures
    (photographs / "labels.csv").unlink()

    data, train, evaluate = window.data, window.train, window.evaluate
    press(window, "Data")
    drop(window, data.view, photographs)
    for number, (path, boxes) in enumerate(sorted(truth.items())):
        until(lambda path=path: path.name in data.view.badge and not data.busy)
        for x, y, w, h, _ in boxes:
            drag(data.view, (x - 0.5, y - 0.5), (x + w - 0.5, y + h - 0.5))
        if not boxes:
            qtbot.keyClick(data.view, "N")
        until(lambda number=number: data.caption.text().startswith(f"{number + 1} of 36"))
        if path.name in data.view.badge:
            qtbot.keyClick(data.view, "D")
    press(data, "Train on this")

    until(lambda: train.isVisible() and not train.busy and "Press Play" in train.caption.text())
    train.controls.fields["stages"].set_value(8)
    until(lambda: not train.busy and train.session.run.settings.stages == 8)
    train.transport.speed.box.setCurrentText("Fastest")
    press(train, "Play")
    until(lambda: train.caption.text().startswith("Finished"))
    answer(tmp_path / "sign.xml")
    press(train, "Save…")
    until(lambda: "Saved" in train.banner.message)

    press(train, "Try in Detect")
    until(lambda: window.detect.view.badge == "scene-001.jpg" and not window.detect.busy)
    assert window.detect.caption.text().startswith(f"{len(truth[min(truth)])} detection")

    press(window, "Train")
    press(train, "Test it")
    until(evaluate.isVisible)
    drop(window, evaluate.caption, unseen)
    expected = read_labels(unseen).pictures
    objects = sum(map(len, expected.values()))
    until(lambda: not evaluate.busy and f"of {objects}" in evaluate.caption.text())
    assert evaluate.result.counts().hits >= 0.8 * objects

    opencv, hits, alarms = cv2.CascadeClassifier(str(tmp_path / "sign.xml")), 0, 0
    for path, boxes in expected.items():
        found = opencv.detectMultiScale(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))
        hits += sum(any(fits(each, box[:4]) for each in found) for box in boxes)
        alarms += sum(not any(fits(each, box[:4]) for box in boxes) for each in found)
    assert hits >= 0.8 * objects and alarms <= objects

    first = train.session
    evaluate.controls.threshold.move_to(0)
    press(evaluate, "Retrain with these")
    until(lambda: train.isVisible() and train.session is not first and train.transport.playing)
    assert train.session.run.header.source.mistakes
