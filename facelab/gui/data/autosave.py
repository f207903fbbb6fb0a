"""Saving every change off the GUI thread: first to the journal, then to the label file."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from facelab.errors import InputError, describe
from facelab.gui.data.storage import LabelFile
from facelab.training.data.labels import Labels

_PICTURES_PER_MILLISECOND = 10  # of waiting: a long file is written only once the user pauses
_RETRY_MILLISECONDS = 3000
_ADVICE = "Make room, or press “Keep labels elsewhere…”. It will be tried again meanwhile."


class Autosave(QObject):
    """Unlike a `Worker`, it drops nothing, and finishes its work before it ends."""

    diverted = Signal(str)  # why the spare file is written from now on
    failed = Signal(str)
    state_changed = Signal()  # `trouble` has come or gone

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.trouble = ""
        """Why the newest labels are in no label file."""
        # Two threads, so that a change never waits behind a long file.
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="facelab-job-save")
        self._noter = ThreadPoolExecutor(1, thread_name_prefix="facelab-job-journal")
        self._newest: tuple[LabelFile, Labels] | None = None
        self._written: Labels | None = None
        self._noted: Labels | None = None
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self._write_soon)
        self._closed = False

    def save(self, file: LabelFile, labels: Labels) -> None:
        if self._closed:
            return
        earlier, self._newest = self._newest, (file, labels)
        if earlier and earlier[0] is not file:  # it was edited while this one was being opened
            self._noter.submit(earlier[0].journal.note, earlier[1].pictures)
            self.run(partial(self._write, *earlier))
        self._noter.submit(self._note)
        self._due.start(len(labels.pictures) // _PICTURES_PER_MILLISECOND)

    def run(self, write: Callable[[], object]) -> None:
        if not self._closed:
            self._writer.submit(self._reporting, write)

    def flush(self) -> None:
        """Wait until every change is on disk, or raise what prevents that. Call it on a worker."""
        self._writer.submit(self._catch_up).result()

    def move(self, file: LabelFile, labels: Labels, path: Path) -> None:
        """Write to `path` now and from now on, or raise. Call it on a worker."""

        def move() -> None:
            file.move_to(path, labels)
            self._noter.submit(file.journal.settle, labels.pictures)
            self._written = None
            self._catch_up()

        self._writer.submit(move).result()

    def last_try(self) -> str:
        """Save what is left. Returns the cause if some change is then nowhere on disk."""
        with suppress(InputError):
            self.flush()
        self._noter.submit(self._note).result()
        lost = self.trouble and self._newest and self._newest[1] is not self._noted
        return self.trouble if lost else ""

    def shut_down(self) -> None:
        self._closed, self._newest, self.trouble = True, None, ""
        self._due.stop()
        self._writer.shutdown()
        self._noter.shutdown()

    @property
    def closed(self) -> bool:
        return self._closed

    def _write_soon(self) -> None:
        self._writer.submit(self._catch_up)  # which reports its own trouble
        if self._newest and self._newest[1] is not self._written:
            self._due.start(_RETRY_MILLISECONDS)

    def _note(self) -> None:
        """If the journal cannot be written, the label file still may be."""
        if (newest := self._newest) and newest[1] is not self._noted:
            with suppress(InputError, OSError):
                newest[0].journal.note(newest[1].pictures)
                self._noted = newest[1]

    def _catch_up(self) -> None:
        if not (newest := self._newest) or newest[1] is self._written:
            return
        try:
            self._write(*newest)
        except (InputError, OSError) as error:
            self._set_trouble(f"The labels are not saved: {describe(error)}.")
            raise InputError(f"{self.trouble} {_ADVICE}") from error
        self._set_trouble("")

    def _write(self, file: LabelFile, labels: Labels) -> None:
        if labels is self._written:
            return
        if cause := file.write(labels):
            self.diverted.emit(cause)
        self._written = labels
        if file.is_reopened:
            self._noter.submit(file.journal.settle, labels.pictures).exception()
        else:
            self._noter.submit(self._note).result()

    def _set_trouble(self, trouble: str) -> None:
        before, self.trouble = self.trouble, trouble
        if bool(before) != bool(trouble):
            self.state_changed.emit()
            if trouble:
                self.failed.emit(f"{trouble} {_ADVICE}")

    def _reporting(self, write: Callable[[], object]) -> None:
        try:
            write()
        except (InputError, OSError) as error:
            self.failed.emit(f"Not saved: {describe(error)}")
