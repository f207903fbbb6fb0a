"""The pictures that a run learns from, split before any augmentation."""

import math
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facelab.arrays import Image
from facelab.errors import InputError
from facelab.files import files_in
from facelab.media import samples
from facelab.media.pictures import PICTURE_SUFFIXES, load_nonblank
from facelab.media.pixels import resize_area, resize_linear, shrink_to, to_grey
from facelab.threads import ordered_map
from facelab.training.augment import centred
from facelab.training.steps import Progress

MIN_CROPS = 10
_WINDOW_AREA = 24 * 24
_CROP_DETAIL = 1.6  # crop pixels per window pixel: about what the scanner's pyramid resamples from
_LONGEST_BACKGROUND = 1024
_BACKGROUND_PIXELS = 1_500_000_000  # in memory at once; a larger collection is shrunk to fit


@dataclass(frozen=True, eq=False)
class Split:
    crops: Image  # (n, h, w), one object in the middle of each
    backgrounds: Sequence[Image]  # grey pictures that hold no object


@dataclass(frozen=True, eq=False)
class Dataset:
    window: tuple[int, int]
    training: Split
    validation: Split
    object_share: float = 1.0  # of a crop's width and height; the rest is context
    skipped: tuple[str, ...] = ()  # a message for each file that could not be used

    def __post_init__(self) -> None:
        for split in (self.training, self.validation):
            if not len(split.crops) or not split.backgrounds:
                raise InputError("training and validation each need crops and backgrounds")

    def mean_object(self) -> Image:
        """The mean of the training crops, in the window, with its contrast stretched."""
        mean = self.training.crops.mean(axis=0)
        stretched = np.rint(20 + 215 * (mean - mean.min()) / (np.ptp(mean) or 1)).astype(np.uint8)
        return centred(stretched, self.window, self.object_share)

    def summary(self) -> str:
        training, validation = self.training, self.validation
        return (
            f"{len(training.crops):,} crops and {len(training.backgrounds):,} backgrounds train a "
            f"{self.window[0]}x{self.window[1]} window; {len(validation.crops):,} and "
            f"{len(validation.backgrounds):,} more validate it."
        )


def built_in_dataset() -> Generator[Progress, None, Dataset]:
    """100 faces from Labeled Faces in the Wild, and photographs that show no one."""
    backgrounds, _ = yield from _read(samples.FACE_FREE, "backgrounds", lambda g: shrink_to(g, 640))
    return _held_out((24, 24), samples.lfw_faces(), backgrounds, ())


def folder_dataset(
    positives: Path, negatives: Path, window: tuple[int, int] | None = None
) -> Generator[Progress, None, Dataset]:
    """Read a folder of crops and one of backgrounds. The window takes the crops' usual shape."""
    crop_paths, background_paths = pictures_in(positives), pictures_in(negatives)
    if {path.resolve() for path in crop_paths} & {path.resolve() for path in background_paths}:
        raise InputError(f"{positives} and {negatives} share pictures: keep the two folders apart")
    kept_side = 128 if window is None else round(2 * _CROP_DETAIL * max(window))
    crops, skipped = yield from _read(crop_paths, "crops", lambda g: shrink_to(g, kept_side))
    if len(crops) < MIN_CROPS:
        cause = f"{len(crops)} usable crops, but training needs at least {MIN_CROPS}"
        raise InputError("; ".join([f"{positives}: {cause}", *skipped[:1]]))
    window = window or _window_for(crops)
    size = round(window[0] * _CROP_DETAIL), round(window[1] * _CROP_DETAIL)
    resized = [(resize_area if c.shape[1] > size[0] else resize_linear)(c, *size) for c in crops]

    side = min(_LONGEST_BACKGROUND, math.isqrt(_BACKGROUND_PIXELS // len(background_paths)))

    def prepare(grey: Image) -> Image:
        if min(grey.shape) < max(window):
            raise InputError(f"smaller than the {window[0]}x{window[1]} window")
        return shrink_to(grey, max(side, max(grey.shape) * max(window) // min(grey.shape) + 1))

    backgrounds, more = yield from _read(background_paths, "backgrounds", prepare)
    if not backgrounds:
        raise InputError(f"{negatives}: no usable background; {more[0]}")
    return _held_out(window, np.stack(resized), backgrounds, (*skipped, *more))


def pictures_in(folder: Path) -> list[Path]:
    if paths := files_in(folder, PICTURE_SUFFIXES):
        return paths
    raise InputError(f"{folder}: the folder holds no pictures")


def _read(
    paths: Sequence[Path], what: str, prepare: Callable[[Image], Image]
) -> Generator[Progress, None, tuple[list[Image], list[str]]]:
    def read(path: Path) -> Image | str:
        try:
            grey = to_grey(load_nonblank(path))
        except InputError as error:
            return str(error)
        try:
            return prepare(grey)
        except InputError as error:
            return f"{path}: {error}"

    outcomes = []
    for outcome in ordered_map(read, paths):
        outcomes.append(outcome)
        yield Progress(f"Reading {what}", len(outcomes), len(paths))
    pictures = [outcome for outcome in outcomes if not isinstance(outcome, str)]
    return pictures, [outcome for outcome in outcomes if isinstance(outcome, str)]


def _window_for(crops: Sequence[Image]) -> tuple[int, int]:
    aspect = float(np.clip(np.median([c.shape[1] / c.shape[0] for c in crops]), 1 / 6, 6))
    return round(math.sqrt(_WINDOW_AREA * aspect)), round(math.sqrt(_WINDOW_AREA / aspect))


def _held_out(
    window: tuple[int, int], crops: Image, backgrounds: list[Image], skipped: tuple[str, ...]
) -> Dataset:
    """Every sixth picture validates. A lone background has to serve on both sides."""
    training = Split(
        np.delete(crops, np.s_[1::6], axis=0), [b for i, b in enumerate(backgrounds) if i % 6 != 1]
    )
    validation = Split(crops[1::6], backgrounds[1::6] or backgrounds)
    return Dataset(window, training, validation, skipped=skipped)
