"""Where labels are written. A file that could not be written back whole is never replaced."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_data_path

from facelab.errors import InputError, describe
from facelab.files import check_writable
from facelab.gui.data.journal import Journal
from facelab.gui.remembered import recall, store
from facelab.training.data.box_table import open_table
from facelab.training.data.labels import LABEL_FILE, Labels
from facelab.training.data.writing import write_labels

_COLUMNS = {"image", "x", "y", "w", "h", "ignore", "facelabversion1"}


def _key(name: str | Path) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:12]


class Shelf:
    """The place in the user's data folder for one folder or label file, and one of its classes."""

    def __init__(self, opened: Path, label: str | None, classes: Sequence[str]) -> None:
        root = user_data_path("facelab", appauthor=False) / "labels"
        name = _key(opened.parent if opened.name == LABEL_FILE else opened)
        self.folder = root / (f"{name}-{_key(label)}" if label else name)
        self.spare = self.folder / LABEL_FILE
        number = f"-{classes.index(label)}" if label else ""
        self.old_spare = root / f"{_key(opened)}{number}.csv"
        """Where versions without a journal kept changes. It is only ever read."""
        self._setting = f"spare/{_key(opened)}" + (f"-{_key(label)}" if label else "")

    @property
    def chosen(self) -> Path | None:
        """The file that the user has moved the labels to."""
        name = recall(self._setting, "")
        return Path(name) if name else None

    def choose(self, path: Path) -> None:
        store(self._setting, str(path))


def why_not_write(path: Path, labels: Labels) -> str:
    """Empty if the CSV at `path` can be written, and `labels` is everything that it says."""
    if path.exists():
        if loss := _what_saving_would_lose(path, labels):
            return f"{path.name} {loss}."
        if not os.access(path, os.W_OK):
            return f"{path.name} is read-only."
    try:
        check_writable(path)
    except InputError as error:
        return f"{error}."
    return ""


def _what_saving_would_lose(path: Path, labels: Labels) -> str:
    if labels.problems:
        return f"could not be read whole ({labels.problems[0]})"
    table = open_table(path)
    if extra := [name for name in table.columns if name not in _COLUMNS]:
        return f"has columns that saving would drop ({', '.join(extra)})"
    kept = sum(len(boxes) or 1 for boxes in labels.pictures.values())
    surplus = len(table.lines) - 1 > kept and sum(1 for _ in table.rows()) > kept
    return "has rows that saving would drop" if table.header_line > 1 or surplus else ""


def fingerprint(path: Path) -> bytes | None:
    """Of the content, since an edit may keep a file's size and, on some drives, its time."""
    try:
        return hashlib.sha256(path.read_bytes()).digest()
    except OSError:
        return None


class LabelFile:
    """Writes to `path` for as long as that is safe and possible, and then to the shelf's spare."""

    def __init__(
        self, path: Path, known: bytes | None, reopened: bool, shelf: Shelf, journal: Journal
    ) -> None:
        """`known` is the file's fingerprint from before it was read."""
        self.path, self._known, self._reopened = path, known, reopened
        self.shelf, self.journal = shelf, journal

    @property
    def is_spare(self) -> bool:
        return self.path == self.shelf.spare

    @property
    def is_reopened(self) -> bool:
        """Whether this is the file that the next opening reads, so that it needs no journal."""
        return self._reopened and not self.is_spare

    def move_to(self, path: Path, labels: Labels) -> None:
        write_labels(path, labels)
        self.shelf.choose(path)
        self.path, self._known, self._reopened = path, fingerprint(path), True

    def write(self, labels: Labels) -> str:
        """Returns why it had to turn to the spare, if it did so just now."""
        cause = ""
        if not self.is_spare:
            try:
                if self.path.exists() and fingerprint(self.path) != self._known:
                    raise InputError(f"{self.path} was changed by another program")
                write_labels(self.path, labels)
                self._known = fingerprint(self.path)
                return ""
            except (InputError, OSError) as error:
                cause = describe(error)
        self.shelf.folder.mkdir(parents=True, exist_ok=True)
        write_labels(self.shelf.spare, labels)
        self.path = self.shelf.spare
        return cause
