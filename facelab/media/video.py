"""Cameras and video files, read through one loop."""

import os
import sys
import time
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import cv2

from facelab.arrays import Image
from facelab.errors import InputError
from facelab.files import real_path
from facelab.media.pixels import opencv

_QUICKTIME = (".mp4", ".m4v", ".mov", ".3gp")
VIDEO_SUFFIXES = (*_QUICKTIME, ".mkv", ".webm", ".avi", ".wmv", ".mpg", ".mpeg", ".mts", ".ogv")
MAX_FRAME_PIXELS = 70_000_000  # twice 8K; several frames are in memory at once
_LONGEST_DAMAGE = 1000  # frames in a row
_USUAL_RATE = 30.0
_CAMERA_PATIENCE = 3.0  # seconds without a frame

# Our own messages say what went wrong; the decoder's would only bury them.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # whose place differs between versions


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
        Camera(int(device.name[5:]), (device / "name").read_text("utf-8", "replace").strip())
        for device in sorted(Path("/sys/class/video4linux").glob("video*"))
        if (device / "index").read_text("utf-8").strip() == "0"  # the others carry only metadata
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
        self.damage: str | None = None
        """Once `frames` has ended: a message, if part of the file could not be read."""
        self._next = 0

    def close(self) -> None:
        self._capture.release()

    def frames(self, first: int = 0) -> Generator[Frame, None, None]:
        """A file's readable frames in RGB, or a camera's, which raises if it falls silent."""
        if first != self._next:
            self._capture.set(cv2.CAP_PROP_POS_FRAMES, first)
        number, lost, seconds = first, 0, 0.0
        while read := self._read(number):
            pixels, skipped = read
            number, lost = number + skipped + 1, lost + skipped
            self._next, seconds = number, self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            rgb = opencv(cv2.cvtColor, pixels, cv2.COLOR_BGR2RGB)
            yield Frame(rgb, number - 1, time.monotonic())
        self._next = -1
        if number == 0:
            raise InputError(f"{self.source}: the video holds no frame that can be read")
        if lost:
            self.damage = f"{self.source}: the video is damaged; {lost:,} frames were passed over"
        elif self._ends_early(max(seconds, number / self.rate)):
            self.damage = f"{self.source}: cut off after {number:,} of {self.length:,} frames"

    def _ends_early(self, seconds: float) -> bool:
        """The declared length is an estimate, and QuickTime's includes what a trim has hidden."""
        declared = self.length / self.rate
        trimmable = isinstance(self.source, Path) and self.source.suffix.lower() in _QUICKTIME
        return declared - seconds > max(12 if trimmable else 1, 0.05 * declared)

    def _read(self, number: int) -> tuple[Image, int] | None:
        """The next frame that can be read, in BGR, and how many before it could not."""
        if isinstance(self.source, Camera):
            return self._await_frame(self.source), 0
        for skipped in range(1 + min(max(0, self.length - number), _LONGEST_DAMAGE)):
            arrived, pixels = self._capture.read()
            if arrived:
                return pixels, skipped
        return None

    def _await_frame(self, camera: Camera) -> Image:
        deadline = time.monotonic() + _CAMERA_PATIENCE
        while True:
            arrived, pixels = self._capture.read()
            if arrived:
                return cast(Image, pixels)
            if time.monotonic() > deadline:
                raise InputError(
                    f"{camera.name} sends no pictures. Check that it is plugged in and "
                    "not in use by another program, then start it again."
                )
            time.sleep(0.05)


def ffmpeg_name(path: Path) -> str:
    """Absolute, so that no file name is ever taken for a network address."""
    try:
        return os.fsencode(real_path(path)).decode()
    except UnicodeDecodeError:  # on which OpenCV would crash
        raise InputError(f"{path}: a video's whole path must be UTF-8; rename it") from None


def _open(source: Path | Camera) -> "cv2.VideoCapture":
    if isinstance(source, Camera):
        capture = cv2.VideoCapture(source.index)
        problem = (
            f"{source.name} could not be opened. Check that a camera is plugged in, and that "
            "your system's privacy settings let this program use it."
        )
    elif source.is_file():
        capture = cv2.VideoCapture(ffmpeg_name(source), cv2.CAP_FFMPEG)
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # not every OpenCV's default
        problem = f"{source}: not a video that can be read"
    else:
        raise InputError(f"{source}: no such file")
    if not capture.isOpened():
        raise InputError(problem)
    width, height = map(capture.get, (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
    if width * height > MAX_FRAME_PIXELS:
        capture.release()
        limit = f"the limit of {MAX_FRAME_PIXELS // 10**6} megapixels"
        raise InputError(f"{source}: its frames are larger than {limit}")
    return capture
