"""What can be done with the model as it stands at the round on show."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from facelab.cascade.loading import save_detector
from facelab.cascade.native_detector import NativeDetector
from facelab.errors import InputError
from facelab.faces.attributes import Attribute, save_attribute
from facelab.gui import dialogs
from facelab.gui.widgets.basics import button, column, row
from facelab.training.data.reading import read_labels
from facelab.training.steps import Progress

if TYPE_CHECKING:
    from facelab.gui.train.panel import TrainPanel

Trained = NativeDetector | Attribute
Then = Callable[[], object]
"""What is left to do on the GUI thread."""


def _holds_labels(path: Path) -> bool:
    try:
        return bool(read_labels(path).pictures)
    except InputError:  # a .vec file, or several classes
        return False


class HandingOn(QObject):
    def __init__(self, panel: "TrainPanel") -> None:
        super().__init__(panel)
        self._panel = panel
        self.worker = panel.worker()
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
        if panel.session is None:
            return
        run, index = panel.session.run, panel.transport.position

        def job() -> Iterator[Progress | Then]:
            model = run.rounds[index].model
            features = sum(len(stage.nodes) for stage in model.stages)
            yield use(f"Just trained, {features:,} features", (yield from run.model_at(model)))

        panel.transport.set_playing(False)
        panel.activity.report("Choosing the threshold")
        self.worker.submit(job)

    def _try(self, name: str, detector: Trained) -> Then:
        return partial(self._panel.try_requested.emit, name, detector)

    def _evaluate(self, name: str, detector: Trained) -> Then:
        source = self._panel.choice.source
        labels = next(filter(_holds_labels, source.positives if source else ()), None)
        return partial(self._panel.evaluation_requested.emit, name, detector, labels)

    def _ask(self) -> None:
        kinds = {"facelab model": [".json"], "OpenCV cascade": [".xml"]}
        if not self.test_button.isEnabled():  # an attribute, which OpenCV has no file for
            del kinds["OpenCV cascade"]
        if path := dialogs.ask_save(self._panel, "Save the model", "model", kinds):
            self._with_detector(partial(self._save, path))

    def _save(self, path: Path, _: str, detector: Trained) -> Then:
        if isinstance(detector, Attribute):
            save_attribute(path, detector)
        else:
            save_detector(path, detector)
        return partial(self._panel.banner.confirm, f"Saved {path}")
