"""Following a training run in the terminal, for the two commands that start one."""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from facelab.cli.progress import answer, progress_bar, tell
from facelab.streams import finish
from facelab.training.data.source import DataSource
from facelab.training.estimate import in_words, seconds_left
from facelab.training.report import RoundReport
from facelab.training.run import Run, begin
from facelab.training.run_folder import MODEL_FILE, XML_FILE
from facelab.training.settings import Settings
from facelab.training.steps import Progress, StageDone

Show = Callable[[str, float, float], None]


def follow(source: DataSource, settings: Settings, folder: Path, resume: bool) -> Run:
    """Ctrl+C keeps what is trained, and is then passed on."""
    with progress_bar() as show:
        run = finish(
            begin(source, settings, folder, resume), lambda p: show(p.activity, p.done, p.total)
        )
        try:
            _train(run, show)
        except KeyboardInterrupt:
            finish(run.stop())
            tell(f"Stopped. What is trained is kept in {folder}, and --resume carries on.")
            raise
    written = [str(folder / name) for name in (MODEL_FILE, XML_FILE) if (folder / name).exists()]
    answer("Wrote " + " and ".join(written))
    return run


def _train(run: Run, show: Show) -> None:
    assert run.data is not None
    for message in run.data.skipped:
        tell(f"Note: {message}")
    plan, resumed_at = run.plan(), len(run.stages)
    tell(f"{run.data.summary()} This should take up to about {in_words(sum(plan[resumed_at:]))}.")
    start = time.monotonic()
    with closing(run.events()) as events:
        for event in events:
            if isinstance(event, StageDone):
                tell(event.summary())
            elif isinstance(event, Progress | RoundReport):
                worked = time.monotonic() - start
                left = seconds_left(plan, len(run.stages), worked, resumed_at)
                show(f"{event.activity}; up to {in_words(left)} left", worked, worked + left)
    assert run.result is not None
    tell(run.result.reason)
