import subprocess
import sys
import threading

import pytest

import facelab
from facelab.files import files_in, refuse_overwrite, replacing, write_text
from facelab.threads import ordered_map


def test_importing_loads_no_qt_and_no_compiler():
    code = (
        "import facelab, sys; print([m for m in ('PySide6', 'numba', 'cv2') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("name", facelab.__all__)
def test_every_public_name_is_documented(name):
    assert getattr(facelab, name).__doc__


def test_ordered_map_keeps_order_and_may_be_nested():
    facelab.set_threads(3)
    nested = ordered_map(lambda n: sum(ordered_map(abs, range(n))), range(40))
    assert list(nested) == [n * (n - 1) // 2 for n in range(40)]


def test_one_thread_means_the_callers_own():
    facelab.set_threads(1)
    assert set(ordered_map(lambda _: threading.get_ident(), range(9))) == {threading.get_ident()}
    with pytest.raises(facelab.InputError):
        facelab.set_threads(0)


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
