"""Autosave, which never replaces a file that it could not write back whole."""

import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import QObject, QSettings, Signal

from facelab.errors import InputError, describe
from facelab.training.data.box_table import open_table
from facelab.training.data.labels import Labels
from facelab.training.data.writing import write_labels

_COLUMNS = {"image", "x", "y", "w", "h", "ignore", "facelabversion1"}


def _key(opened: Path) -> str:
    return hashlib.sha256(bytes(opened.resolve())).hexdigest()[:12]


def spare_for(opened: Path) -> Path:
    """Where changes to a folder or file go when they cannot go to its own `labels.csv`."""
    usual = user_data_path("facelab", appauthor=False) / "labels" / f"{_key(opened)}.csv"
    chosen = Path(str(QSettings().value(f"spare/{_key(opened)}", str(usual))))
    return chosen if chosen.is_file() else usual


def remember_spare(opened: Path, spare: Path) -> None:
    QSettings().setValue(f"spare/{_key(opened)}", str(spare))


def what_saving_would_lose(path: Path, labels: Labels) -> str:
    """Empty if `labels` is everything that the CSV at `path` says."""
    if labels.problems:
        return f"could not be read whole ({labels.problems[0]})"
    table = open_table(path)
    if extra := [name for name in table.columns if name not in _COLUMNS]:
        return f"has columns that saving would drop ({', '.join(extra)})"
    kept = sum(len(boxes) or 1 for boxes in labels.pictures.values())
    if table.header_line > 1 or sum(1 for _ in table.rows()) > kept:
        return "has rows that saving would drop"
    return ""


class LabelFile:
    """Writes to `path` for as long as that is safe and possible, and then to `spare`."""

    def __init__(self, path: Path, spare: Path) -> None:
        self.path, self._spare = path, spare
        self._known = self._stamp()

    def _stamp(self) -> tuple[int, int] | None:
        status = self.path.stat() if self.path.is_file() else None
        return (status.st_mtime_ns, status.st_size) if status else None

    def move_to(self, spare: Path) -> None:
        self.path = self._spare = spare

    @property
    def is_spare(self) -> bool:
        return self.path == self._spare

    def write(self, labels: Labels) -> str:
        """Returns why it had to turn to the spare, if it did so just now."""
        try:
            if self.is_spare:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            elif self._stamp() not in (self._known, None):
                raise InputError(f"{self.path} was changed by another program")
            write_labels(self.path, labels)
            self._known = self._stamp()
            return ""
        except (InputError, OSError) as error:
            if self.is_spare:
                raise
            self.path = self._spare
            self.write(labels)
            return describe(error)


class Autosave(QObject):
    """One thread that, unlike a `Worker`, drops nothing and finishes its work before it ends."""

    diverted = Signal(str, object)  # the cause, and the Path that is now written
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="facelab-job-save")
        self._newest: dict[LabelFile, Labels] = {}
        self._written: dict[LabelFile, Labels] = {}

    def save(self, file: LabelFile, labels: Labels) -> None:
        self._newest[file] = labels
        self.run(self._catch_up)

    def run(self, write: Callable[[], object]) -> None:
        self._thread.submit(self._reporting, write)

    def flush(self) -> None:
        """Wait until every change is on disk, or raise what prevents that. Call it on a worker."""
        self._thread.submit(self._catch_up).result()

    def shut_down(self) -> None:
        if self._newest:  # one more try at whatever failed
            self.run(self._catch_up)
        self._thread.shutdown()
        self._newest.clear()

    def _catch_up(self) -> None:
        for file, labels in list(self._newest.items()):
            if self._written.get(file) is not labels:
                if cause := file.write(labels):
                    self.diverted.emit(cause, file.path)
                self._written[file] = labels

    def _reporting(self, write: Callable[[], object]) -> None:
        try:
            write()
        except (InputError, OSError) as error:
            self.failed.emit(f"Not saved: {describe(error)}")
