"""One model's result at one threshold: the dot on the curves, the mistakes and the sentence."""

from PySide6.QtCore import QObject, Signal

from facelab.gui.detect.models import Model
from facelab.gui.evaluate.controls import EvaluateControls
from facelab.gui.evaluate.curves import Curves
from facelab.gui.evaluate.mistakes_view import MistakesView
from facelab.gui.widgets.basics import icon_button, row
from facelab.gui.widgets.words import counted
from facelab.training.evaluation.curve import Counts
from facelab.training.evaluation.result import Evaluation


class Examiner(QObject):
    changed = Signal()

    def __init__(self, controls: EvaluateControls, curves: Curves, mistakes: MistakesView) -> None:
        super().__init__(curves)
        self._controls, self._curves, self._mistakes = controls, curves, mistakes
        self.model: Model | None = None
        self.result: Evaluation | None = None
        self._drawn: dict[Model, Evaluation] = {}
        self._thresholds: dict[Model, float] = {}
        tip = "Go back to the threshold that the model detects with."
        own = icon_button("The model's own threshold", "restore", tip, self._restore_threshold)
        self.tuning = row(controls.threshold, own, stretch=(1,))
        controls.examined.currentIndexChanged.connect(lambda i: self._examine([*self._drawn][i]))
        controls.threshold.changed.connect(self._follow_threshold)
        curves.picked.connect(self._examine)

    @property
    def counts(self) -> Counts | None:
        return self.result.counts(self._controls.threshold.value) if self.result else None

    @property
    def sentence(self) -> str:
        if not ((counts := self.counts) and self.result and self.model):
            return ""
        whose = "its own threshold" if counts.threshold == self.result.threshold else "threshold"
        return (
            f"{self.model.name}, at {whose} {counts.threshold:.2f}, finds {counts.hits:,} of "
            f"{counted(self.result.curve.objects, 'object')} ({counts.rate:.1%}) with "
            f"{counted(counts.false_alarms, 'false alarm')}."
        )

    def show_results(self, results: dict[Model, Evaluation]) -> None:
        """Of the ticked models, some of which may have none yet."""
        ticked = self._controls.models.ticked
        self._drawn = {model: results[model] for model in ticked if model in results}
        self._curves.show_curves([(model, each.curve) for model, each in self._drawn.items()])
        self._examine(self.model if self.model in ticked else next(iter(ticked), None))

    def _examine(self, model: Model | None, threshold: float | None = None) -> None:
        previous, self.model, controls = self.result, model, self._controls
        self.result = result = self._drawn.get(model) if model else None
        controls.examined.offer([each.name for each in self._drawn], model.name if model else "")
        self.tuning.setEnabled(result is not None)
        if model and result:
            if threshold is None:
                threshold = self._thresholds.get(model, result.threshold)
            stops = {*result.curve.round_thresholds(), result.threshold, threshold}
            controls.threshold.offer(sorted(stops), threshold)
        if result is not previous:
            self._mistakes.show_result(result, controls.threshold.value)
        self._follow_threshold()

    def _restore_threshold(self) -> None:
        if self.result:
            self._examine(self.model, self.result.threshold)

    def _follow_threshold(self) -> None:
        self._curves.mark(counts := self.counts)
        if counts and self.model:
            self._thresholds[self.model] = counts.threshold
            self._mistakes.show_counts(counts)
        self.changed.emit()
