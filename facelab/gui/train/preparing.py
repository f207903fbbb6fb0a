"""Making a run of the chosen data and settings, or reading a saved one."""

from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from facelab.gui.panel import Panel
from facelab.gui.tasks import Tasks
from facelab.gui.train.controls import TrainControls
from facelab.gui.train.data_choice import DataChoice
from facelab.gui.train.session import new_run_folder
from facelab.gui.widgets.words import first_of
from facelab.training.attribute_run import AttributeRun, FaceSets, folder_faces, painted_faces
from facelab.training.data.source import DataSource
from facelab.training.dataset import Dataset, built_in_dataset, load_dataset
from facelab.training.run import Run
from facelab.training.steps import Progress


class Preparing(QObject):
    began = Signal()  # to read other data, or another run
    ready = Signal(object)  # a Run or an AttributeRun

    def __init__(self, panel: Panel, controls: TrainControls, choice: DataChoice) -> None:
        super().__init__(panel)
        self._panel, self._controls, self._choice = panel, controls, choice
        self.tasks = Tasks(panel)
        self._loaded: tuple[DataSource | None, Dataset | FaceSets] | None = None
        self._started = False  # until the panel is first shown, settings change nothing
        self._reading = False
        controls.changed.connect(self.restart)
        controls.biased.changed.connect(self._reload_sample)
        choice.chosen.connect(self._load)

    def open_run(self, folder: Path) -> None:
        def take(run: Run) -> None:
            self._loaded = None
            self._controls.show_settings(run.settings)
            self._choice.use_for(attribute=False)
            self._choice.show_source(run.header.source)
            self._panel.opened.emit([folder])
            self.ready.emit(run)

        self._started, self._reading = True, False
        self.began.emit()
        self.tasks.compute("Opening the run", partial(Run.open, folder), take)

    def restart(self) -> None:
        if self._choice.use_for(self._controls.attribute):
            self._loaded, self._reading = None, False
        if self._loaded is None:
            # Data that is being read will meet the newest settings when it arrives.
            if self._started and not (self._reading and self.tasks.busy):
                self._load(self._choice.source)
            return
        source, data = self._loaded
        folder = new_run_folder() if source else None
        start: Callable[[], Run | AttributeRun]
        if isinstance(data, FaceSets):
            start = partial(AttributeRun, data, self._controls.attribute_settings(), folder)
        else:
            settings = self._controls.settings()
            start = partial(Run.new, source or DataSource(()), data, settings, folder)
        self.tasks.compute("Preparing", start, self.ready.emit)

    def _reload_sample(self) -> None:
        if self._controls.attribute and self._choice.source is None:
            self._load(None)

    def _load(self, source: DataSource | None) -> None:
        attribute, biased = self._controls.attribute, self._controls.biased.value
        # Or a change of settings meanwhile would go on with the old data, under the new name.
        self._loaded, self._started, self._reading = None, True, True
        self.began.emit()
        if source and not (source.positives and (source.negatives or not attribute)):
            self.tasks.cancel()
            self._panel.banner.confirm("Now choose the other folder.")
        else:
            read = partial(_read_data, source, attribute, biased)
            self.tasks.run("Reading the pictures", read, partial(self._use_data, source))

    def _use_data(self, source: DataSource | None, data: Dataset | FaceSets) -> None:
        self._loaded = source, data
        self.restart()
        if source:
            self._panel.opened.emit([*source.positives, *source.negatives])
        if data.skipped:
            self._panel.banner.say(f"Left out of training: {first_of(data.skipped)}")


def _read_data(
    source: DataSource | None, attribute: bool, biased: bool
) -> Generator[Progress, None, Dataset | FaceSets]:
    """The user's pictures, or else the built-in ones."""
    if not attribute:
        return (yield from load_dataset(source) if source else built_in_dataset())
    if source is None:
        return painted_faces(biased)
    return (yield from folder_faces(source.positives[0], source.negatives[0]))
