"""A run as the window holds it: advanced only as far as the user has asked to see."""

import time
from collections.abc import Generator, Iterator
from pathlib import Path

from platformdirs import user_data_path

from facelab.training.attribute_run import AttributeRun
from facelab.training.estimate import seconds_left
from facelab.training.run import Run
from facelab.training.steps import Progress


def runs_folder() -> Path:
    return user_data_path("facelab", appauthor=False) / "runs"


def new_run_folder() -> Path:
    """Where a run on the user's own pictures is kept, so that closing the window loses nothing."""
    now = time.time()
    return runs_folder() / (
        time.strftime("%Y-%m-%d %H.%M.%S", time.localtime(now)) + f"{now % 1:.3f}"[1:]
    )


class Session:
    """Its generators run on the trainer's thread, one at a time."""

    def __init__(self, run: Run | AttributeRun) -> None:
        self.run = run
        self.wanted = 1
        """The number of rounds after which `advance` stops."""
        self.stopped = False
        self.earlier: Session | None = None
        """The one that this replaces, to be closed once its thread is done with it."""
        self._events: Generator[object, None, None] = run.events()
        self._plan: list[float] = []
        self._worked, self._resumed_at = 0.0, len(run.stages)

    @property
    def seconds_left(self) -> float | None:
        """Of computing, at most."""
        if self.run.reason or not self._plan:
            return None
        return seconds_left(self._plan, len(self.run.stages), self._worked, self._resumed_at)

    def advance(self) -> Iterator[Progress | None]:
        """Train on from where the last call stopped. None means that there is more to show."""
        self._close_earlier()
        while len(self.run.rounds) < self.wanted and not self.run.reason:
            self._plan = self._plan or self.run.plan()
            start = time.monotonic()
            event = next(self._events)
            self._worked += time.monotonic() - start
            yield event if isinstance(event, Progress) else None

    def stop(self) -> Iterator[Progress | None]:
        yield from self.run.stop()
        self.stopped = True
        yield None

    def close(self) -> None:
        """Save the rounds of the unfinished stage."""
        self._close_earlier()
        if len(self.run.rounds) < 2:
            self.run.folder = None  # the first round is made unasked, and would litter the disk
        self._events.close()

    def _close_earlier(self) -> None:
        earlier, self.earlier = self.earlier, None
        if earlier:
            earlier.close()
