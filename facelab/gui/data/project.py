"""The open collection and its files: opening, saving, exporting, and what training will read."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox

from facelab.errors import InputError, describe
from facelab.files import refuse_overwrite
from facelab.gui import dialogs
from facelab.gui.data.autosave import Autosave
from facelab.gui.data.collection import KEPT_APART, Collection, open_collection
from facelab.gui.data.controls import Backgrounds, WindowSize
from facelab.gui.panel import Panel
from facelab.gui.tasks import Tasks
from facelab.media.samples import FACE_FREE
from facelab.training.data.labels import LABEL_FILE
from facelab.training.data.lfw import download_lfw
from facelab.training.data.reading import label_files
from facelab.training.data.scenes import practice_scenes
from facelab.training.data.source import DataSource
from facelab.training.data.writing import write_labels, write_vec
from facelab.training.steps import Progress

_EXPORTS = {"Boxes as CSV": [".csv"], "OpenCV info.dat": [".dat"], "OpenCV samples": [".vec"]}


class Project(QObject):
    loaded = Signal()
    changed = Signal()  # where the labels go, or whether they get there

    def __init__(self, panel: Panel) -> None:
        super().__init__(panel)
        self._panel = panel
        self.collection = Collection(Path(), Path())
        self.is_practice = False
        self.window_size, self.backgrounds = WindowSize(), Backgrounds()
        # Apart, so that a look at the contact sheet does not cancel a download.
        self._opener, self._downloader, self._exporter = Tasks(panel), Tasks(panel), Tasks(panel)
        self._mover = Tasks(panel)
        self.autosave = Autosave(self)
        self.autosave.failed.connect(panel.banner.say)
        self.autosave.diverted.connect(self._tell_of_diversion)
        self.autosave.state_changed.connect(self._follow_trouble)
        self._saved_revision = 0
        self._may_fall_back = False
        self._opener.failed.connect(self._fall_back)
        panel.activity.cancelled.connect(self._invite)

    def open(
        self,
        path: Path,
        label: str | None = None,
        as_crops: bool | None = None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        self._open(lambda: path, label, as_crops, then)

    def open_practice(self, then: Callable[[], object] = lambda: None) -> None:
        def mark() -> None:
            self.is_practice = True
            self.changed.emit()
            then()

        self._open(practice_scenes, None, None, mark)

    def _fall_back(self, problem: str) -> None:
        if self.collection.opened == Path() and self._may_fall_back:
            self.open_practice(lambda: self._panel.banner.say(problem))
        else:
            self._invite()

    def _invite(self) -> None:
        if self.collection.opened == Path():
            self._panel.caption.setText("Nothing is open yet. Open a folder of pictures.")

    def _open(
        self,
        find: Callable[[], Path],
        label: str | None,
        as_crops: bool | None,
        then: Callable[[], object],
    ) -> None:
        window = self.window_size.chosen

        def read() -> Collection:
            if trouble := self.autosave.last_try():  # it may also be this very folder
                raise InputError(f"{trouble} Press “Keep labels elsewhere…” before you go on.")
            return open_collection(find().resolve(), label, as_crops, window)

        def take(collection: Collection) -> None:
            self.collection, self.is_practice = collection, False
            self._saved_revision = -1 if collection.recovered else 0
            self.backgrounds.start_afresh(
                "built-in" if collection.needs_backgrounds else "this folder"
            )
            self._panel.banner.hide()
            self.loaded.emit()
            if collection.notice:
                self._panel.banner.say(f"{collection.notice} {collection.news}".strip())
            elif collection.news:
                self._panel.banner.confirm(collection.news)
            then()

        self._may_fall_back = find is not practice_scenes
        self._opener.compute("Opening", read, take)

    def download(self) -> None:
        news = (
            "Labeled Faces in the Wild is ready. “Train on this” uses the built-in photographs "
            "as backgrounds, unless you choose your own."
        )
        tell = partial(self._panel.banner.confirm, news)
        show = partial(self.open, as_crops=True, then=tell)
        self._downloader.run("Downloading LFW", download_lfw, show)

    def save_changes(self) -> bool:
        """Returns whether there were any."""
        document, file = self.collection.document, self.collection.file
        if not file or document.revision == self._saved_revision:
            return False
        self._saved_revision = document.revision
        self.autosave.save(file, document.labels())
        return True

    def _tell_of_diversion(self, cause: str) -> None:
        self._panel.banner.say(f"{cause}. It is left as it is. {KEPT_APART}")
        self.changed.emit()

    def _follow_trouble(self) -> None:
        if not self.autosave.trouble:
            self._panel.banner.confirm("The labels are saved again.")
        self.changed.emit()

    def keep_elsewhere(self) -> None:
        def tell(path: Path) -> None:
            self._panel.banner.confirm(f"Changes are now kept in {path}.")
            self.changed.emit()

        if move := self._ask_move():
            self._mover.compute("Saving", move, tell)

    def _ask_move(self) -> Callable[[], Path] | None:
        collection = self.collection
        name, kinds = f"{collection.folder.name}-labels.csv", {"Boxes as CSV": [".csv"]}
        path = dialogs.ask_save(self._panel, "Keep the labels in", name, kinds)
        if not (path and (file := collection.file)):
            return None
        labels = collection.document.labels()

        def move() -> Path:
            if path.suffix.lower() != ".csv":
                raise InputError(f"{path}: end the name with .csv")
            _spare_inputs(path, collection)
            self.autosave.move(file, labels, path)
            collection.origin = path
            return path

        return move

    def export(self) -> None:
        collection = self.collection
        if not (path := dialogs.ask_save(self._panel, "Export", collection.folder.name, _EXPORTS)):
            return
        labels, window = collection.document.labels(), self.window_size.value

        def write() -> Iterator[Progress]:
            _spare_inputs(path, collection)
            if path.suffix.lower() == ".vec":
                yield from write_vec(path, labels, window)
            else:
                write_labels(path, labels)

        self._exporter.run(
            "Exporting", write, lambda _: self._panel.banner.confirm(f"Exported {path}.")
        )

    def close(self) -> None:
        """Labels that are nowhere on disk are dropped only if the user says so."""
        trouble = "" if self.autosave.closed else self.autosave.last_try()
        while trouble and _wants_rescue(self._panel, trouble):
            try:
                if move := self._ask_move():
                    move()
                trouble = self.autosave.last_try()
            except (InputError, OSError) as error:
                trouble = f"The labels are not saved: {describe(error)}."
        self.autosave.shut_down()

    def with_source(
        self, use: Callable[[DataSource], Iterable[Progress]] | None = None
    ) -> Callable[[], Generator[Progress, None, Any]]:
        """A job that waits for the autosave, and returns the source or what `use` makes of it."""
        collection, window, extra = self.collection, self.window_size.chosen, self.backgrounds.path

        def job() -> Generator[Progress, None, Any]:
            self.autosave.flush()
            if not (positives := collection.positives):
                raise InputError("Nothing is labelled yet. Drag over each object to draw its box.")
            negatives = (extra,) if extra else FACE_FREE if collection.needs_backgrounds else ()
            one_class = collection.edited or (collection.file and collection.file.path == positives)
            label = None if one_class else collection.label
            source = DataSource((positives,), negatives, collection.window or window, label=label)
            return (yield from use(source)) if use else source

        return job


def _spare_inputs(output: Path, collection: Collection) -> None:
    if not output.exists():
        return
    inputs = [collection.opened, collection.folder / LABEL_FILE]
    inputs += [collection.file.path] if collection.file else []
    with suppress(InputError):
        inputs += label_files(collection.opened)
    refuse_overwrite([output], inputs)


def _wants_rescue(parent: Panel, trouble: str) -> bool:
    box = QMessageBox(QMessageBox.Icon.Warning, "Unsaved labels", trouble, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    keep = box.addButton("Keep them elsewhere…", QMessageBox.ButtonRole.AcceptRole)
    discard = box.addButton("Discard the changes", QMessageBox.ButtonRole.DestructiveRole)
    box.setDefaultButton(keep)
    box.exec()
    return box.clickedButton() is not discard
