"""The one transport bar for whatever iterates: play, pause, step, scrub and speed."""

import time
from collections.abc import Callable, Mapping

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QSlider, QWidget

from facelab.gui.theme import set_icon
from facelab.gui.widgets.basics import button, explain, icon_button, label
from facelab.gui.widgets.controls import Choice

Speed = float | Callable[[int], float]
"""Steps per second, or a function of the position that gives them."""


class Transport(QWidget):
    """Moves through `count` steps. While they are `growing`, it asks for more of them."""

    moved = Signal(int)
    wanted = Signal(int)  # a position past the last step
    play_changed = Signal(bool)

    def __init__(self, unit: str, speeds: Mapping[str, Speed], clocked: bool = True) -> None:
        """Unless `clocked`, the owner keeps the time and reports it through `follow`."""
        super().__init__()
        self._unit, self._clocked = unit, clocked
        self.count, self.growing, self.playing = 0, False, False
        self._goal, self._last_tick = 0.0, 0.0
        self.play_button = button("Play", "play", "Play or pause (Space).", self.toggle, True)
        self.play_button.setMinimumWidth(84)
        self.back_button = icon_button(
            "Step back", "skip-previous", f"One {unit} back (comma).", lambda: self.step(-1)
        )
        self.step_button = icon_button(
            "Step", "skip-next", f"One {unit} forward (full stop).", lambda: self.step(1)
        )
        self.slider = QSlider(Qt.Orientation.Horizontal)
        explain(self.slider, unit.capitalize(), f"Drag to go to any {unit}.")
        self.slider.valueChanged.connect(self.seek)
        self.readout = label(role="faint")
        self.readout.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.speed = Choice("Speed", "How fast it plays.", speeds, named=False)
        self.speed.box.setMinimumContentsLength(max(map(len, speeds)) - 4)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.play_button, self.back_button, self.step_button, self.slider):
            layout.addWidget(widget, widget is self.slider)
        layout.addWidget(self.readout)
        layout.addWidget(self.speed)
        self._clock = QTimer(self, interval=33)
        self._clock.timeout.connect(self._tick)
        self.set_count(0)

    @property
    def position(self) -> int:
        return self.slider.value()

    def set_count(self, count: int, growing: bool = False) -> None:
        self.count, self.growing = count, growing
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, max(0, count - 1))
            self.slider.setPageStep(max(1, count // 20))
        widest = f"{self._unit.capitalize()} {count:,} of {count:,}"
        self.readout.setMinimumWidth(self.fontMetrics().horizontalAdvance(widest) + 6)
        self._update_readout()
        if self._clocked and self.playing:
            self._pause_at_the_end()
        elif self._clocked:
            self._go(int(self._goal))

    def follow(self, position: int) -> None:
        """Show a position without announcing it."""
        self._goal = position
        if not self.slider.isSliderDown():
            self._place(position)

    def toggle(self) -> None:
        self.set_playing(not self.playing)

    def set_playing(self, playing: bool) -> None:
        if playing == self.playing:
            return
        if playing and not self.growing and self.position == self.count - 1:
            self.seek(0)
        self.playing, self._goal, self._last_tick = playing, self.position, time.monotonic()
        self.play_button.setText("Pause" if playing else "Play")
        set_icon(self.play_button, "pause" if playing else "play")
        if playing and self._clocked:
            self._goal += 1  # so that Play answers at once
            self._clock.start()
        else:
            self._clock.stop()
        self.play_changed.emit(playing)

    def step(self, by: int) -> None:
        self.set_playing(False)
        self.seek(max(0, int(self._goal) + by))

    def seek(self, position: int) -> None:
        self._goal = position if self.growing else min(position, max(0, self.count - 1))
        self._go(position, announce=True)

    def _tick(self) -> None:
        now, speed = time.monotonic(), self.speed.value
        rate = speed(self.position) if callable(speed) else speed
        # Never far past what exists, or a wait for the engine would end in a leap.
        self._goal = min(self._goal + rate * (now - self._last_tick), self.count + rate / 10)
        self._last_tick = now
        if not self.slider.isSliderDown():
            self._go(int(self._goal))
        self._pause_at_the_end()

    def _pause_at_the_end(self) -> None:
        if not self.growing and self.position >= self.count - 1:
            self.set_playing(False)

    def _go(self, position: int, announce: bool = False) -> None:
        before = self.position
        self._place(position)
        if self.count and (announce or self.position != before):
            self.moved.emit(self.position)
        if self.growing and position >= self.count:
            self.wanted.emit(position)

    def _place(self, position: int) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(position)
        self._update_readout()

    def _update_readout(self) -> None:
        place = f"{self._unit.capitalize()} {self.position + 1:,} of {self.count:,}"
        self.readout.setText(place if self.count else "")
