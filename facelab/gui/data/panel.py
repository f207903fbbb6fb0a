"""The Data panel."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from facelab.arrays import Image
from facelab.cascade.detector import Detector
from facelab.gui.data.capturing import Capturing
from facelab.gui.data.labelling import Labelling
from facelab.gui.data.problems import ProblemList
from facelab.gui.data.project import Project
from facelab.gui.data.proposing import Proposing
from facelab.gui.data.review import Augmented, ContactSheet, some_crops
from facelab.gui.data.sources import Sources, can_open
from facelab.gui.detect.models import Model
from facelab.gui.panel import Panel
from facelab.gui.tasks import Tasks
from facelab.gui.widgets.basics import ElidedLabel, button, row
from facelab.gui.widgets.controls import Segments, Toggle
from facelab.media.video import Camera, is_video
from facelab.training.data.check import check_data
from facelab.training.data.labels import Box

Page = Labelling | ContactSheet | Augmented | ProblemList | Capturing
_PRACTICE = "These are practice scenes: open a folder to label your own."


class DataPanel(Panel):
    title, icon = "Data", "selection-drag"
    summary = "Box the objects in your pictures."

    train_requested = Signal(object)  # a DataSource

    def __init__(self) -> None:
        super().__init__()
        self.project = project = Project(self)
        self.sources = Sources(project)
        self.labelling = Labelling(self.worker)
        self.view = self.labelling.view
        self.proposing = Proposing(self, self.labelling)
        self.capturing = Capturing(self, project.autosave)
        self.sheet, self.augmented = ContactSheet(self.worker()), Augmented(self.worker())
        self.problems = ProblemList()
        self._reviewer, self._sender = Tasks(self), Tasks(self)
        self._page: Page = self.labelling
        self._first_new = 0  # the position of the first picture captured
        self._reshape = QTimer(self, singleShot=True)
        self._reshape.timeout.connect(self._propose_window)
        self._build_stage()
        self._build_controls()
        self.sources.chosen.connect(self.open_paths)
        self.sources.camera_wanted.connect(lambda: self._capture(self.capturing.camera.value))
        project.loaded.connect(self._show_collection)
        project.changed.connect(self._describe)
        project.window_size.changed.connect(self._apply_settings)
        project.backgrounds.changed.connect(self._apply_settings)
        self.labelling.changed.connect(self._follow_edit)
        self.capturing.changed.connect(self._describe)
        self.capturing.stored.connect(self._add_picture)
        self.capturing.done.connect(lambda: self._turn_to(self.labelling))
        self.sheet.box_chosen.connect(self._go_to)
        self.problems.picture_chosen.connect(self._go_to)

    def _build_stage(self) -> None:
        pages: tuple[tuple[str, Page, str], ...] = (
            ("Label", self.labelling, "Draw a box around every object."),
            ("Contact sheet", self.sheet, "See all the objects side by side."),
            ("Augmented", self.augmented, "See the samples that training makes of them."),
            ("Check", self.problems, "List every problem with the data at once."),
        )
        self.page_choice = Segments("View", *pages)
        self.page_choice.changed.connect(self._show_page)
        self._pages = QStackedWidget()
        for page in (*(page for _, page, _ in pages), self.capturing):
            self._pages.addWidget(page)
        self.stage.addWidget(row(self.page_choice, QWidget(), self.labelling.tools, stretch=(0, 1)))
        self.stage.addWidget(self._pages, 1)
        self.stage.addWidget(self.caption_row)

    def _build_controls(self) -> None:
        project = self.project
        self.add_section("Pictures", self.sources)
        self._proposals = self.add_section("Propose boxes", self.proposing.controls)

        tip = "Draw and resize boxes in the window's proportions."
        self.keep_shape = Toggle("Keep this shape while drawing", tip)
        self.keep_shape.changed.connect(self._keep_shape)
        tip = "Write the labels as CSV, info.dat or .vec."
        self._export = button("Export…", "export-variant", tip, project.export)
        tip = "Take these pictures to the Train panel."
        train = button("Train on this", "school-outline", tip, self._train, primary=True)
        tip = "Choose another file for the autosave."
        self._elsewhere = button(
            "Keep labels elsewhere…", "content-save-move-outline", tip, project.keep_elsewhere
        )
        self.saved_in = ElidedLabel(role="faint")
        settings = project.window_size, self.keep_shape, project.backgrounds
        actions = row(self._export, train, stretch=(1, 1))
        self.add_section("Training data", *settings, actions, self.saved_in, self._elsewhere)
        self.add_advanced(self.capturing.camera, self.capturing.loop)
        self.remember(self.keep_shape, self.capturing.camera, self.capturing.interval)
        self._elsewhere.hide()

    def start(self) -> None:
        self.caption.setText("Opening the practice scenes…")
        self.project.open_practice()

    def accepts(self, paths: Sequence[Path]) -> bool:
        return len(paths) == 1 and can_open(paths[0])

    def ask_to_open(self) -> None:
        self.sources.ask_folder()

    def open_paths(self, paths: Sequence[Path]) -> None:
        for path in paths[:1]:
            if is_video(path):
                self._capture(path)
            else:
                self.project.open(path, then=partial(self.opened.emit, [path]))

    def turn(self, by: int) -> None:
        if self._page is self.labelling:
            self.labelling.turn(by)
        else:
            super().turn(by)

    def inputs(self) -> dict[str, Any]:
        project = self.project
        own = not project.is_practice and project.collection.opened != Path()
        return {
            "folder": [project.collection.opened, project.collection.label] if own else None,
            "backgrounds": project.backgrounds.path,
            "window": project.window_size.chosen,
        }

    def restore(self, inputs: Mapping[str, Any]) -> None:
        project = self.project
        for side, size in zip(project.window_size.sides, inputs["window"] or (), strict=False):
            side.setValue(int(size))
        if inputs["folder"]:
            path, label = inputs["folder"]
            backgrounds = inputs["backgrounds"] and Path(inputs["backgrounds"])
            project.open(Path(path), label, then=partial(project.backgrounds.choose, backgrounds))

    def input_files(self) -> list[Path]:
        collection = self.project.collection
        return [*collection.document.pictures, *([collection.file.path] if collection.file else [])]

    def paste(self, image: Image) -> None:
        self.sources.in_own_folder(lambda folder: self.capturing.store(image, folder))

    def add_model(self, name: str, detector: Detector) -> None:
        self.proposing.add_model(Model(name, detector))

    def _capture(self, source: Path | Camera) -> None:
        def begin(folder: Path) -> None:
            self.banner.hide()
            self._show(self.capturing)
            self.capturing.open(source, folder)
            self._first_new = len(self.labelling.document.pictures)
            self._describe()

        self.sources.in_own_folder(begin)

    def _add_picture(self, path: Path) -> None:
        if path.parent == self.project.collection.folder:
            pictures = self.labelling.document.pictures
            pictures.append(path)
            self.labelling.go_to(
                len(pictures) - 1 if self.labelling.isVisible() else self._first_new
            )

    def _go_to(self, picture: Path, box: Box | None = None) -> None:
        if picture in (pictures := self.labelling.document.pictures):
            self._turn_to(self.labelling)
            self.labelling.go_to(pictures.index(picture), box)

    def _show_collection(self) -> None:
        collection = self.project.collection
        editable = collection.file is not None
        self.proposing.tasks.cancel()
        self.labelling.open(collection.document)
        for widget in (self.page_choice.buttons["Label"], self._export):
            widget.setEnabled(editable)
        self.project.window_size.restore()
        self._propose_window()
        self._turn_to(self.labelling if editable else self.sheet)

    def _turn_to(self, page: Page) -> None:
        with QSignalBlocker(self.page_choice):
            self.page_choice.set_value(page)
        self._show_page()

    def _show(self, page: Page) -> None:
        self._page = page
        self._reviewer.cancel()
        self._pages.setCurrentWidget(page)
        self.labelling.tools.setVisible(page is self.labelling)
        self._proposals.setEnabled(page is self.labelling)
        self.page_choice.setEnabled(page is not self.capturing)

    def _show_page(self) -> None:
        page, project = self.page_choice.value, self.project
        self._show(page)
        if page is self.labelling:
            self.view.setFocus()
        elif page is self.sheet:
            self.sheet.show_collection(project.collection)
        elif page is self.augmented:
            self._review("Reading", some_crops, self.augmented.show_crops)
        else:
            show = partial(self.problems.show_problems, collection=project.collection)
            self._review("Checking", check_data, show)
        self._describe()

    def _review(
        self, activity: str, study: Callable[..., Any], show: Callable[[Any], None]
    ) -> None:
        def conclude(result: object) -> None:
            show(result)
            self._describe()

        show(None)
        self._reviewer.run(activity, self.project.with_source(study), conclude)

    def _apply_settings(self) -> None:
        self._keep_shape()
        if self._page in (self.augmented, self.problems):
            self._show_page()

    def _keep_shape(self) -> None:
        width, height = self.project.window_size.value
        self.view.aspect = width / height if self.keep_shape.value else 0

    def _follow_edit(self) -> None:
        if self.project.save_changes():  # thousands of boxes are measured only once edits pause
            self._reshape.start(self.labelling.document.labelled_count // 20)
        self._describe()

    def _propose_window(self) -> None:
        collection = self.project.collection
        sizes = collection.crop_sizes or [
            (box.w, box.h) for _, box in collection.document.objects()
        ]
        self.project.window_size.propose(sizes, collection.window)
        self._keep_shape()

    def _describe(self) -> None:
        collection, page = self.project.collection, self._page
        file = collection.file
        if collection.opened != Path():
            practice = self.project.is_practice and page is self.labelling
            self.caption.setText(page.summary + f" {_PRACTICE}" * practice)
        trouble = self.project.autosave.trouble
        if file and not trouble:
            self.saved_in.setText(f"Autosaves to {Path(*file.path.parts[-2:])}", str(file.path))
        else:
            self.saved_in.setText(trouble)
        self._elsewhere.setVisible(bool(file and (file.is_spare or trouble)))
        self.sources.refresh()

    def _train(self) -> None:
        self._sender.run("Saving", self.project.with_source(), self.train_requested.emit)

    def shut_down(self) -> None:
        super().shut_down()
        self.capturing.feed.close_file()
        self.project.close()
