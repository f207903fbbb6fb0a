"""Which files a `DataSource` stands for, found without decoding a picture."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from facelab.arrays import Image
from facelab.cascade.model import check_window
from facelab.errors import InputError
from facelab.files import files_in, real_path, real_paths, subfolders
from facelab.media.pictures import PICTURE_SUFFIXES, picture_size
from facelab.training.data.labels import Box, Labels, Mistake
from facelab.training.data.mistakes import read_mistakes
from facelab.training.data.opencv_lists import read_backgrounds
from facelab.training.data.reading import read_labels
from facelab.training.data.source import DataSource
from facelab.training.data.vec import is_vec, looks_swapped, read_vec
from facelab.training.data.window import propose_window

_POSITIVE_FOLDERS = ("p", "pos", "positive", "positives")
_NEGATIVE_FOLDERS = ("n", "neg", "negative", "negatives")
_CROPS_MEASURED = 500  # enough to find their usual shape


@dataclass(frozen=True)
class Problem:
    message: str
    picture: Path | None = None
    fatal: bool = False  # training cannot start until it is mended


@dataclass(eq=False)
class Inventory:
    source: DataSource
    window: tuple[int, int] = (0, 0)
    crops: list[Path] = field(default_factory=list)
    samples: list[Image] = field(default_factory=list)  # (n, h, w) for each .vec file
    labelled: dict[Path, tuple[Box, ...]] = field(default_factory=dict)
    backgrounds: list[Path] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def take_inventory(source: DataSource) -> Inventory:
    found = Inventory(source)
    if source.window:
        check_window(*source.window)
    for path in source.positives:
        with _noting_fatal(found):
            _add_positives(path, found)
    for path in source.negatives:
        with _noting_fatal(found):
            _add_negatives(path, found)
    for path in source.mistakes:
        with _noting_fatal(found):
            mistakes, problems = read_mistakes(path)
            found.mistakes += mistakes
            found.problems += map(Problem, problems)
    found.crops = list(dict.fromkeys(found.crops))
    objects = {*found.crops, *(path for path, boxes in found.labelled.items() if boxes)}
    if shared := [path for path in found.backgrounds if path in objects]:
        message = (
            f"the positives and negatives share pictures, such as {shared[0]}: keep them apart"
        )
        found.problems.append(Problem(message, shared[0], fatal=True))
    taken = objects | found.labelled.keys()
    found.backgrounds = [path for path in dict.fromkeys(found.backgrounds) if path not in taken]
    found.window = source.window or _window_for(found)
    return found


@contextmanager
def _noting_fatal(found: Inventory) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        found.problems.append(Problem(str(error), fatal=True))


def pictures_in(folder: Path) -> list[Path]:
    if paths := files_in(folder, PICTURE_SUFFIXES):
        return real_paths(paths)
    raise InputError(f"{folder}: the folder holds no pictures")


def _add_positives(path: Path, found: Inventory) -> None:
    if is_vec(path):
        _add_vec(path, found)
        return
    labels = read_labels(path, found.source.label)
    negatives = subfolders(path, _NEGATIVE_FOLDERS)
    if labels.pictures or (labels.problems and not labels.doubtful) or not path.is_dir():
        for picture, boxes in _usable(path, labels, found).items():
            found.labelled[picture] = found.labelled.get(picture, ()) + boxes
    elif positives := subfolders(path, _POSITIVE_FOLDERS):
        for folder in positives:
            _add_positives(folder, found)
    else:
        found.problems += (Problem(f"{p}; the pictures count as crops") for p in labels.problems)
        apart = {picture for folder in negatives for picture in pictures_in(folder)}
        found.crops += [picture for picture in pictures_in(path) if picture not in apart]
    for folder in negatives:
        found.backgrounds += real_paths(files_in(folder, PICTURE_SUFFIXES))


def _add_vec(path: Path, found: Inventory) -> None:
    samples = read_vec(path, found.source.window)
    _, height, width = samples.shape
    check_window(width, height)
    found.samples.append(samples)
    if looks_swapped(samples):
        cause = f"the rows look scrambled at {width}x{height}; was it made at {height}x{width}?"
        found.problems.append(Problem(f"{path}: {cause}"))


def _add_negatives(path: Path, found: Inventory) -> None:
    if path.is_dir() or not (path.exists() or path.suffix):
        found.backgrounds += pictures_in(path)
    elif path.suffix.lower() in PICTURE_SUFFIXES:
        found.backgrounds.append(real_path(path))
    else:
        found.backgrounds += _usable(path, read_backgrounds(path), found)


def _usable(path: Path, labels: Labels, found: Inventory) -> dict[Path, tuple[Box, ...]]:
    found.problems += map(Problem, labels.problems)
    if not labels.pictures:
        raise InputError("; ".join([f"{path}: names no usable picture", *labels.problems[:1]]))
    return labels.pictures


def _window_for(found: Inventory) -> tuple[int, int]:
    if found.samples:
        return found.samples[0].shape[2], found.samples[0].shape[1]
    sizes = [(b.w, b.h) for boxes in found.labelled.values() for b in boxes if not b.ignore]
    stride = len(found.crops) // _CROPS_MEASURED + 1
    for path in found.crops[::stride]:
        with suppress(InputError):  # reported when the pixels are read
            sizes += [picture_size(path)] * stride
    return propose_window(sizes)
