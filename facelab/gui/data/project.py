"""The open collection and its files: opening, saving, exporting, and what training will read."""

from collections.abc import Callable, Generator, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from facelab.errors import InputError
from facelab.files import refuse_overwrite
from facelab.gui import dialogs
from facelab.gui.data.collection import Collection, open_collection
from facelab.gui.data.controls import Backgrounds, WindowSize
from facelab.gui.data.storage import Autosave, remember_spare, spare_for
from facelab.gui.data.tasks import Tasks
from facelab.gui.panel import Panel
from facelab.media.samples import FACE_FREE
from facelab.training.data.labels import LABEL_FILE
from facelab.training.data.lfw import download_lfw
from facelab.training.data.scenes import practice_scenes
from facelab.training.data.source import DataSource
from facelab.training.data.writing import write_labels, write_vec
from facelab.training.steps import Progress

_EXPORTS = {"Boxes as CSV": [".csv"], "OpenCV info.dat": [".dat"], "OpenCV samples": [".vec"]}


class Project(QObject):
    loaded = Signal()
    moved = Signal()  # changes now go to another file

    def __init__(self, panel: Panel) -> None:
        super().__init__(panel)
        self._panel = panel
        self.collection = Collection(Path(), Path())
        self.is_practice = False
        self.window_size, self.backgrounds = WindowSize(), Backgrounds()
        # Apart, so that a look at the contact sheet does not cancel a download.
        self._opener, self._downloader, self._exporter = Tasks(panel), Tasks(panel), Tasks(panel)
        self.autosave = Autosave(self)
        self.autosave.failed.connect(panel.banner.say)
        self.autosave.diverted.connect(self._tell_of_diversion)
        self._saved_revision = 0
        self._may_fall_back = False
        self._opener.failed.connect(self._fall_back)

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
            then()

        self._open(practice_scenes, None, None, mark)

    def _fall_back(self, problem: str) -> None:
        if self.collection.opened == Path() and self._may_fall_back:
            self.open_practice(lambda: self._panel.banner.say(problem))

    def _open(
        self,
        find: Callable[[], Path],
        label: str | None,
        as_crops: bool | None,
        then: Callable[[], object],
    ) -> None:
        window = self.window_size.chosen

        def read() -> Collection:
            self.autosave.flush()  # it may be this very folder that is still being saved
            path = find().resolve()
            return open_collection(path, spare_for(path), label, as_crops, window)

        def take(collection: Collection) -> None:
            self.collection, self._saved_revision, self.is_practice = collection, 0, False
            self.backgrounds.start_afresh(
                "built-in" if collection.needs_backgrounds else "this folder"
            )
            self._panel.banner.hide()
            self.loaded.emit()
            if collection.notice:
                self._panel.banner.say(collection.notice)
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

    def _tell_of_diversion(self, cause: str, spare: Path) -> None:
        self._panel.banner.say(f"{cause}. Changes are now kept in {spare}.")
        self.moved.emit()

    def keep_elsewhere(self) -> None:
        collection = self.collection
        name, kinds = f"{collection.folder.name}-labels.csv", {"Boxes as CSV": [".csv"]}
        if collection.file and (path := self._ask_output("Keep the labels in", name, kinds)):
            remember_spare(collection.opened, path)
            collection.file.move_to(path)
            collection.origin = path
            self.autosave.save(collection.file, collection.document.labels())
            self._panel.banner.confirm(f"Changes are now kept in {path}.")
            self.moved.emit()

    def export(self) -> None:
        if not (path := self._ask_output("Export", self.collection.folder.name, _EXPORTS)):
            return
        labels, window = self.collection.document.labels(), self.window_size.value

        def tell(_: object) -> None:
            self._panel.banner.confirm(f"Exported {path}.")

        if path.suffix.lower() == ".vec":
            self._exporter.run("Exporting", partial(write_vec, path, labels, window), tell)
        else:
            self._exporter.compute("Exporting", partial(write_labels, path, labels), tell)

    def _ask_output(self, title: str, name: str, kinds: dict[str, list[str]]) -> Path | None:
        path, collection = dialogs.ask_save(self._panel, title, name, kinds), self.collection
        in_use = [collection.opened, collection.folder / LABEL_FILE]
        try:
            refuse_overwrite([path] if path else [], in_use)
        except InputError as error:
            self._panel.banner.say(str(error))
            return None
        return path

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
            edited = collection.document.revision or (
                collection.file and collection.file.path == positives
            )
            label = None if edited else collection.label
            source = DataSource((positives,), negatives, collection.window or window, label=label)
            return (yield from use(source)) if use else source

        return job
