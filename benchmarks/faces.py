"""The shipped face models: `python -m benchmarks.faces [PART ...]`.

The parts are test, speed, conditions, features and attributes. Two of them read the test sets.
"""

import csv
import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import facelab
from benchmarks import face_data
from benchmarks.common import DATA, best_times, print_table, use_threads
from benchmarks.recipes.attributes import YES, labelled_rows
from benchmarks.recipes.locator import true_points
from benchmarks.recipes.scenes import on_face, scenes
from benchmarks.scanning import vga_pictures
from facelab.arrays import Bools, Floats, Image
from facelab.files import RESOURCES
from facelab.threads import ordered_map
from facelab.training.degrade import blurred

_SETS = {"mit-cmu": (18, 10), "fddb": (24, 50), "bioid": (60, 5), "pointing04-profile": (60, 5)}
_ALT2 = f"{cv2.data.haarcascades}haarcascade_frontalface_alt2.xml"
_BOX = 12, 12, 40, 40
_MODELS = "frontal", "profile", "faces"
_GROUPS = {
    "labelled female": ("gender", "f"),
    "labelled male": ("gender", "m"),
    "without glasses": ("glasses", "0"),
    "with glasses": ("glasses", "1"),
    "not smiling": ("smile", "0"),
    "smiling": ("smile", "1"),
    "turned −30°": ("pose_deg", "-30"),
    "facing the camera": ("pose_deg", "0"),
    "turned 30°": ("pose_deg", "30"),
}
Finder = Callable[[Image, int], tuple[np.ndarray, np.ndarray]]


def _ours(name: str, grey: Image, least: int) -> tuple[np.ndarray, np.ndarray]:
    found = facelab.load_detector(name).detect(grey, min_size=least, min_score=-math.inf)
    return found.boxes, found.scores


def _in_opencv(path: str, grey: Image, least: int) -> tuple[np.ndarray, np.ndarray]:
    boxes, counts = cv2.CascadeClassifier(path).detectMultiScale2(grey, 1.1, 1, 0, (least, least))
    return np.reshape(boxes, (-1, 4)), np.ravel(counts)


def _rate(find: Finder, name: str) -> str:
    folder, (least, false_positives) = DATA / "test" / name, _SETS[name]
    paths = sorted((folder / "images").iterdir())
    found = ordered_map(lambda path: find(facelab.load_image(path), least), paths)
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch, "found.csv")
        with table.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["image", *"xywh", "score"])
            for path, each in zip(paths, found, strict=True):
                writer.writerows([path.name, *box, score] for box, score in zip(*each, strict=True))
        scorer = [sys.executable, DATA.parent / "tools/score_faces.py", folder, table, "--json"]
        report = subprocess.check_output([*map(str, scorer), "--fp", str(false_positives)])
    return f"{json.loads(report)['results'][0]['rate']:.1%}"


def test() -> None:
    finders: dict[str, Finder] = {name: partial(_ours, name) for name in _MODELS}
    finders["frontal-opencv, in OpenCV"] = partial(
        _in_opencv, str(RESOURCES / "models/frontal-opencv.xml")
    )
    finders["frontalface_alt2, in OpenCV"] = partial(_in_opencv, _ALT2)
    header = ["model", *(f"{name} at {limits[1]}" for name, limits in _SETS.items())]
    print_table(
        header, ([name, *(_rate(find, s) for s in _SETS)] for name, find in finders.items())
    )


def speed() -> None:
    use_threads(1)
    theirs, exported = map(
        cv2.CascadeClassifier, (_ALT2, str(RESOURCES / "models/frontal-opencv.xml"))
    )
    rows = []
    for name, grey in vga_pictures().items():
        contenders = [
            partial(each.detectMultiScale, grey, minSize=(24, 24)) for each in (theirs, exported)
        ]
        contenders += [partial(facelab.load_detector(m).detect, grey, min_size=24) for m in _MODELS]
        contenders += [partial(facelab.load_detector().detect, grey, 1.1, min_size=24)]
        peer, *others = best_times(contenders, 15)
        rows.append([name, f"{peer:.0f} ms", *(f"{ms:.1f} ms, {peer / ms:.1f}x" for ms in others)])
    print_table(["picture", "alt2", "frontal-opencv", *_MODELS, "frontal at 1.1"], rows)
    frame = vga_pictures()["webcam"]
    boxes = facelab.load_detector().detect(frame).boxes[:1]
    (locating,) = best_times([partial(facelab.locate_features, frame, boxes)], 50)
    print(f"Locating one face's features takes {locating:.2f} ms.")
    facelab.set_threads(None)


def _found(model: str, pictures: Sequence[Image]) -> Bools:
    detect = partial(facelab.load_detector(model).detect, min_size=18)
    return np.array(
        list(ordered_map(lambda grey: on_face(detect(grey).boxes, grey).any(), pictures))
    )


def _groups(rows: Sequence[face_data.Row]) -> Iterator[tuple[str, Bools]]:
    yield "all", np.ones(len(rows), bool)
    for name, (column, value) in _GROUPS.items():
        yield name, np.array([row[column] == value for row in rows])


def conditions() -> None:
    """At the default threshold."""
    rows, rng = face_data.face_rows("val"), np.random.default_rng(0)
    clean = face_data.crops(rows).astype(np.float32)
    changes: dict[str, Floats] = {
        "as they are": clean,
        "a quarter of the light": clean / 4,
        "a tenth of the light": clean / 10,
        "a fifth of the contrast": 128 + (clean - 128) / 5,
        "blur of σ 1.5 px": blurred(clean, 1.5),
        "blur of σ 2.5 px": blurred(clean, 2.5),
        "noise of σ 15": clean + rng.normal(0, 15, clean.shape),
        "noise of σ 30": clean + rng.normal(0, 30, clean.shape),
    }
    sets = {name: list(np.rint(np.clip(c, 0, 255)).astype(np.uint8)) for name, c in changes.items()}
    sets |= {f"tilted {a}° to {a + 15}°": scenes(rows, (a, a + 15), 0, 0) for a in (0, 15, 30)}
    sets["side views"] = scenes(face_data.face_rows("val", "profile"), (-5, 5), 0, 0)
    table = [
        [name, *(f"{_found(m, each).mean():.1%}" for m in _MODELS)] for name, each in sets.items()
    ]
    greys = face_data.backgrounds("val")
    alarms = [sum(map(len, ordered_map(facelab.load_detector(m).detect, greys))) for m in _MODELS]
    print_table(
        ["validation faces", *_MODELS],
        [*table, [f"false alarms in {len(greys)} backgrounds", *alarms]],
    )
    hard = scenes(rows, (-10, 10), 1.5, 0)
    found = [_found(model, hard) for model in ("frontal", "faces")]
    print_table(
        ["degraded validation faces", "count", "frontal misses", "faces misses"],
        ([name, k.sum(), *(f"{1 - f[k].mean():.1%}" for f in found)] for name, k in _groups(rows)),
    )


def _eye_error(points: Floats, truth: Floats) -> float:
    """The worse eye's, as a share of the distance between them."""
    return float(np.hypot(*(points[:2] - truth[:2]).T).max() / math.dist(truth[0], truth[1]))


def _located(grey: Image, least: int) -> Floats:
    found = facelab.load_detector().detect(grey, min_size=least, min_score=-math.inf)
    return facelab.locate_features(grey, found.boxes[:1])[0] if len(found) else np.zeros((5, 2))


def _bioid_error(row: face_data.Row) -> float:
    eyes = [[row[f"{side}_eye_{axis}"] for axis in "xy"] for side in ("left", "right")]
    picture = facelab.load_image(DATA / "test/bioid/images" / row["image"])
    return _eye_error(_located(picture, 60), np.array(eyes, float))


def features() -> None:
    rows = [
        row for row in face_data.face_rows("val", with_lfw=True) if row["landmarks"] == "authors"
    ]
    pairs = zip(face_data.crops(rows), true_points(rows), strict=True)
    errors = np.array([_eye_error(_located(crop, 28), truth) for crop, truth in pairs])
    table = {name: errors[k] for name, k in _groups(rows)}
    with (DATA / "test/bioid/faces.csv").open(encoding="utf-8") as file:
        table["BioID (test)"] = np.array([_bioid_error(row) for row in csv.DictReader(file)])
    print_table(
        ["both eyes within", "count", "0.05", "0.10"],
        (
            [name, len(e), *(f"{(e <= limit).mean():.1%}" for limit in (0.05, 0.1))]
            for name, e in table.items()
        ),
    )


def attributes() -> None:
    table: dict[str, dict[str, str]] = {}
    for name in YES:
        rows, attribute = labelled_rows(name, "val"), facelab.load_attribute(name)
        truth = np.array([row[name] == YES[name] for row in rows])
        right = truth == np.array(
            [attribute.score(crop, _BOX)[0] > 0 for crop in face_data.crops(rows)]
        )
        for group, k in _groups(rows):
            sides = [right[k & (truth == side)] for side in (False, True)]
            mean = np.mean([side.mean() for side in sides if len(side)])
            table.setdefault(group, {})[name] = f"{mean:.1%} ({k.sum():,})"
    print_table(
        ["balanced accuracy", *YES], ([g, *(c.get(n, "") for n in YES)] for g, c in table.items())
    )


if __name__ == "__main__":
    for part in (test, speed, conditions, features, attributes):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
