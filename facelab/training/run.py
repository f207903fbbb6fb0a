"""A training run: its data, its history so far, and the folder that keeps it."""

import os
import warnings
from collections.abc import Generator, Iterable
from contextlib import closing, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeAlias

from facelab.cascade.loading import load_detector, save_detector
from facelab.cascade.native_detector import NativeDetector
from facelab.errors import InputError
from facelab.streams import finish
from facelab.training import run_folder
from facelab.training.calibration import calibrated
from facelab.training.data.source import DataSource
from facelab.training.dataset import Dataset, load_dataset
from facelab.training.estimate import stage_seconds
from facelab.training.report import RoundReport, report
from facelab.training.run_folder import MODEL_FILE, XML_FILE, Header
from facelab.training.settings import Settings, preset_settings
from facelab.training.steps import Checkpoint, Finished, Progress, RoundDone, StageDone
from facelab.training.trainer import check_feasible, training_steps

Event: TypeAlias = Progress | RoundReport | StageDone | Finished
Paths: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class Run:
    """Only the thread that reads `events` changes it, so another may look at its lists."""

    def __init__(self, header: Header, folder: Path | None, data: Dataset | None) -> None:
        self.header, self.folder, self.data = header, folder, data
        self.summary, self.mean_object = header.summary, header.mean_object
        self.rounds: list[RoundReport] = []
        self.stages: list[StageDone] = []
        self.result: Finished | None = None
        self._unsaved = 0  # rounds

    @classmethod
    def new(
        cls, source: DataSource, data: Dataset, settings: Settings, folder: Path | None
    ) -> "Run":
        check_feasible(data.window, settings)
        fingerprint = data.fingerprint() if folder else ""
        header = Header(source, settings, fingerprint, data.summary(), data.mean_object())
        return cls(header, folder, data)

    @classmethod
    def open(cls, folder: Path) -> "Run":
        """A saved run with its rounds. Its pictures are read only if it is to go on."""
        run = cls(run_folder.read_header(folder), folder, None)
        run.rounds, run.stages = run_folder.read_history(folder, run.header)
        if run.header.reason is not None:
            run.result = Finished(run._saved_detector(), run.header.reason)
        return run

    @property
    def settings(self) -> Settings:
        return self.header.settings

    @property
    def reason(self) -> str | None:
        """Why it ended, once it has."""
        return self.result.reason if self.result else None

    def plan(self) -> list[float]:
        """The seconds that each stage should take; none while the pictures are unread."""
        return stage_seconds(self.data, self.settings) if self.data else []

    def load_data(self, source: DataSource | None = None) -> Generator[Progress, None, Dataset]:
        if self.data is None:
            data = yield from load_dataset(source or self.header.source)
            if data.fingerprint() != self.header.fingerprint:
                raise InputError(f"{self.folder}: these are not the pictures that the run began on")
            self.data = data
        return self.data

    def events(self) -> Generator[Event, None, None]:
        """Train on from the last finished stage. Closing the stream saves the rounds since."""
        if self.result:
            yield self.result
            return
        data = yield from self.load_data()
        after = self.stages[-1] if self.stages else None
        position = sum(len(stage.trees) for stage in after.model.stages) if after else 0
        try:
            for step in training_steps(data, self.settings, after):
                if isinstance(step, RoundDone):
                    position += 1
                    if position > len(self.rounds):  # or else it only repeats a saved round
                        self.rounds.append(report(step))
                        self._unsaved += 1
                    yield self.rounds[position - 1]
                    continue
                if isinstance(step, StageDone):
                    self._save(NativeDetector(step.model.cascade()), step)
                    self.stages.append(replace(step, stocks=()))
                elif isinstance(step, Finished):
                    self._finish(step)
                yield step
        except (GeneratorExit, KeyboardInterrupt):
            if self._unsaved:
                self._save(NativeDetector(self.rounds[-1].model.cascade()))
            raise

    def stop(self) -> Generator[Progress, None, None]:
        """Make a usable model of what is trained so far. The run can still be resumed."""
        if self.rounds and not self.result:
            detector = yield from self.model_at(self.rounds[-1].model)
            self._save(detector)
            self._export(detector)

    def model_at(self, model: Checkpoint) -> Generator[Progress, None, NativeDetector]:
        """The detector as it stood after some round."""
        if self.result and model is self.rounds[-1].model:
            return self.result.detector
        with suppress(InputError):  # without the pictures, only the default threshold is lost
            yield from self.load_data()
        if self.data is None:
            return NativeDetector(model.cascade())
        return (yield from calibrated(model, self.data))

    def _finish(self, result: Finished) -> None:
        self._save(result.detector)
        self.header = replace(self.header, reason=result.reason + self._export(result.detector))
        if self.folder:
            run_folder.write_header(self.folder, self.header)
        self.result = replace(result, reason=str(self.header.reason))

    def _save(self, detector: NativeDetector, done: StageDone | None = None) -> None:
        if self.folder is None:
            return
        if not run_folder.holds_run(self.folder):
            run_folder.write_header(self.folder, self.header)
        if self._unsaved or done:
            own = len((done or self.rounds[-1]).model.stages)
            rounds = [each for each in self.rounds if len(each.model.stages) == own]
            run_folder.write_stage(self.folder, rounds, done)
        save_detector(self.folder / MODEL_FILE, detector)
        self._unsaved = 0

    def _export(self, detector: NativeDetector) -> str:
        """Returns a sentence if OpenCV's XML cannot hold the model."""
        try:
            if self.folder:
                save_detector(self.folder / XML_FILE, detector)
        except InputError as error:
            return f" {error}."
        return ""

    def _saved_detector(self) -> NativeDetector:
        detector = load_detector(Path(self.folder or "") / MODEL_FILE)
        if not isinstance(detector, NativeDetector):
            raise InputError(f"{self.folder}: its {MODEL_FILE} is not this run's")
        return detector


def begin(
    source: DataSource, settings: Settings, folder: Path | None, resume: bool
) -> Generator[Progress, None, Run]:
    """Start a run or take one up, refusing what cannot work before the slow part begins."""
    if folder and resume and run_folder.holds_run(folder):
        run = Run.open(folder)
        before, now = asdict(run.settings), asdict(settings)
        if changes := [f"{name} was {before[name]}" for name in now if now[name] != before[name]]:
            raise InputError(f"{folder}: the run began with other settings: {', '.join(changes)}")
        yield from run.load_data(source)
        return run
    if folder:
        run_folder.check_unused(folder)
    if source.window:
        check_feasible(source.window, settings)
    run = Run.new(source, (yield from load_dataset(source)), settings, folder)
    if folder:
        run_folder.write_header(folder, run.header)
    return run


def train(
    positives: Paths,
    negatives: Paths = (),
    out: str | os.PathLike[str] | None = None,
    window: tuple[int, int] | None = None,
    preset: str = "balanced",
    resume: bool = False,
    **settings: Any,
) -> NativeDetector:
    """Train a cascade on crops or labelled pictures, and on backgrounds, and return its detector.

    `out` is a folder for the run, with `model.json` and `cascade.xml`. `settings` change fields of
    the preset's `Settings`. A file that cannot be used is passed over with a warning.
    """
    source = DataSource(_paths(positives), _paths(negatives), window)
    folder = None if out is None else Path(out)
    run = finish(begin(source, preset_settings(preset, **settings), folder, resume))
    for message in run.data.skipped if run.data else ():
        warnings.warn(message, stacklevel=2)
    with closing(run.events()) as events:
        finish(events)
    assert run.result is not None
    return run.result.detector


def _paths(paths: Paths) -> tuple[Path, ...]:
    return tuple(map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths))
