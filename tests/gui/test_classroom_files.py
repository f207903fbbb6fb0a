"""Sessions and lessons on disk, with no window."""

import io
import json
import zipfile

import numpy as np
import pytest

from facelab.errors import InputError
from facelab.gui.classroom import session_file
from facelab.gui.classroom.lesson_file import read_lesson
from facelab.gui.classroom.session_file import PanelState, SavedSession, read_session, write_session

STEP = '[[step]]\ntitle = "Café"\npanel = "Match"\ntext = "Look."\n'


def index(**inputs):
    panels = {"Match": {"inputs": inputs, "settings": {}, "position": 0}}
    return json.dumps({"format": "facelab-session", "version": 1, "shown": "", "panels": panels})


def header_of_a_vast_array():
    header = {"descr": "|u1", "fortran_order": False, "shape": (2**30, 2**30)}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    return file.getvalue()


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"other.json": "{}"}, "not a facelab session"),
        ({"session.json": "[" * 100_000}, "damaged"),
        ({"session.json": " " * 16_000_001}, "limit of 16 MB"),
        ({"session.json": index(a={"array": "0"}), "0": header_of_a_vast_array()}, "memory"),
        ({"session.json": index(a={"array": "0"}), "0": "PK"}, "wrong form"),
    ],
)
def test_a_bad_session_is_refused_with_its_cause(tmp_path, members, cause):
    with zipfile.ZipFile(tmp_path / "a.facelab", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with pytest.raises(InputError, match=rf"a\.facelab: .*{cause}"):
        read_session(tmp_path / "a.facelab")


def test_a_session_too_large_to_open_does_not_replace_one_that_opens(tmp_path, monkeypatch):
    def session(side):
        return SavedSession("Match", {"Match": PanelState({"a": np.eye(side)[::-1]}, {})})

    monkeypatch.setattr(session_file, "MAX_SESSION_BYTES", 10_000)
    write_session(path := tmp_path / "a.facelab", session(3))
    with pytest.raises(InputError, match="not saved: larger than the limit"):
        write_session(path, session(100))
    assert np.array_equal(read_session(path).panels["Match"].inputs["a"], np.eye(3)[::-1])


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_lesson_is_read_as_editors_save_it(tmp_path, end):
    text = 'Title = "Mine"\n' + STEP.replace("step", "Step")
    (tmp_path / "a.toml").write_text(text, "utf-8-sig", newline=end)
    lesson = read_lesson(tmp_path / "a.toml")
    assert (lesson.title, lesson.steps[0].title) == ("Mine", "Café")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (STEP.encode("cp1252"), "not UTF-8"),
        ((STEP + STEP.replace("step", "steps")).encode(), "headed 'steps'"),
        (STEP.encode() + b"click = " + b"[" * 5000, "not readable TOML"),
        (STEP.encode() + b"click = [nan, 1]", "click must be"),
        (STEP.encode() + b'go_to = "3"', "give a whole number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_lesson_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(InputError, match=rf"a\.toml: .*{cause}"):
        read_lesson(tmp_path / "a.toml")
