"""The Detect panel."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from facelab.arrays import Image
from facelab.cascade.detector import Detector
from facelab.cascade.loading import MODEL_SUFFIXES
from facelab.cascade.survey import Survey
from facelab.faces.attributes import Attribute
from facelab.faces.marking import MISS_WARNING
from facelab.gui import dialogs
from facelab.gui.detect import keeping
from facelab.gui.detect.batch_dialog import MEDIA_KINDS, BatchDialog
from facelab.gui.detect.controls import DetectControls
from facelab.gui.detect.feed import Feed
from facelab.gui.detect.lenses.lens import Lens
from facelab.gui.detect.models import Model, model_or_attribute
from facelab.gui.detect.pipeline import Pipeline, Request, Result
from facelab.gui.detect.saving import Saving
from facelab.gui.detect.source_bar import SourceBar
from facelab.gui.detect.viewer import Viewer
from facelab.gui.panel import Panel
from facelab.gui.theme import theme
from facelab.gui.widgets.basics import button, icon_button, label, row
from facelab.gui.widgets.words import COMPILING
from facelab.media.samples import PORTRAIT


class DetectPanel(Panel):
    title, icon = "Detect", "face-recognition"
    summary = "Run a cascade, and look inside it."

    shown = Signal(object)  # each Result

    def __init__(self) -> None:
        super().__init__()
        self.result: Result | None = None
        self._arrivals: deque[float] = deque(maxlen=30)
        self._pipeline = Pipeline()
        self.controls = DetectControls()
        reader, self._analyst, self._model_loader = self.worker(), self.worker(1), self.worker()
        self.feed = Feed(reader, self._analyse)
        self.source = SourceBar(self.feed, self.controls)
        self.saving = Saving(self)
        self.batch = BatchDialog(self, lambda: self._request)
        self._scan_is_long = False  # too long to finish once it is out of date
        self._build_stage()
        self._request = self._current_request()
        self._build_controls()
        self._analyst.produced.connect(self._receive)
        self._model_loader.produced.connect(self._add)
        for worker in (reader, self._analyst):
            worker.failed.connect(self.activity.end)
        self._analyst.failed.connect(self.source.stop)
        reader.failed.connect(lambda: None if self.feed.latest else self.start())
        self.shown.connect(self.saving.take)
        self.shown.connect(lambda result: self.source.follow(result.shot))
        self.source.opening.connect(self._begin_opening)
        self.source.camera_changed.connect(self._label_views)
        self.activity.cancelled.connect(self._cancel)
        theme.changed.connect(self._ask_again)

    def _build_stage(self) -> None:
        self.viewer = viewer = Viewer(self, self.controls)
        self.view, self.lenses, self.lens_choice = viewer.view, viewer.lenses, viewer.choice
        viewer.changed.connect(self._ask_again)
        self.stage.addWidget(row(viewer.choice, QWidget(), stretch=(0, 1)))
        self.stage.addWidget(viewer.pictures, 1)
        for widget in (self.caption_row, viewer.inspectors, self.source.transport):
            self.stage.addWidget(widget)

    @property
    def lens(self) -> Lens:
        return self.viewer.lens

    def _build_controls(self) -> None:
        controls, saving = self.controls, self.saving
        self.add_section(
            "Source",
            row(self.source.camera_button, controls.camera, stretch=(1, 1)),
            row(
                button(
                    "Open…", "folder-open-outline", "Open a picture or video.", self.ask_to_open
                ),
                button("Sample", "image-outline", "Show the sample picture.", self.start),
            ),
        )
        tip = "Open a facelab model or attribute, or an OpenCV cascade."
        open_model = icon_button("Open a model", "folder-open-outline", tip, self._ask_model)
        self.add_section(
            "Model", row(controls.model, open_model, stretch=(1,)), controls.rival, *controls.search
        )
        self.miss_warning = label(MISS_WARNING, "faint", wrap=True)
        tip = "Detect in whole folders and videos, to tables, marked copies or crops."
        many = button("Many files…", "folder-multiple-outline", tip, lambda: self.batch.choose([]))
        self.add_section(
            "Show and save",
            controls.features,
            row(controls.smile, controls.glasses),
            controls.own,
            row(controls.hiding, controls.mirror, stretch=(1,), spacing=14),
            self.miss_warning,
            row(saving.snapshot_button, saving.record_button, stretch=(1, 1)),
            row(saving.video_button, many, stretch=(1, 1)),
        )
        self.add_advanced(controls.gender, *controls.advanced)
        self.remember(*controls.remembered, controls.camera)
        for control in (
            *controls.remembered,
            controls.model,
            controls.rival,
            controls.gender,
            controls.own,
            controls.stimulus,
            controls.gate,
            controls.share,
        ):
            control.changed.connect(self._ask_again)
        self._ask_again()

    def start(self) -> None:
        self.source.open(PORTRAIT)

    def accepts(self, paths: Sequence[Path]) -> bool:
        return True

    def ask_to_open(self) -> None:
        kinds = MEDIA_KINDS | {"Models": MODEL_SUFFIXES}
        self.open_paths(dialogs.ask_files(self, "Open a picture or a video", kinds))

    def _ask_model(self) -> None:
        for path in dialogs.ask_files(self, "Open a model", {"Models": MODEL_SUFFIXES}):
            self._open_model(path)
            self.opened.emit([path])

    def _open_model(self, path: Path) -> None:
        self.banner.hide()
        self._model_loader.compute(partial(model_or_attribute, path))

    def open_paths(self, paths: Sequence[Path]) -> None:
        media = [path for path in paths if path.suffix.lower() not in MODEL_SUFFIXES]
        if len(media) == 1 and not media[0].is_dir():
            self.source.open(media[0])
        elif media:
            self.batch.choose(media)
        for path in [path for path in paths if path not in media][-1:]:
            self._open_model(path)
        if 0 < len(paths) <= 2:
            self.opened.emit(list(paths))

    def paste(self, image: Image) -> None:
        self.source.open(image)

    def use_detector(
        self, name: str, detector: Detector | Attribute, example: Path | None = None
    ) -> None:
        """`example` shows what it finds. It replaces the sample, but no picture of the user's."""
        if example and (self.feed.latest is None or self.input_files() == [PORTRAIT]):
            self.source.open(example)
        self._add(Model(name, detector) if isinstance(detector, Detector) else detector)

    def _add(self, model: Model | Attribute) -> None:
        if isinstance(model, Model):
            self.controls.add_model(model)
        else:
            self.controls.add_attribute(model)

    def inputs(self) -> dict[str, Any]:
        return keeping.inputs_of(self)

    def restore(self, inputs: Mapping[str, Any]) -> None:
        keeping.restore(self, inputs)

    def facts(self) -> dict[str, str]:
        return keeping.facts_of(self)

    def input_files(self) -> list[Path]:
        source = self.feed.latest and self.feed.latest.origin.source
        return [source] if isinstance(source, Path) else []

    @property
    def busy(self) -> bool:
        """A video that plays is never done, and so never counts as work in hand."""
        return super().busy and not (self.source.live and self.result is not None)

    def _begin_opening(self, activity: str) -> None:
        if self.feed.latest:
            self.banner.hide()
        if self.result is None:
            self.caption.setText(f"Looking… {COMPILING}")
        self._analyst.cancel()
        self._arrivals.clear()
        self.activity.report(activity)

    def _cancel(self) -> None:
        self.source.stop()
        self._analyst.cancel()
        self.caption.setText("Cancelled. A larger smallest size makes the scan much faster.")

    def _current_request(self) -> Request:
        study = partial(_studied, self.lens, self.lens.study())
        return self.controls.request(study, shows_saliency=self.lens is self.viewer.saliency)

    def _ask_again(self) -> None:
        earlier, self._request = self._request, self._current_request()
        if self._scan_is_long and earlier.sweep != self._request.sweep:
            self._analyst.cancel()
        self.controls.gate.setEnabled(self._request.hiding_style is None)
        self.controls.share.setEnabled(self._request.gate_share is not None)
        self.miss_warning.setVisible(self._request.hiding_style is not None)
        if self.feed.latest:
            if not self.source.live:
                self.activity.report("Scanning")
            self._analyse()

    def _analyse(self) -> None:
        """The feed calls this on its own thread, so frames never wait for the window."""
        self._analyst.submit(self._analyse_latest, interrupt=False)

    def _analyse_latest(self) -> Iterator[float | Result]:
        shot = self.feed.latest
        if shot and not self.feed.is_replaced_soon(shot):  # the next frame brings its own job
            yield from self._pipeline.run(shot, self._request)

    def _receive(self, result: float | Result) -> None:
        if not isinstance(result, Result):
            if not self.source.live:
                self._scan_is_long = self.activity.isVisible()
                self.activity.report("Scanning", result, 1)
            return
        self._scan_is_long = False
        self.activity.end()
        if not self.result or self.result.shot is not result.shot:
            self._arrivals.append(time.monotonic())
        self.result = result
        self.shown.emit(result)
        if sentence := self.viewer.show(result):
            self.caption.setText(sentence + self._pace())
        self._label_views()

    def _pace(self) -> str:
        times = self._arrivals
        if self.lens is not self.lenses[0]:
            return ""
        if not self.source.live:
            return " Click anywhere to ask why."
        return (
            f" {(len(times) - 1) / (times[-1] - times[0]):.0f} frames/s." if len(times) > 3 else ""
        )

    def _label_views(self) -> None:
        camera, recording = self.source.camera_on, self.saving.recording
        self.viewer.label("● Camera on  " * camera + "● Recording  " * recording)

    def hideEvent(self, event: QHideEvent) -> None:
        """A camera must not stay on where the user cannot see that it is."""
        if not event.spontaneous() and self.source.live:
            self.source.stop()

    def shut_down(self) -> None:
        self.saving.stop_recording()
        self.batch.close()
        super().shut_down()
        self.feed.close_file()


def _studied(lens: Lens, study: Callable[[Survey], Any], survey: Survey) -> tuple[Lens, Any]:
    """A study with the lens that it is meant for, which may no longer be the one on show."""
    return lens, study(survey)
