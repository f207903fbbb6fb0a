"""New pictures from a camera or a video. A frame is stored only when the user asks for it."""

from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QVBoxLayout, QWidget

from facelab.arrays import Image
from facelab.gui.data.autosave import Autosave
from facelab.gui.detect.feed import Feed, Shot
from facelab.gui.detect.source_bar import SourceBar
from facelab.gui.panel import Panel
from facelab.gui.widgets.basics import button, row
from facelab.gui.widgets.controls import Choice, Toggle
from facelab.gui.widgets.painting import Picture
from facelab.gui.widgets.picture_view import PictureView
from facelab.gui.widgets.words import counted
from facelab.media.pictures import save_image
from facelab.media.video import Camera, cameras


class Capturing(QWidget):
    stored = Signal(object)  # the Path of a new picture
    changed = Signal()
    done = Signal()

    def __init__(self, panel: Panel, autosave: Autosave) -> None:
        super().__init__()
        self._autosave, self._activity = autosave, panel.activity
        self._folder = Path()
        self._shown: Shot | None = None
        self._count = 0
        self._every = 0  # frames between captures, or 0; the feed's thread reads it
        self.view = PictureView("Camera or video")
        options = {camera.name: camera for camera in cameras()}
        self.camera = Choice("Camera", "Which camera to use.", options)
        self.loop = Toggle("Loop videos", "Start a video again when it ends.")
        reader, self._painter = panel.worker(), panel.worker(1)
        self.feed = Feed(reader, self._take_shot)
        self.source = SourceBar(self.feed, self)
        self.source.camera_button.setProperty("role", "")
        self._painter.produced.connect(self._show)
        self.source.opening.connect(panel.activity.report)
        self.source.camera_changed.connect(self._refresh)
        self.source.transport.play_changed.connect(self._refresh)
        self.feed.began.connect(panel.activity.end)
        reader.failed.connect(panel.activity.end)
        reader.failed.connect(lambda: None if self._shown else self.done.emit())
        panel.activity.cancelled.connect(self.source.stop)
        self.stored.connect(self._count_one)

        tip = "Store the frame on show as a new picture (C)."
        self._one = button("Capture", "camera-outline", tip, self._capture, primary=True)
        QShortcut(QKeySequence("C"), self, self._one.click)
        tip = "Keep storing frames while the camera or the video runs, until pressed again."
        self._many = button("Capture a series", "camera-burst", tip, self._refresh)
        self._many.setCheckable(True)
        steps = {f"every {n}th frame": n for n in (10, 5, 15, 30, 100)} | {"every frame": 1}
        self.interval = Choice("Interval", "Which frames a series stores.", steps, named=False)
        self.interval.box.setMinimumContentsLength(12)
        self.interval.changed.connect(self._refresh)
        done = button("Done", "check", "Stop, and label the new pictures.", self.done.emit)
        tools = self._one, self._many, self.interval, self.source.camera_button, done
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.view, 1)
        layout.addWidget(self.source.transport)
        layout.addWidget(row(*tools[:3], QWidget(), *tools[3:], stretch=(0, 0, 0, 1)))

    @property
    def summary(self) -> str:
        stored = f"{counted(self._count, 'frame')} stored in {self._folder.name}."
        return stored if self._count else "Nothing is stored until you press Capture."

    def open(self, source: Path | Camera, folder: Path) -> None:
        self._painter.cancel()
        self._folder, self._count, self._shown = folder, 0, None
        self.view.picture = None
        self.source.transport.hide()
        self.source.open(source)

    def store(self, pixels: Image, folder: Path) -> None:
        self._autosave.run(lambda: self.stored.emit(_saved_anew(pixels, folder)))

    def _capture(self) -> None:
        if self._shown:
            self.store(self._shown.frame.pixels, self._folder)

    def _take_shot(self) -> None:
        """On the feed's thread, which waits for the disk, so that a series skips no frame."""
        shot, every = self.feed.latest, self._every
        assert shot is not None
        if every and shot.frame.number % every == 0:
            self.stored.emit(_saved_anew(shot.frame.pixels, self._folder))
        self._painter.compute(partial(_made_ready, shot), interrupt=False)

    def _show(self, ready: tuple[Shot, Picture]) -> None:
        self._shown = ready[0]
        self.view.show_picture(ready[1])
        self.source.follow(self._shown)
        self._refresh()

    def _count_one(self) -> None:
        self._count += 1
        self.changed.emit()

    def _refresh(self) -> None:
        if self._every and not self.source.live:
            self._many.setChecked(False)
        self._every = self.interval.value if self._many.isChecked() and self.source.live else 0
        self._one.setEnabled(self._shown is not None)
        signs = "● Camera on  " * self.source.camera_on + "● Capturing  " * bool(self._every)
        self.view.badge = signs + (self._shown.origin.name if self._shown else "")
        self.view.update()

    def hideEvent(self, event: QHideEvent) -> None:
        """A camera must not stay on where the user cannot see that it is."""
        if not event.spontaneous():
            self._many.setChecked(False)
            self.source.stop()
            self._activity.end()


def _made_ready(shot: Shot) -> tuple[Shot, Picture]:
    return shot, Picture.of(shot.frame.pixels)


def _saved_anew(pixels: Image, folder: Path) -> Path:
    stem, numbers = f"capture-{datetime.now():%Y%m%d-%H%M%S}", count(1)
    while True:
        path = folder / f"{stem}-{next(numbers):03}.jpg"
        try:
            path.touch(exist_ok=False)  # claims the name, whoever else is writing here
        except FileExistsError:
            continue
        try:
            save_image(path, pixels)
        except BaseException:
            path.unlink()
            raise
        return path
