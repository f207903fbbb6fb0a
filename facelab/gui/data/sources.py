"""Where pictures come from: folders, label files, a camera, a video and the practice sets."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from facelab.gui import dialogs
from facelab.gui.data.project import Project
from facelab.gui.widgets.basics import button, explain, label, row
from facelab.gui.widgets.controls import Toggle
from facelab.media.video import VIDEO_SUFFIXES
from facelab.training.data.reading import LABEL_SUFFIXES

_DATA_SUFFIXES = (*LABEL_SUFFIXES, ".vec")


def can_open(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (*_DATA_SUFFIXES, *VIDEO_SUFFIXES)


class Sources(QWidget):
    chosen = Signal(list)  # paths
    camera_wanted = Signal()

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self.classes = QComboBox()
        explain(self.classes, "Class", "These labels have several classes. One is trained.")
        self.classes.textActivated.connect(
            lambda name: project.open(project.collection.opened, name)
        )
        self._class_row = row(label("Class"), self.classes, stretch=(0, 1))
        self.as_crops = Toggle("Each picture is one object", "These are crops, and need no boxes.")
        self.as_crops.box.clicked.connect(
            lambda on: project.open(project.collection.opened, as_crops=on)
        )
        buttons = (
            button("Open folder…", "folder-open-outline",
                   "Open a folder of photographs to label, or of crops.", self.ask_folder),
            button("Label file…", "file-document-outline",
                   "Open a CSV, info.dat, Pascal VOC, YOLO, COCO or .vec file.",
                   partial(self._ask_file, "Labels", _DATA_SUFFIXES)),
            button("Camera", "webcam",
                   "Add pictures from the camera. Frames are stored only when you capture them.",
                   self.camera_wanted.emit),
            button("Video…", "filmstrip", "Add frames of a video.",
                   partial(self._ask_file, "Videos", VIDEO_SUFFIXES)),
            button("Practice set", "alert-outline", "Open the practice scenes.",
                   project.open_practice),
            button("Get LFW", "download-outline",
                   "Download Labeled Faces in the Wild: 13,233 faces, about 230 MB.",
                   project.download),
        )  # fmt: skip
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        for index, widget in enumerate(buttons):
            grid.addWidget(widget, *divmod(index, 2))
        for wide in (self._class_row, self.as_crops):
            grid.addWidget(wide, grid.rowCount(), 0, 1, 2)
            wide.hide()
        project.loaded.connect(self._show_collection)

    def ask_folder(self) -> None:
        if folder := dialogs.ask_folder(self, "Open a folder of pictures"):
            self.chosen.emit([folder])

    def _ask_file(self, kind: str, suffixes: tuple[str, ...]) -> None:
        self.chosen.emit(dialogs.ask_files(self, f"Open {kind.lower()}", {kind: suffixes}))

    def in_own_folder(self, act: Callable[[Path], None]) -> None:
        """New pictures join the open folder, but never the practice scenes or crops."""
        project = self._project
        if project.collection.file and not project.is_practice:
            act(project.collection.folder)
        elif folder := dialogs.ask_folder(self, "Choose a folder for the new pictures"):
            project.open(folder, as_crops=False, then=lambda: act(project.collection.folder))

    def _show_collection(self) -> None:
        collection = self._project.collection
        self.classes.clear()
        self.classes.addItems(collection.classes)
        self.classes.setCurrentText(collection.label or "")
        self._class_row.setVisible(len(collection.classes) > 1)
        self.as_crops.move_to(collection.file is None)
        self.refresh()

    def refresh(self) -> None:
        collection = self._project.collection
        # Once a folder's labels.csv is written, its one class is all that the folder opens with.
        narrowed = collection.edited and collection.file and collection.file.is_reopened
        self._class_row.setEnabled(not narrowed)
        undecided = collection.file or (collection.needs_backgrounds and not collection.window)
        self.as_crops.setVisible(bool(undecided) and not collection.document.labelled_count)
