"""Cameras and video files, read through one loop."""

import os
import sys
import time
from collections.abc import Generator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import cast

import cv2

from facelab.arrays import Image
from facelab.errors import InputError

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".mpg", ".mpeg", ".ogv")
_USUAL_RATE = 30.0
_CAMERA_PATIENCE = 3.0  # seconds without a frame

# Our own messages say what went wrong; the decoder's would only bury them.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


@dataclass(frozen=True, eq=False)
class Frame:
    pixels: Image
    number: int  # from 0
    time: float  # on `time.monotonic`, when it was read


@dataclass(frozen=True)
class Camera:
    index: int
    name: str


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def cameras() -> list[Camera]:
    """What to offer, found without switching any camera on. Only Linux tells their names."""
    found = [
        Camera(int(device.name[5:]), (device / "name").read_text(errors="replace").strip())
        for device in sorted(Path("/sys/class/video4linux").glob("video*"))
        if (device / "index").read_text().strip() == "0"  # the others carry only metadata
    ]
    return found or [Camera(index, f"Camera {index + 1}") for index in range(3)]


def ask_camera_permission(camera: Camera) -> None:
    """macOS shows its permission dialog only for a call made on the main thread."""
    if sys.platform == "darwin":
        cv2.VideoCapture(camera.index).release()


class Video:
    """An open camera or file. Use it from one thread at a time, and close it."""

    def __init__(self, source: Path | Camera) -> None:
        self.source = source
        self._capture = _open(source)
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.rate: float = rate if 0.1 <= rate <= 1000 else _USUAL_RATE
        self.length = max(0, int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)))
        """The number of frames that a file declares; 0 if unknown."""
        self._next = 0

    def close(self) -> None:
        self._capture.release()

    def frames(self, first: int = 0) -> Generator[Frame, None, None]:
        """RGB frames until a file ends. A camera that falls silent raises `InputError`."""
        if first != self._next:
            self._capture.set(cv2.CAP_PROP_POS_FRAMES, first)
        for number in count(first):
            pixels = self._read()
            self._next = number + 1
            if pixels is None:
                if number == 0:
                    raise InputError(f"{self.source}: the video holds no frame that can be read")
                return
            yield Frame(pixels, number, time.monotonic())

    def _read(self) -> Image | None:
        deadline = time.monotonic() + _CAMERA_PATIENCE
        while True:
            arrived, pixels = self._capture.read()
            if arrived:
                return cast(Image, cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB))
            if isinstance(self.source, Path):
                return None
            if time.monotonic() > deadline:
                raise InputError(
                    f"{self.source.name} sends no pictures. Check that it is plugged in and "
                    "not in use by another program, then start it again."
                )
            time.sleep(0.05)


def _open(source: Path | Camera) -> "cv2.VideoCapture":
    if isinstance(source, Camera):
        capture = cv2.VideoCapture(source.index)
        problem = (
            f"{source.name} could not be opened. Check that a camera is plugged in, and that "
            "your system's privacy settings let this program use it."
        )
    elif source.is_file():
        # An absolute path, so that no file name is ever taken for a network address.
        capture = cv2.VideoCapture(str(source.resolve()), cv2.CAP_FFMPEG)
        problem = f"{source}: not a video that can be read"
    else:
        raise InputError(f"{source}: no such file")
    if not capture.isOpened():
        raise InputError(problem)
    return capture
