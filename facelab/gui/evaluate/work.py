"""What the Evaluate panel does off the GUI thread."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from typing import NamedTuple

from platformdirs import user_data_path

from facelab.cascade.loading import MODEL_SUFFIXES
from facelab.errors import InputError
from facelab.gui.detect.models import Model, model_from
from facelab.training.data.labels import LABEL_FILE, Labels
from facelab.training.data.mistakes import write_mistakes
from facelab.training.data.reading import read_one_class
from facelab.training.data.scenes import practice_scenes
from facelab.training.data.source import DataSource
from facelab.training.evaluation.matching import Tolerance
from facelab.training.evaluation.result import Evaluation, Judged
from facelab.training.evaluation.run import PictureDone, evaluation_steps


class LabelledSet(NamedTuple):
    path: Path
    name: str
    labels: Labels
    classes: Sequence[str]
    chosen: str

    def is_among(self, source: DataSource) -> bool:
        """Whether it is what `source` trains on, under the name of its folder or its label file."""
        return _folder_or_file(self.path) in map(_folder_or_file, source.positives)


def _folder_or_file(path: Path) -> Path:
    return (path.parent if path.name == LABEL_FILE else path).resolve()


class Trial(NamedTuple):
    """The settings that every model is measured with."""

    min_size: float | None
    tolerance: Tolerance


def read_set(path: Path, chosen: str = "") -> LabelledSet:
    labels, classes, label = read_one_class(path, chosen)
    classes, chosen = (classes, label or "") if len(classes) > 1 else ([], "")
    if all(box.ignore for boxes in labels.pictures.values() for box in boxes):
        raise InputError(f"{path}: no object is labelled here. Draw boxes in the Data panel.")
    return LabelledSet(path, path.absolute().name, labels, classes, chosen)


def practice_set() -> LabelledSet:
    return read_set(practice_scenes("faces"))._replace(name="Practice scenes")


def training_set(source: DataSource) -> LabelledSet:
    for path in source.positives:
        with suppress(InputError):
            return read_set(path, source.label or "")
    raise InputError(
        "This model learnt from crops, and a test needs whole pictures with boxes. Label some in "
        "the Data panel, and open their folder here."
    )


def read_any(path: Path) -> Model | LabelledSet:
    """Models and labels both come as JSON, as XML and as folders."""
    if not ((path / "model.json").exists() or path.suffix.lower() in MODEL_SUFFIXES):
        return read_set(path)
    try:
        return model_from(path)
    except InputError as not_a_model:
        try:
            return read_set(path)
        except InputError as not_labels:
            cause = str(not_labels).removeprefix(f"{path}: ")
            raise InputError(f"{not_a_model}. Nor can it be read as labels: {cause}") from None


def measure(
    labels: Labels, models: Sequence[Model], trial: Trial
) -> Iterator[PictureDone | dict[Model, Evaluation]]:
    detectors = [model.load() for model in models]
    searches = [(each, each.defaults.but(min_size=trial.min_size)) for each in detectors]
    results = []
    for step in evaluation_steps(labels, searches, trial.tolerance):
        if isinstance(step, Evaluation):
            results.append(step)
        else:
            yield step
    yield dict(zip(models, results, strict=True))


def rematched(results: Mapping[Model, Evaluation], tolerance: Tolerance) -> dict[Model, Evaluation]:
    """The same detections, held against the labels with another tolerance."""

    def again(result: Evaluation) -> Evaluation:
        pictures = {
            path: Judged.of(old.labels, old.boxes, old.scores, tolerance)
            for path, old in result.pictures.items()
        }
        return Evaluation.of(pictures, result.threshold, result.problems)

    return {model: again(result) for model, result in results.items()}


def save_mistakes(result: Evaluation, threshold: float) -> Path:
    """Each time in a new file, because an earlier training run may depend on an earlier one."""
    folder = user_data_path("facelab", appauthor=False) / "mistakes"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{time.strftime('%Y-%m-%d %H.%M.%S')} {token_hex(2)}.csv"
    write_mistakes(path, result.mistakes(threshold))
    return path
