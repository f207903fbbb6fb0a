"""Work off the GUI thread. Requests are numbered, the newest wins, stale answers are dropped."""

import sys
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeAlias

from PySide6.QtCore import QObject, Qt, Signal, SignalInstance

from facelab.errors import InputError, describe

Job: TypeAlias = Callable[[], Iterable[Any]]

_OUT_OF_MEMORY = "There is not enough memory for this. Close other programs, or use less data."


def plain_message(error: BaseException) -> str:
    """What to tell the user of an error that is theirs to mend. Empty for a fault of ours."""
    if isinstance(error, MemoryError):
        return _OUT_OF_MEMORY
    return (describe(error) or repr(error)) if isinstance(error, InputError | OSError) else ""


class Worker(QObject):
    """Runs one job at a time on its own thread. All its signals arrive on the GUI thread."""

    produced = Signal(object)  # each thing that the job yields
    failed = Signal(str)
    finished = Signal()  # after the newest job has ended, well or badly, unless it was cancelled
    _posted = Signal(object)

    def __init__(self, parent: QObject, backlog: int = 64) -> None:
        """A job waits while `backlog` of its results have yet to reach the window."""
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="facelab-job")
        self._state = threading.Condition()
        self._backlog, self._undelivered = backlog, 0
        self._newest = self._cancelled = self._ended = 0
        self._closed = False
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return max(self._ended, self._cancelled) < self._newest

    def submit(self, job: Job, interrupt: bool = True) -> None:
        """Run `job` in place of any that waits. Any thread may call this.

        Without `interrupt`, the running job still delivers, so a dragged control keeps updating.
        """
        with self._state:
            if interrupt:
                self.cancel()
            if not self._closed:
                self._newest += 1
                self._thread.submit(self._run_if_newest, job, self._newest)

    def compute(self, function: Callable[[], Any], interrupt: bool = True) -> None:
        """`submit`, for work that has one result."""
        self.submit(lambda: [function()], interrupt)

    def enqueue(self, function: Callable[[], Any]) -> None:
        """`compute`, for work such as saving, which a newer request must never replace."""
        with self._state:
            if not self._closed:
                self._newest += 1
                self._thread.submit(self._run, lambda: [function()], self._newest)

    def cancel(self) -> None:
        """Stop the running job at its next step, and drop whatever it has not yet delivered."""
        with self._state:
            self._cancelled = self._newest
            self._state.notify_all()

    def shut_down(self, finishing: bool = False) -> None:
        """With `finishing`, a job of one result still runs even if it has yet to start."""
        with self._state:
            self._closed = True
            if not finishing:
                self.cancel()
        self._thread.shutdown()

    def _run_if_newest(self, job: Job, number: int) -> None:
        if number == self._newest:
            self._run(job, number)

    def _run(self, job: Job, number: int) -> None:
        if number <= self._cancelled:
            return
        try:
            steps = job()
            try:
                for step in steps:
                    if not self._post(number, self.produced, step):
                        break
            finally:
                if isinstance(steps, Generator):
                    steps.close()
        except Exception as error:
            if not (message := plain_message(error)):
                message = f"Unexpected error: {error!r}"
                sys.excepthook(type(error), error, error.__traceback__)
            self._post(number, self.failed, message)
        self._post(number, None, None)

    def _post(self, number: int, signal: SignalInstance | None, value: Any) -> bool:
        with self._state:
            self._state.wait_for(
                lambda: number <= self._cancelled or signal is None or not self._full()
            )
            if number <= self._cancelled:
                return False
            self._undelivered += 1
        self._posted.emit(partial(self._hand_over, number, signal, value))
        return True

    def _full(self) -> bool:
        return self._undelivered >= self._backlog

    def _deliver(self, delivery: Callable[[], None]) -> None:
        delivery()

    def _hand_over(self, number: int, signal: SignalInstance | None, value: Any) -> None:
        with self._state:
            self._undelivered -= 1
            self._state.notify_all()
        if number <= self._cancelled:
            return
        if signal is not None:
            signal.emit(value)
        elif number == self._newest:
            self._ended = number
            self.finished.emit()
