import subprocess
import sys

import pytest

import facelab
from facelab.files import files_in, refuse_overwrite, replacing, write_text


def test_importing_loads_no_qt_and_no_compiler():
    code = (
        "import facelab, sys; print([m for m in ('PySide6', 'numba', 'cv2') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("name", facelab.__all__)
def test_every_public_name_is_documented(name):
    assert getattr(facelab, name).__doc__


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "model.json"
    write_text(path, "old")
    with pytest.raises(OSError, match="full"), replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError("full")
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("model.json", "old")]


def test_an_input_is_known_under_another_name(tmp_path):
    (tmp_path / "a.png").touch()
    (tmp_path / "b.png").hardlink_to(tmp_path / "a.png")
    with pytest.raises(facelab.InputError, match="overwritten"):
        refuse_overwrite([tmp_path / "b.png"], [tmp_path / "a.png"])


def test_folders_are_read_in_any_case_without_hidden_files(tmp_path):
    for name in ("é b.JPG", "._a.jpg", "Thumbs.db", "sub/a.jpg", ".git/c.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert {path.name for path in files_in(tmp_path, [".jpg"])} == {"é b.JPG", "a.jpg"}
