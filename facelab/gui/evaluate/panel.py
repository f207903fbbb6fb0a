"""The Evaluate panel."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal

from facelab.cascade.detector import Detector
from facelab.cascade.loading import MODEL_SUFFIXES
from facelab.gui import dialogs
from facelab.gui.detect.models import Model, model_from
from facelab.gui.evaluate import work
from facelab.gui.evaluate.controls import EvaluateControls
from facelab.gui.evaluate.curves import Curves
from facelab.gui.evaluate.examiner import Examiner
from facelab.gui.evaluate.mistakes_view import MistakesView
from facelab.gui.panel import Panel
from facelab.gui.widgets.basics import ElidedLabel, button, icon_button, label, row
from facelab.gui.widgets.words import COMPILING, counted, first_of
from facelab.training.data.reading import LABEL_SUFFIXES
from facelab.training.data.source import DataSource
from facelab.training.evaluation.result import Evaluation
from facelab.training.evaluation.run import PictureDone

_FLATTERY = (
    "Once a model has trained on these mistakes, figures from the same pictures will flatter it. "
    "Judge it on other pictures."
)
_SEEN = (
    "These are the pictures that the model was trained on, so the figures flatter it. "
    "Press Folder… to test it on labelled pictures that it has not seen."
)


class EvaluatePanel(Panel):
    title, icon = "Evaluate", "chart-line"
    summary = "Score models against labels."

    retrain_requested = Signal(object)  # the Path of a file of mistakes

    def __init__(self) -> None:
        super().__init__()
        self.labelled: work.LabelledSet | None = None
        self.results: dict[Model, Evaluation] = {}
        self._sample_asked = False
        self._trained_on: DataSource | None = None
        self._opener, self._measurer, self._saver = self.worker(), self.worker(), self.worker()
        self._matcher = self.worker(1)
        self.controls = EvaluateControls()
        self._trial = self.controls.trial()
        self.curves, self.mistakes = Curves(), MistakesView(self.worker(8), self.worker())
        self._examiner = Examiner(self.controls, self.curves, self.mistakes)
        self._examiner.changed.connect(self._describe)
        self.stage.addWidget(self.curves, 4)
        self.stage.addWidget(self.mistakes, 5)
        self.stage.addWidget(self.caption_row)
        self._build_controls()
        self._opener.produced.connect(self._take_opened)
        self._opener.finished.connect(self._end_opening)
        self._measurer.produced.connect(self._take_step)
        self._measurer.failed.connect(lambda: self._stop("The evaluation failed."))
        self._matcher.produced.connect(self._take_results)
        self._saver.produced.connect(self.retrain_requested)
        self.activity.cancelled.connect(lambda: self._stop("Cancelled."))
        self._take_results({})

    @property
    def result(self) -> Evaluation | None:
        """The examined model's."""
        return self._examiner.result

    def _build_controls(self) -> None:
        controls = self.controls
        self.source = ElidedLabel(role="faint")
        folder_tip = "Open a folder of labelled pictures that the model was not trained on."
        file_tip = "Open a label file: CSV, info.dat, Pascal VOC, YOLO or COCO."
        self.add_section(
            "Labelled pictures",
            row(
                button("Folder…", "folder-open-outline", folder_tip, self.ask_to_open),
                button("Sample", "image-outline", "Use generated scenes.", self._open_sample),
                icon_button("Open a label file", "file-outline", file_tip, self._ask_labels),
                stretch=(1, 1),
            ),
            self.source,
            controls.kind,
        )
        tip = "Open facelab models or OpenCV cascades."
        add = icon_button("Open a model", "folder-open-outline", tip, self._ask_models)
        tip = "Measure the ticked models that have no curve yet."
        self._resume = button("Evaluate now", "play", tip, self._measure)
        self._resume.pressed.connect(self.banner.hide)
        self._resume.hide()
        heading = row(label("Models", "heading"), add, stretch=(1,))
        self.add_section("", heading, controls.models, self._resume)
        tip = "Take these misses and false alarms to the Train panel, to learn from."
        self._retrain = button("Retrain with these", "school-outline", tip, self._save, True)
        note = label(_FLATTERY, "faint", wrap=True)
        self.add_section(
            "Mistakes of", controls.examined, self._examiner.tuning, self._retrain, note
        )
        self.add_advanced(*controls.advanced)
        self.remember(*controls.advanced)
        controls.min_size.changed.connect(self._measure_afresh)
        for control in (controls.max_offset, controls.max_ratio):
            control.changed.connect(self._rematch)
        controls.kind.currentTextChanged.connect(self._choose_class)
        controls.models.changed.connect(self._measure)

    def start(self) -> None:
        if not (self.labelled or self._opener.busy):
            self._open_sample()

    def accepts(self, paths: Sequence[Path]) -> bool:
        return all(path.is_dir() or path.suffix.lower() in LABEL_SUFFIXES for path in paths)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Labelled folders, label files and models, in any mixture."""
        self._open([partial(work.read_any, path) for path in paths], paths)

    def use_detector(self, name: str, detector: Detector) -> None:
        self._take_opened(Model(name, detector))

    def test(self, name: str, detector: Detector, source: DataSource | None) -> None:
        """Examine a model just trained on `source`, which serves only if no other set is open."""
        self._trained_on = source
        if source:  # the installed models find faces, and this one may find anything
            self.controls.models.untick_installed()
            if self._sample_asked or not self.labelled:
                self._open([partial(work.training_set, source)])
        self.use_detector(name, detector)

    def inputs(self) -> dict[str, Any]:
        own = self.labelled if self.labelled and not self._sample_asked else None
        return {
            "labels": own and [own.path, own.chosen],
            "models": [
                [model.name, model.load()] for model in self.controls.models.ticked if model.is_own
            ],
            "ticked": [model.name for model in self.controls.models.ticked],
        }

    def restore(self, inputs: Mapping[str, Any]) -> None:
        if inputs["labels"]:
            self._open(
                [partial(work.read_set, Path(inputs["labels"][0]), str(inputs["labels"][1]))]
            )
        self.controls.models.tick_only(inputs["ticked"])
        for name, detector in inputs["models"]:
            self.use_detector(str(name), detector)

    def input_files(self) -> list[Path]:
        return [self.labelled.path, *self.labelled.labels.pictures] if self.labelled else []

    def ask_to_open(self) -> None:
        if folder := dialogs.ask_folder(self, "Open a folder of labelled pictures"):
            self.open_paths([folder])

    def _ask_labels(self) -> None:
        paths = dialogs.ask_files(self, "Open a label file", {"Labels": LABEL_SUFFIXES})
        self._open([partial(work.read_set, path) for path in paths], paths)

    def _ask_models(self) -> None:
        paths = dialogs.ask_files(self, "Open models", {"Models": MODEL_SUFFIXES}, several=True)
        self._open([partial(model_from, path) for path in paths], paths)

    def _open_sample(self) -> None:
        self._open([work.practice_set])
        self._sample_asked = True
        self._report("Making the practice scenes")

    def _choose_class(self, name: str) -> None:
        if self.labelled:
            self._open([partial(work.read_set, self.labelled.path, name)])

    def _open(
        self, readers: Sequence[Callable[[], Model | work.LabelledSet]], paths: Sequence[Path] = ()
    ) -> None:
        if not readers:
            return
        if self.labelled:  # or else this may be the sample, standing in for what failed to open
            self.banner.hide()
        self._sample_asked = False
        self._measurer.cancel()
        self._report("Reading")
        self._opener.submit(lambda: (read() for read in readers))
        if paths:
            self.opened.emit(list(paths))

    def _end_opening(self) -> None:
        if self._sample_asked and not self.labelled:
            self._stop("The sample could not be made.")
        else:
            self._measure()

    def _take_opened(self, opened: Model | work.LabelledSet) -> None:
        if isinstance(opened, Model):
            self._examiner.model = opened
            self.controls.models.add(opened)
            return
        self.labelled = opened
        self.source.setText(f"{opened.name}: {counted(len(opened.labels.pictures), 'picture')}")
        self.controls.kind.offer(opened.classes, opened.chosen)
        self.controls.kind.setVisible(bool(opened.chosen))
        self._measure_afresh()
        self.mistakes.preview(next(iter(opened.labels.pictures)))

    def _measure_afresh(self) -> None:
        self._matcher.cancel()
        self.results = {}
        if self.labelled:  # or else there is nothing to measure until the panel is shown
            self._measure()

    def _rematch(self) -> None:
        if self.results:
            job = partial(work.rematched, dict(self.results), self.controls.trial().tolerance)
            self._matcher.compute(job, interrupt=False)

    def _measure(self) -> None:
        """Show what is known, and measure the ticked models of which nothing is."""
        self._measurer.cancel()
        self._resume.hide()
        self._take_results({})
        missing = [model for model in self.controls.models.ticked if model not in self.results]
        if self._opener.busy:
            return
        if not self.labelled:
            self._open_sample()
        elif missing:
            self._report("Evaluating")
            self._trial = self.controls.trial()
            self._measurer.submit(partial(work.measure, self.labelled.labels, missing, self._trial))
        else:
            self.activity.end()
            if not self.result:
                self.caption.setText("Tick a model to measure it on these pictures.")

    def _report(self, activity: str, done: int = 0, total: int = 0) -> None:
        self.activity.report(f"Picture {done:,} of {total:,}" if total else activity, done, total)
        if not self.result:
            first_time = self._sample_asked and not total
            self.caption.setText(f"{activity}…" + f" {COMPILING}" * first_time)

    def _stop(self, reason: str) -> None:
        self._opener.cancel()
        self._measurer.cancel()
        self.activity.end()
        self._resume.show()
        if not self.result:
            self.caption.setText(f"{reason} Press Evaluate now to start again.")

    def _take_step(self, step: PictureDone | dict[Model, Evaluation]) -> None:
        if isinstance(step, PictureDone):
            self._report("Evaluating", step.done, step.total)
            return
        self.activity.end()
        self._take_results(step)
        if self._trial != self.controls.trial():
            self._rematch()
        if problems := next(iter(step.values())).problems:
            self.banner.say(f"Left out of the figures: {first_of(problems)}")
        elif self._trained_on and self.labelled and self.labelled.is_among(self._trained_on):
            self.banner.say(_SEEN)

    def _take_results(self, results: dict[Model, Evaluation]) -> None:
        self.results |= results
        self._examiner.show_results(self.results)

    def _describe(self) -> None:
        counts = self._examiner.counts
        self._retrain.setEnabled(bool(counts and counts.misses + counts.false_alarms))
        if counts:
            self.caption.setText(self._examiner.sentence)

    def _save(self) -> None:
        if self.result:
            threshold = self.controls.threshold.value
            self._saver.compute(partial(work.save_mistakes, self.result, threshold))
