"""What all panels share: a stage with a sentence under it, controls beside it, and workers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from facelab.arrays import Image
from facelab.files import csv_line, refuse_overwrite, write_text
from facelab.gui import dialogs
from facelab.gui.jobs import Worker
from facelab.gui.remembered import recall, store
from facelab.gui.widgets.basics import button, column, label, row
from facelab.gui.widgets.controls import Control, Fold
from facelab.gui.widgets.export import FIGURE_KINDS, figure_writer
from facelab.gui.widgets.notices import Activity, Banner
from facelab.gui.widgets.transport import Transport

_SLOW_EXPORT = 500  # milliseconds


class Panel(QWidget):
    title: str
    icon: str
    summary: str

    opened = Signal(list)  # paths that belong among the recent files

    def __init__(self) -> None:
        super().__init__()
        self.banner, self.activity = Banner(), Activity()
        self.caption = label(role="caption", wrap=True)
        self.caption.setAccessibleName("What is shown")
        self.caption.setMinimumHeight(26)
        self.caption_row = row(self.caption, self.activity, stretch=(1,))
        self.figure_area = QWidget()
        self.stage = QVBoxLayout(self.figure_area)
        self.stage.setContentsMargins(12, 10, 12, 10)
        self.stage.setSpacing(8)
        self.stage.addWidget(self.banner)
        self.drop_target: QWidget | None = None
        """The widget under the pointer, while something is being dropped."""
        self._remembered: list[Control] = []
        self._workers: list[Worker] = []
        self._exporter = self.worker()
        self._exporter.produced.connect(self.banner.confirm)

        side = QWidget()
        side.setObjectName("controls")
        self._side = QVBoxLayout(side)
        self._side.setContentsMargins(14, 10, 14, 10)
        self._side.setSpacing(14)
        heading = label(self.title, "title"), label(self.summary, "faint", wrap=True)
        self._side.addWidget(column(*heading, spacing=2))
        self._side.addStretch()
        scroller = QScrollArea(widgetResizable=True)
        scroller.setObjectName("controlColumn")
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setWidget(side)
        self.side = QFrame()
        self.side.setObjectName("side")
        self.side.setFixedWidth(max(282, 18 * self.fontMetrics().height()))
        self.above_controls = QVBoxLayout()
        beside = QVBoxLayout(self.side)
        beside.setContentsMargins(1, 0, 0, 0)  # for the frame's line
        beside.setSpacing(0)
        beside.addLayout(self.above_controls)
        beside.addWidget(scroller, 1)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.figure_area, 1)
        layout.addWidget(self.side)

    def add_section(self, title: str, *widgets: QWidget) -> QWidget:
        section = column(*[label(title, "heading")] * bool(title), *widgets)
        self._side.insertWidget(self._side.count() - 1, section)
        return section

    def add_advanced(self, *widgets: QWidget) -> Fold:
        tip = "Put this panel's settings back to their defaults."
        fold = Fold("Advanced", *widgets, button("Reset settings", "restore", tip, self.reset))
        self.add_section("", fold)
        return fold

    def worker(self, backlog: int = 64) -> Worker:
        """A thread whose errors show in this panel, and which ends with it."""
        worker = Worker(self, backlog)
        worker.failed.connect(self.banner.say)
        self._workers.append(worker)
        return worker

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self._workers)

    def remember(self, *controls: Control) -> None:
        """Restore these controls to where the user last left them."""
        self._remembered += controls
        for control in controls:
            control.move_to(recall(self._key(control), control.position))

    def reset(self) -> None:
        for control in self._remembered:
            control.move_to(control.default_position)

    def _key(self, control: Control) -> str:
        return f"{self.title}/{control.objectName()}"

    def shut_down(self) -> None:
        for control in self._remembered:
            store(self._key(control), control.position)
        self.pause()
        self._exporter.shut_down(finishing=True)
        for worker in self._workers:
            worker.cancel()
        for worker in self._workers:
            worker.shut_down()

    def pause(self) -> None:
        for transport in self.findChildren(Transport):
            transport.set_playing(False)

    @property
    def position(self) -> int:
        """On the transport bar that is in use, even while the panel is not on show."""
        bars = (bar for bar in reversed(self.findChildren(Transport)) if bar.isVisibleTo(self))
        return next((bar.position for bar in bars), 0)

    def facts(self) -> dict[str, str]:
        """Live numbers, by the names that lessons quote them under."""
        return {}

    def inputs(self) -> dict[str, Any]:
        """What a session must keep beside the controls: plain values, arrays, paths and models."""
        return {}

    def restore(self, inputs: Mapping[str, Any]) -> None:
        """Take back what `inputs` gave. It comes from a file, so it may be anything."""

    def export(self, path: Path, write: Callable[[], object]) -> None:
        """Run `write` off the GUI thread, unless `path` is an input, and say how it went."""
        inputs = self.input_files()

        def job() -> str:
            refuse_overwrite([path], inputs)
            write()
            return f"Saved {path}."

        def say_if_slow() -> None:
            if self._exporter.busy:
                self.banner.confirm("Saving…")

        self._exporter.enqueue(job)
        QTimer.singleShot(_SLOW_EXPORT, self, say_if_slow)

    def save_figure(self, view: QWidget, name: str) -> None:
        if path := dialogs.ask_save(self, "Save the figure", name, FIGURE_KINDS):
            self.export(path, figure_writer(view, path))

    def save_table(self, rows: Iterable[Iterable[object]], name: str) -> None:
        """`rows` begin with the header."""
        if not (table := list(rows)):
            self.banner.say("There are no numbers to save yet.")
        elif path := dialogs.ask_save(self, "Save the numbers", name, {"CSV table": [".csv"]}):
            self.export(path, lambda: write_text(path, "".join(map(csv_line, table))))

    def input_files(self) -> list[Path]:
        """Those that an export must not replace."""
        return []

    def active_transport(self) -> Transport | None:
        """The one that Space, comma and full stop drive."""
        return next((t for t in reversed(self.findChildren(Transport)) if t.isVisible()), None)

    def turn(self, by: int) -> None:
        """Page Down and Page Up, outside a lesson."""
        if transport := self.active_transport():
            transport.step(by)

    def start(self) -> None:
        """Show the sample and its result."""
        raise NotImplementedError

    def ask_to_open(self) -> None:
        raise NotImplementedError

    def accepts(self, paths: Sequence[Path]) -> bool:
        raise NotImplementedError

    def open_paths(self, paths: Sequence[Path]) -> None:
        raise NotImplementedError

    def paste(self, image: Image) -> None:
        self.banner.say("Paste pictures into Corners, Match or Detect.")
