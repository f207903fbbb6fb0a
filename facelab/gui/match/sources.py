"""Where the two pictures come from: files, the clipboard, or the camera."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from facelab.arrays import Image
from facelab.gui.detect.feed import Feed
from facelab.gui.jobs import Worker
from facelab.gui.widgets.painting import Picture
from facelab.media.pictures import load_nonblank, require_nonblank
from facelab.media.samples import STEREO_PAIR
from facelab.media.video import Camera

SIDES = "left", "right"


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    picture: Picture
    path: Path | None = None
    filmed: bool = False


class Sources(QObject):
    """A source that cannot be read leaves the pictures as they were."""

    opened = Signal()  # new pictures, which have nothing to do with the last
    advanced = Signal()  # the camera's next frame
    camera_changed = Signal()
    _filmed = Signal(object)

    def __init__(self, loader: Worker, reader: Worker) -> None:
        super().__init__(loader)
        self.sides: dict[int, Source] = {}
        self.camera_side: int | None = None
        self._waiting: dict[int, Path | Image] = {}
        self._loader, self._feed = loader, Feed(reader, self._pass_frame)
        loader.produced.connect(self._take)
        loader.failed.connect(self._keep)
        self._filmed.connect(self._take_frame)
        self._feed.ended.connect(self.stop_camera)

    @property
    def ready(self) -> bool:
        return len(self.sides) == len(SIDES)

    @property
    def paths(self) -> list[Path]:
        return [source.path for source in self.sides.values() if source.path]

    def load(self, wanted: Mapping[int, Path | Image]) -> None:
        if self.camera_side in wanted:
            self.stop_camera()
        self._waiting.update(wanted)
        self._loader.compute(partial(_read, dict(self._waiting)))

    def cancel(self) -> None:
        self._loader.cancel()
        self._waiting.clear()
        self.stop_camera()

    def start_camera(self, side: int, camera: Camera) -> None:
        self.camera_side = side
        self._feed.open(camera)
        self.camera_changed.emit()

    def stop_camera(self) -> None:
        """The last frame stays, as that side's picture."""
        self._feed.stop()
        self.camera_side = None
        self.camera_changed.emit()

    def _take(self, read: dict[int, Source]) -> None:
        self._waiting.clear()
        self.sides |= read
        if self.ready:
            self.opened.emit()
        else:
            self._keep()

    def _keep(self) -> None:
        self._waiting.clear()
        if missing := {side: p for side, p in enumerate(STEREO_PAIR) if side not in self.sides}:
            self.load(missing)

    def _pass_frame(self) -> None:
        """On the camera's thread."""
        if shot := self._feed.latest:
            self._filmed.emit(Source(shot.origin.name, Picture.of(shot.frame.pixels), filmed=True))

    def _take_frame(self, source: Source) -> None:
        if self.camera_side is not None:
            self.sides[self.camera_side] = source
            self.advanced.emit()


def _read(wanted: Mapping[int, Path | Image]) -> dict[int, Source]:
    return {
        side: Source(each.name, Picture.of(load_nonblank(each)), each)
        if isinstance(each, Path)
        else Source("Pasted picture", Picture.of(require_nonblank(each, "The clipboard")))
        for side, each in wanted.items()
    }
