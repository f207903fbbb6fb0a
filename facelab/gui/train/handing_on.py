"""What can be done with the model as it stands at the round on show."""

from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from facelab.cascade.loading import save_detector
from facelab.cascade.native_detector import NativeDetector
from facelab.faces.attributes import Attribute, save_attribute
from facelab.files import refuse_overwrite
from facelab.gui import dialogs
from facelab.gui.tasks import Tasks
from facelab.gui.widgets.basics import button, column, row
from facelab.gui.widgets.words import counted
from facelab.training.data.inventory import take_inventory
from facelab.training.data.source import DataSource
from facelab.training.run import Run
from facelab.training.steps import Progress

if TYPE_CHECKING:
    from facelab.gui.train.panel import TrainPanel

Trained = NativeDetector | Attribute
Then = Callable[[], object]
"""What is left to do on the GUI thread."""


class HandingOn(QObject):
    def __init__(self, panel: "TrainPanel") -> None:
        super().__init__(panel)
        self._panel = panel
        self.tasks = Tasks(panel)
        tip = "Evaluate it on labelled pictures, and look at its mistakes."
        self.test_button = button(
            "Test it", "chart-line", tip, partial(self._with_detector, self._evaluate)
        )
        self.buttons = column(
            button(
                "Try in Detect",
                "face-recognition",
                "Run the model, as it stands at the round shown, on a picture or the camera.",
                partial(self._with_detector, self._try),
                primary=True,
            ),
            row(
                self.test_button,
                button(
                    "Save…", "content-save-outline", "Save it for facelab or OpenCV.", self._ask
                ),
            ),
        )

    def _with_detector(self, use: Callable[[str, Trained], Then]) -> None:
        panel = self._panel
        if panel.session is None or not panel.transport.count:
            return
        run, index = panel.session.run, panel.transport.position

        def job() -> Generator[Progress, None, Then]:
            model = run.rounds[index].model
            features = sum(len(stage.nodes) for stage in model.stages)
            name = f"Just trained, {counted(features, 'feature')}"
            return use(name, (yield from run.model_at(model)))

        panel.transport.set_playing(False)
        self.tasks.run("Choosing the threshold", job, lambda then: then())

    def _try(self, name: str, detector: Trained) -> Then:
        labelled = take_inventory(source).labelled if (source := self._own_data()) else {}
        example = next((path for path, boxes in labelled.items() if boxes), None)
        return partial(self._panel.try_requested.emit, name, detector, example)

    def _evaluate(self, name: str, detector: Trained) -> Then:
        return partial(self._panel.evaluation_requested.emit, name, detector, self._own_data())

    def _own_data(self) -> DataSource | None:
        run = self._panel.session and self._panel.session.run
        return run.header.source if isinstance(run, Run) and run.folder else None

    def _ask(self) -> None:
        kinds = {"facelab model": [".json"], "OpenCV cascade": [".xml"]}
        if not self.test_button.isEnabled():  # an attribute, which OpenCV has no file for
            del kinds["OpenCV cascade"]
        if path := dialogs.ask_save(self._panel, "Save the model", "model", kinds):
            self._with_detector(partial(self._save, path))

    def _save(self, path: Path, _: str, detector: Trained) -> Then:
        refuse_overwrite([path], self._panel.input_files())
        if isinstance(detector, Attribute):
            save_attribute(path, detector)
        else:
            save_detector(path, detector)
        return partial(self._panel.banner.confirm, f"Saved {path}.")
