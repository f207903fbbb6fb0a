"""The Evaluate panel."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal

from facelab.cascade.detector import Detector
from facelab.cascade.loading import MODEL_SUFFIXES
from facelab.gui import dialogs
from facelab.gui.detect.lenses.lens import counted
from facelab.gui.detect.models import Model, model_from
from facelab.gui.evaluate import work
from facelab.gui.evaluate.controls import EvaluateControls
from facelab.gui.evaluate.curves import Curves
from facelab.gui.evaluate.mistakes_view import MistakesView
from facelab.gui.panel import Panel
from facelab.gui.widgets.basics import ElidedLabel, button, icon_button, label, row
from facelab.training.data.reading import LABEL_SUFFIXES
from facelab.training.evaluation.result import Evaluation
from facelab.training.evaluation.run import PictureDone

_FLATTERY = (
    "Once a model has trained on these mistakes, figures from the same pictures will flatter it. "
    "Judge it on other pictures."
)


class EvaluatePanel(Panel):
    title, icon = "Evaluate", "chart-line"
    summary = "Score models against labels."

    retrain_requested = Signal(object)  # the Path of a file of mistakes

    def __init__(self) -> None:
        super().__init__()
        self.labelled: work.LabelledSet | None = None
        self.results: dict[Model, Evaluation] = {}
        self.result: Evaluation | None = None
        """The examined model's."""
        self._examined: Model | None = None
        self._sample_asked = False
        self._thresholds: dict[Model, float] = {}
        self._opener, self._measurer, self._saver = self.worker(), self.worker(), self.worker()
        self.controls = EvaluateControls()
        self.curves, self.mistakes = Curves(), MistakesView(self.worker(8), self.worker())
        self.stage.addWidget(self.curves, 4)
        self.stage.addWidget(self.mistakes, 5)
        self.stage.addWidget(self.caption_row)
        self._build_controls()
        self._opener.produced.connect(self._take_opened)
        self._opener.finished.connect(self._end_opening)
        self._measurer.produced.connect(self._take_step)
        self._measurer.failed.connect(lambda: self._stop("The evaluation failed."))
        self._saver.produced.connect(self.retrain_requested)
        self.activity.cancelled.connect(lambda: self._stop("Cancelled."))
        self._show_results()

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
        tip = "Go back to the threshold that the model detects with."
        own = icon_button("The model's own threshold", "restore", tip, self._restore_threshold)
        self._tuning = row(controls.threshold, own, stretch=(1,))
        tip = "Take these misses and false alarms to the Train panel, to learn from."
        self._retrain = button("Retrain with these", "school-outline", tip, self._save, True)
        note = label(_FLATTERY, "faint", wrap=True)
        self.add_section("Mistakes of", controls.examined, self._tuning, self._retrain, note)
        self.add_advanced(*controls.advanced)
        self.remember(*controls.advanced)
        for control in controls.advanced:
            control.changed.connect(self._measure_afresh)
        controls.kind.currentTextChanged.connect(self._choose_class)
        controls.models.changed.connect(self._measure)
        controls.examined.currentIndexChanged.connect(lambda i: self._examine(self._drawn[i]))
        controls.threshold.changed.connect(self._follow_threshold)
        self.curves.picked.connect(self._examine)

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
            self._examined = opened
            self.controls.models.add(opened)
            return
        self.labelled = opened
        self.source.setText(f"{opened.name}: {counted(len(opened.labels.pictures), 'picture')}")
        self.controls.kind.offer(opened.classes, opened.chosen)
        self.controls.kind.setVisible(bool(opened.chosen))
        self._measure_afresh()

    def _measure_afresh(self) -> None:
        self.results = {}
        self._measure()

    def _measure(self) -> None:
        """Show what is known, and measure the ticked models of which nothing is."""
        self._measurer.cancel()
        self._resume.hide()
        self._show_results()
        missing = [model for model in self.controls.models.ticked if model not in self.results]
        if self._opener.busy:
            return
        if not self.labelled:
            self._open_sample()
        elif missing:
            self._report("Evaluating")
            job = partial(work.measure, self.labelled.labels, missing, self.controls.trial())
            self._measurer.submit(job)
        else:
            self.activity.end()
            if not self.result:
                self.caption.setText("Tick a model to measure it on these pictures.")

    def _report(self, activity: str, done: int = 0, total: int = 0) -> None:
        self.activity.report(f"{done:,} of {total:,}" if total else activity, done, total)
        if not self.result:
            self.caption.setText(f"{activity}…")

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
        self.results |= step
        self._show_results()
        if problems := next(iter(step.values())).problems:
            more = f" (and {len(problems) - 1:,} more)" * (len(problems) > 1)
            self.banner.say(f"Left out of the figures: {problems[0]}{more}")

    @property
    def _drawn(self) -> list[Model]:
        return [model for model in self.controls.models.ticked if model in self.results]

    def _show_results(self) -> None:
        self.curves.show_curves([(model, self.results[model].curve) for model in self._drawn])
        ticked = self.controls.models.ticked
        self._examine(self._examined if self._examined in ticked else next(iter(ticked), None))

    def _examine(self, model: Model | None, threshold: float | None = None) -> None:
        previous, self._examined = self.result, model
        self.result = result = self.results.get(model) if model else None
        self.controls.examined.offer([m.name for m in self._drawn], model.name if model else "")
        self._tuning.setEnabled(result is not None)
        if model and result:
            if threshold is None:
                threshold = self._thresholds.get(model, result.threshold)
            stops = {*result.curve.round_thresholds(), result.threshold, threshold}
            self.controls.threshold.offer(sorted(stops), threshold)
        if result is not previous:
            self.mistakes.show_result(result, self.controls.threshold.value)
        self._follow_threshold()

    def _restore_threshold(self) -> None:
        if self.result:
            self._examine(self._examined, self.result.threshold)

    def _follow_threshold(self) -> None:
        counts = self.result.counts(self.controls.threshold.value) if self.result else None
        self.curves.mark(counts)
        self._retrain.setEnabled(bool(counts and counts.misses + counts.false_alarms))
        if not (counts and self.result and self._examined):
            return
        self._thresholds[self._examined] = counts.threshold
        self.mistakes.show_counts(counts)
        whose = "its own threshold" if counts.threshold == self.result.threshold else "threshold"
        self.caption.setText(
            f"{self._examined.name}, at {whose} {counts.threshold:.2f}, finds {counts.hits:,} of "
            f"{counted(self.result.curve.objects, 'object')} ({counts.rate:.1%}) with "
            f"{counted(counts.false_alarms, 'false alarm')}."
        )

    def _save(self) -> None:
        if self.result:
            threshold = self.controls.threshold.value
            self._saver.compute(partial(work.save_mistakes, self.result, threshold))
