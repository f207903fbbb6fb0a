import pytest

import facelab
from facelab.errors import InputError
from facelab.training.data import scenes
from facelab.training.data.reading import read_labels


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("kind", scenes.KINDS)
def test_the_seed_decides_the_scenes(tmp_path, kind):
    first, again, other = (
        contents(scenes.write_scenes(tmp_path / name, kind, 3, seed))
        for name, seed in (("a", 0), ("b", 0), ("c", 1))
    )
    assert len(first) == 4 and first == again
    assert all(first[name] != other[name] for name in first)


def test_every_box_holds_a_sign_and_some_scenes_hold_none(tmp_path):
    labels = read_labels(scenes.write_scenes(tmp_path, count=7) / "labels.csv")
    assert [bool(boxes) for boxes in labels.pictures.values()] == [True] * 6 + [False]
    for path, boxes in labels.pictures.items():
        picture = facelab.load_image(path).astype(int)
        for x, y, w, h, _ in boxes:
            red, green, _ = picture[int(y + 0.91 * h), int(x + w / 2)]  # the triangle's base
            assert red > green + 30


def test_practice_scenes_are_made_once(tmp_path, monkeypatch):
    monkeypatch.setattr(scenes, "user_data_path", lambda *_, **__: tmp_path)
    folder = scenes.practice_scenes("faces")
    assert len(read_labels(folder / "labels.csv").pictures) == 40
    (folder / "scene-001.jpg").unlink()
    assert scenes.practice_scenes("faces") == folder and not (folder / "scene-001.jpg").exists()
    with pytest.raises(InputError, match="signs or faces"):
        scenes.practice_scenes("fish")
    assert list(folder.parent.iterdir()) == [folder]
