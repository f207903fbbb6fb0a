import sys
from pathlib import Path

import pytest

from facelab.cli.main import main
from facelab.gui import preflight

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lacks Qt's libraries")
LISTED = (Path(__file__).parents[2] / "packaging" / "debian-packages.txt").read_text().split()


def test_no_display_is_a_message_and_not_an_abort(monkeypatch, capsys):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert main([]) == 2
    assert "no display" in capsys.readouterr().err


def test_missing_libraries_are_named_by_their_packages(monkeypatch, capsys):
    missing = ["libEGL.so.1", "libdbus-1.so.3", "libglib-2.0.so.0", "libxkbcommon-x11.so.0"]
    monkeypatch.setattr(preflight, "_loads", lambda _: False)
    monkeypatch.setattr(preflight, "_missing_libraries", lambda _: missing)
    assert main([]) == 2
    packages = capsys.readouterr().err.split("apt-get install")[1].split()
    assert len(packages) == 4 and set(packages) <= set(LISTED)


def test_a_whole_system_passes(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("DISPLAY", ":0")
    assert preflight.check_system() is None
