"""A training run that is kept in a folder."""

import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from facelab.cascade.loading import save_detector
from facelab.cascade.model import check_window
from facelab.cascade.native_detector import NativeDetector
from facelab.errors import InputError
from facelab.training.dataset import Dataset, folder_dataset
from facelab.training.settings import Settings
from facelab.training.steps import Finished, StageDone, Step
from facelab.training.trainer import training_steps

MODEL_FILES = ("model.json", "cascade.xml")


@dataclass(frozen=True)
class Loaded:
    """The step between reading the folders and training on them."""

    data: Dataset


def check_unused(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file; give a folder for the run")
    if any((folder / name).exists() for name in MODEL_FILES):
        raise InputError(f"{folder}: it already holds a trained model; choose another folder")


def saved_to(folder: Path, steps: Iterable[Step]) -> Iterator[Step]:
    """Pass the steps on, writing the model after every stage so that stopping loses little."""
    check_unused(folder)
    for step in steps:
        if isinstance(step, StageDone | Finished):
            if isinstance(step, Finished):
                detector = step.detector
            else:
                detector = NativeDetector(step.model.cascade())
            folder.mkdir(parents=True, exist_ok=True)
            for name in MODEL_FILES:
                save_detector(folder / name, detector)
        yield step


def folder_run(
    positives: Path,
    negatives: Path,
    out: Path | None,
    window: tuple[int, int] | None,
    settings: Settings,
) -> Iterator[Step | Loaded]:
    """Read the folders and train, refusing what cannot work before the slow part begins."""
    if out:
        check_unused(out)
    if window:
        check_window(*window)
    data = yield from folder_dataset(positives, negatives, window)
    yield Loaded(data)
    steps = training_steps(data, settings)
    yield from saved_to(out, steps) if out else steps


def train(
    positives: str | os.PathLike[str],
    negatives: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    window: tuple[int, int] | None = None,
    **settings: Any,
) -> NativeDetector:
    """Train a cascade on a folder of crops and a folder of backgrounds, and return its detector.

    `out` receives `model.json` and `cascade.xml`. `settings` are the fields of `Settings`.
    A file that cannot be used is passed over with a warning.
    """
    folders = Path(positives), Path(negatives), None if out is None else Path(out)
    for step in folder_run(*folders, window, Settings(**settings)):
        if isinstance(step, Loaded):
            for message in step.data.skipped:
                warnings.warn(f"skipped {message}", stacklevel=2)
    assert isinstance(step, Finished)
    return step.detector
