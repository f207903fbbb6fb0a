"""Choosing and steering a panel's source: the camera's button, and a video's transport."""

from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QObject, Signal

from facelab.arrays import Image
from facelab.gui.detect.feed import Feed, Origin, Shot
from facelab.gui.theme import set_icon
from facelab.gui.widgets.basics import button
from facelab.gui.widgets.controls import Choice, Toggle
from facelab.gui.widgets.transport import Transport
from facelab.media.video import Camera

_SPEEDS = {"Real time": 1.0, "Half speed": 0.5, "Quarter speed": 0.25, "Double speed": 2.0}


class SourceControls(Protocol):
    camera: Choice[Camera]
    loop: Toggle


class SourceBar(QObject):
    opening = Signal(str)
    camera_changed = Signal()

    def __init__(self, feed: Feed, controls: SourceControls) -> None:
        super().__init__(feed)
        self._feed, self._controls = feed, controls
        self.camera_on = False
        self._origin: Origin | None = None
        tip = "Start or stop the camera. Its frames are stored only if you save them."
        self.camera_button = button("Start camera", "webcam", tip, self.toggle_camera, primary=True)
        self.transport = Transport("frame", _SPEEDS, clocked=False)
        self.transport.hide()
        self.transport.play_changed.connect(self._play_or_pause)
        self.transport.moved.connect(self._seek)
        self.transport.speed.changed.connect(self._set_pace)
        controls.loop.changed.connect(self._set_pace)
        controls.camera.changed.connect(
            lambda: self.open(controls.camera.value) if self.camera_on else None
        )
        feed.began.connect(self._begin)
        feed.ended.connect(self.stop)

    @property
    def live(self) -> bool:
        return self.camera_on or self.transport.playing

    def open(self, source: Path | Camera | Image) -> None:
        self.stop()
        self._show_camera(isinstance(source, Camera))
        self.opening.emit("Starting the camera" if self.camera_on else "Opening")
        self._feed.open(source)

    def stop(self) -> None:
        """The last frame stays on the screen, to be looked into."""
        self._feed.stop()
        self.transport.set_playing(False)
        self._show_camera(False)

    def toggle_camera(self) -> None:
        if self.camera_on:
            self.stop()
        else:
            self.open(self._controls.camera.value)

    def follow(self, shot: Shot) -> None:
        if shot.origin is self._origin and shot.origin.video_file:
            if shot.frame.number >= self.transport.count:  # a file may understate its length
                self.transport.set_count(shot.frame.number + 1)
            if self.transport.playing or (shot is self._feed.latest and not self._feed.busy):
                self.transport.follow(shot.frame.number)

    def _show_camera(self, on: bool) -> None:
        self.camera_on = on
        self.camera_button.setText("Stop camera" if on else "Start camera")
        set_icon(self.camera_button, "webcam-off" if on else "webcam")
        self.camera_changed.emit()

    def _begin(self, origin: Origin) -> None:
        self._origin = origin
        self.transport.setVisible(origin.video_file is not None)
        if origin.video_file:
            self.transport.set_count(origin.length or 1, growing=not origin.length)
            self.transport.follow(0)
            self._set_pace()
            self.transport.set_playing(True)

    def _set_pace(self) -> None:
        speed = self.transport.speed.value
        assert not callable(speed)
        self._feed.speed, self._feed.loops = speed, self._controls.loop.value

    def _play_or_pause(self, playing: bool) -> None:
        if playing:
            self._feed.play(self.transport.position + 1)
        else:
            self._feed.stop()

    def _seek(self, number: int) -> None:
        (self._feed.play if self.transport.playing else self._feed.seek)(number)
