"""Saying what a Linux system lacks, where Qt would only abort. Importing this needs no Qt."""

import ctypes
import os
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from facelab.errors import InputError

_DISPLAYS = {"xcb": "DISPLAY", "wayland": "WAYLAND_DISPLAY"}
_ODD_PACKAGES = {"libglib-2.0.so.0": "libglib2.0-0", "libgthread-2.0.so.0": "libglib2.0-0"}


def check_system() -> None:
    """Raise `InputError` if the window could not open."""
    if sys.platform != "linux":
        return
    import PySide6

    qt = Path(PySide6.__file__).parent / "Qt"
    chosen = os.environ.get("QT_QPA_PLATFORM", "")
    platforms = re.findall(r"(?:^|;)(\w+)", chosen) or list(_DISPLAYS)
    present = [name for name in platforms if os.environ.get(_DISPLAYS.get(name, "QT_QPA_PLATFORM"))]
    if not present:
        raise InputError(
            "there is no display to open the window on (DISPLAY is not set). "
            "The commands work without one: see facelab --help"
        )
    plugins = [path for name in present for path in qt.glob(f"plugins/platforms/libq{name}*.so")]
    # Without a plug-in here, Qt was built some other way and brings its own libraries.
    if plugins and not any(map(_loads, plugins)) and (missing := _missing_libraries(plugins[0])):
        raise InputError(advice(missing))


def advice(libraries: Iterable[str]) -> str:
    names = sorted(set(libraries))
    packages = " ".join(sorted(set(map(_debian_package, names))))
    return (
        f"the window needs system libraries that are missing: {', '.join(names)}\n"
        f"On Debian or Ubuntu: sudo apt-get install {packages}"
    )


def _loads(library: Path) -> bool:
    try:
        ctypes.CDLL(str(library))
    except OSError:
        return False
    return True


def _missing_libraries(library: Path) -> list[str]:
    """All of them at once, where loading stops at the first."""
    listing = subprocess.run(["ldd", library], capture_output=True, text=True, check=False).stdout
    return re.findall(r"(\S+) => not found", listing)


def _debian_package(library: str) -> str:
    """By Debian's rule for naming a library's package."""
    name, _, version = library.lower().partition(".so.")
    return _ODD_PACKAGES.get(library) or name + "-" * name[-1].isdigit() + version
