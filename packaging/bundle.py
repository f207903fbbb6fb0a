"""Build the desktop bundle for this system into `dist/`, try it, and pack it.

pip install ".[bundle]" && python packaging/bundle.py
"""

import platform
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from facelab.files import RESOURCES
from facelab.media.samples import PORTRAIT

HERE = Path(__file__).resolve().parent
DIST = HERE.parent / "dist"
ICON = DIST / "facelab.png"
# The folder to pack, the command line in it, and the kind of archive.
FOLDER, COMMAND, ARCHIVE = {
    "linux": ("facelab", "facelab", "gztar"),
    "win32": ("facelab", "facelab-cli.exe", "zip"),
    "darwin": ("facelab.app", "Contents/MacOS/facelab", "gztar"),  # a zip would lose its links
}[sys.platform]


def draw_icon() -> None:
    reader = QImageReader(str(RESOURCES / "icons" / "facelab.svg"))
    reader.setScaledSize(QSize(512, 512))
    if not reader.read().save(str(ICON)):
        raise SystemExit(f"the icon could not be drawn: {reader.errorString()}")


def freeze() -> None:
    with tempfile.TemporaryDirectory() as work:
        options = ["--noconfirm", "--log-level=WARN", f"--distpath={DIST}", f"--workpath={work}"]
        spec = str(HERE / "facelab.spec")
        subprocess.run([sys.executable, "-m", "PyInstaller", *options, spec], check=True)
    if sys.platform == "linux":
        for path in (ICON, HERE / "facelab.desktop", HERE / "add-to-menu.sh"):
            shutil.copy(path, DIST / FOLDER)


def find_the_sample_face() -> None:
    command = [str(DIST / FOLDER / COMMAND), "detect", str(PORTRAIT)]
    if PORTRAIT.name not in subprocess.check_output(command, text=True):
        raise SystemExit("the bundle does not find the face in the sample picture")


def main() -> None:
    DIST.mkdir(exist_ok=True)
    draw_icon()
    freeze()
    find_the_sample_face()
    name = f"facelab-{version('facelab')}-{platform.system()}-{platform.machine()}".lower()
    print(shutil.make_archive(str(DIST / name), ARCHIVE, DIST, FOLDER))


if __name__ == "__main__":
    main()
