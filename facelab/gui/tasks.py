"""Long jobs that show their progress in the panel, can be cancelled, and end in a result."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from facelab.gui.panel import Panel
from facelab.training.steps import Progress


class _Ended(NamedTuple):
    conclude: Callable[[], object]


class Tasks(QObject):
    produced = Signal(object)  # whatever a job yields besides its progress

    def __init__(self, panel: Panel) -> None:
        super().__init__(panel)
        self._activity = panel.activity
        self._worker = panel.worker(4)
        self._worker.produced.connect(self._receive)
        self._worker.failed.connect(self._activity.end)
        self._activity.cancelled.connect(self._worker.cancel)
        self.failed = self._worker.failed

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def run(
        self, activity: str, job: Callable[[], Iterable[Any]], then: Callable[[Any], object]
    ) -> None:
        """`then` gets what the job's generator returns, on the GUI thread."""

        def steps() -> Iterator[Any]:
            result = yield from job()  # type: ignore[func-returns-value]
            yield _Ended(partial(then, result))

        self._activity.report(activity)
        self._worker.submit(steps)

    def compute(self, activity: str, job: Callable[[], Any], then: Callable[[Any], object]) -> None:
        self._activity.report(activity)
        self._worker.compute(lambda: _Ended(partial(then, job())))

    def cancel(self) -> None:
        if self.busy:
            self._worker.cancel()
            self._activity.end()

    def _receive(self, step: object) -> None:
        if isinstance(step, Progress):
            self._activity.report(step.activity, step.done, step.total)
        elif isinstance(step, _Ended):
            self._activity.end()
            step.conclude()
        else:
            self.produced.emit(step)
