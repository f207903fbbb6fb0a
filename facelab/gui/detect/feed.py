"""Where the Detect panel's frames come from: a picture, a video file or a camera."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from facelab.arrays import Image
from facelab.gui.jobs import Worker
from facelab.media.pictures import load_nonblank, require_nonblank
from facelab.media.video import Camera, Frame, Video, ask_camera_permission, is_video

_STALE = 0.5  # of the time between frames


@dataclass(frozen=True, eq=False)
class Origin:
    name: str
    source: Path | Camera | None = None  # None for a pasted picture
    rate: float = 0  # frames a second; 0 for a still
    length: int = 0

    @property
    def video_file(self) -> Path | None:
        return self.source if self.rate and isinstance(self.source, Path) else None


@dataclass(frozen=True, eq=False)
class Shot:
    origin: Origin
    frame: Frame = field(repr=False)


class Feed(QObject):
    """Keeps only the newest frame, and calls `on_shot` on its own thread whenever that changes."""

    began = Signal(object)  # the Origin, once its first frame has been read
    ended = Signal()  # a video has played to its end, or a camera has failed

    def __init__(self, worker: Worker, on_shot: Callable[[], None]) -> None:
        super().__init__(worker)
        self.latest: Shot | None = None
        self.speed, self.loops = 1.0, False
        self._worker, self._on_shot = worker, on_shot
        self._file: tuple[Video, Origin] | None = None  # touched by the worker's thread only
        worker.produced.connect(lambda origin: self.began.emit(origin) if origin else None)
        worker.finished.connect(self._finish)
        self._streaming = False
        self._arrival = threading.Condition()

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def open(self, source: Path | Camera | Image) -> None:
        """A video file opens paused. If the source cannot be read, the last frame stays."""
        self._streaming = isinstance(source, Camera)
        if isinstance(source, Camera):
            ask_camera_permission(source)
            self._worker.submit(partial(self._watch, source))
        elif isinstance(source, Path) and is_video(source):
            self._worker.submit(partial(self._open_video, source))
        else:
            self._worker.compute(partial(self._open_still, source))

    def play(self, first: int) -> None:
        self._streaming = True
        self._worker.submit(partial(self._play, first))

    def seek(self, number: int) -> None:
        self._streaming = False
        self._worker.compute(partial(self._show_frame, number))

    def stop(self) -> None:
        self._streaming = False
        self._worker.cancel()

    def is_replaced_soon(self, shot: Shot) -> bool:
        """If the next frame is nearly due, wait for it: work on this one would be shown late."""
        if not (self._streaming and shot.origin.rate):
            return False
        period = 1 / (shot.origin.rate * (self.speed if shot.origin.video_file else 1))
        if time.monotonic() - shot.frame.time < _STALE * period:
            return False
        with self._arrival:
            return self._arrival.wait_for(lambda: self.latest is not shot, (1.2 - _STALE) * period)

    def close_file(self) -> None:
        """Call it on the worker's thread, or after that has ended."""
        if self._file:
            self._file[0].close()
            self._file = None

    def _finish(self) -> None:
        if self._streaming:
            self._streaming = False
            self.ended.emit()

    def _put(self, origin: Origin, frame: Frame) -> None:
        with self._arrival:
            self.latest = Shot(origin, frame)
            self._arrival.notify_all()
        self._on_shot()

    def _open_still(self, source: Path | Image) -> Origin:
        if isinstance(source, Path):
            origin, pixels = Origin(source.name, source), load_nonblank(source)
        else:
            origin, pixels = Origin("Pasted picture"), require_nonblank(source, "The clipboard")
        self.close_file()
        self._put(origin, Frame(pixels, 0, time.monotonic()))
        return origin

    def _open_video(self, path: Path) -> Iterator[Origin]:
        video = Video(path)
        first = next(video.frames())
        self.close_file()
        self._file = video, Origin(path.name, path, video.rate, video.length)
        self._put(self._file[1], first)
        yield self._file[1]

    def _show_frame(self, number: int) -> None:
        if self._file and (frame := next(self._file[0].frames(number), None)):
            self._put(self._file[1], frame)

    def _watch(self, camera: Camera) -> Iterator[Origin | None]:
        with closing(Video(camera)) as video:
            yield None  # opening can take seconds, in which the user may have cancelled
            origin = Origin(camera.name, camera, video.rate)
            for frame in video.frames():
                self.close_file()
                self._put(origin, frame)
                yield None if frame.number else origin

    def _play(self, first: int) -> Iterator[None]:
        """A file is a camera that has to be kept to its pace."""
        while self._file:
            video, origin = self._file
            due = time.monotonic()
            for frame in video.frames(first):
                yield None
                self._put(origin, frame)
                due = max(due + 1 / (video.rate * self.speed), time.monotonic())
                while (wait := due - time.monotonic()) > 0:
                    time.sleep(min(wait, 0.05))
                    yield None
            if not self.loops:
                return
            first = 0
