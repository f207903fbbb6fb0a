"""The pictures that a run learns from, split before any augmentation."""

import hashlib
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from facelab.arrays import Floats, Image
from facelab.errors import InputError
from facelab.media import samples
from facelab.media.pictures import load_image
from facelab.media.pixels import shrink_to, stretched, to_grey
from facelab.threads import ordered_map
from facelab.training.augment import centred
from facelab.training.data.inventory import Problem, take_inventory
from facelab.training.data.material import Piece, read_material
from facelab.training.data.source import DataSource
from facelab.training.data.window import propose_window
from facelab.training.steps import Progress

__all__ = ["Dataset", "Split", "built_in_dataset", "load_dataset", "propose_window"]


@dataclass(frozen=True, eq=False)
class Split:
    crops: Image  # (n, h, w), one object in the middle of each
    backgrounds: Sequence[Image]  # grey pictures that hold no object, but for those in `labelled`
    labelled: Mapping[int, Floats] = field(default_factory=dict)
    """By a background's index, its boxes as (n, 5) x, y, w, h, ignore. Mining keeps off them."""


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
        return centred(stretched(self.training.crops.mean(axis=0)), self.window, self.object_share)

    def summary(self) -> str:
        training, validation = self.training, self.validation
        return (
            f"{len(training.crops):,} crops and {len(training.backgrounds):,} backgrounds train a "
            f"{self.window[0]}x{self.window[1]} window; {len(validation.crops):,} and "
            f"{len(validation.backgrounds):,} more validate it."
        )

    def fingerprint(self) -> str:
        """A hash of everything that training sees, to tell whether a run's data has changed."""
        digest = hashlib.sha256(repr((self.window, self.object_share)).encode())
        for split in (self.training, self.validation):
            marked = sorted(split.labelled)
            digest.update(repr((len(split.backgrounds), marked)).encode())
            arrays: list[Image | Floats] = [split.crops, *split.backgrounds]
            arrays += (split.labelled[index] for index in marked)
            batches = [arrays[start : start + 100] for start in range(0, len(arrays), 100)]
            digest.update(b"".join(ordered_map(_hashed, batches)))
        return digest.hexdigest()


def _hashed(arrays: Sequence[Image | Floats]) -> bytes:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(repr(array.shape).encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.digest()


def built_in_dataset() -> Generator[Progress, None, Dataset]:
    """100 faces from Labeled Faces in the Wild, and photographs that show no one."""
    pieces = [Piece(None, [face]) for face in samples.lfw_faces()]
    for done, path in enumerate(samples.FACE_FREE, 1):
        grey = shrink_to(to_grey(load_image(path)), 640)
        pieces.append(Piece(path, backgrounds=[(grey, np.empty((0, 5)))]))
        yield Progress("Reading backgrounds", done, len(samples.FACE_FREE))
    training, validation = _held_out(pieces)
    return Dataset((24, 24), _joined(training), _joined(validation))


def load_dataset(source: DataSource) -> Generator[Progress, None, Dataset]:
    """Read a run's pictures. Files that cannot be used are left out, and named in `skipped`."""
    found = take_inventory(source)
    _raise_fatal(found.problems)
    material = yield from read_material(found)
    _raise_fatal(material.problems)
    skipped = [problem.message for problem in material.problems]
    training, validation = _held_out(material.pieces)
    held_out = {piece.picture for piece in validation}
    training += [piece for piece in material.corrections if piece.picture not in held_out]
    if count := sum(piece.picture in held_out for piece in material.corrections):
        skipped.append(f"the mistakes on {count:,} of the pictures, which are kept for validation")
    splits = _joined(training), _joined(validation)
    return Dataset(found.window, *splits, material.object_share, tuple(skipped))


def _raise_fatal(problems: Iterable[Problem]) -> None:
    for problem in problems:
        if problem.fatal:
            raise InputError(problem.message)


def _held_out(pieces: Sequence[Piece]) -> tuple[list[Piece], list[Piece]]:
    """Every sixth picture of each kind validates. A lone background has to serve on both sides."""
    with_objects = [piece for piece in pieces if piece.crops]
    without = [piece for piece in pieces if piece.backgrounds and not piece.crops]
    training: list[Piece] = []
    validation: list[Piece] = []
    for kind in (with_objects, without):
        for index, piece in enumerate(kind):
            (validation if index % 6 == 1 else training).append(piece)
    for side, other in ((validation, training), (training, validation)):
        if not any(piece.backgrounds for piece in side):
            lender = next(piece for piece in other if piece.backgrounds)
            side.append(Piece(None, backgrounds=lender.backgrounds))
    return training, validation


def _joined(pieces: Sequence[Piece]) -> Split:
    backgrounds = [background for piece in pieces for background in piece.backgrounds]
    return Split(
        np.stack([crop for piece in pieces for crop in piece.crops]),
        [grey for grey, _ in backgrounds],
        {index: boxes for index, (_, boxes) in enumerate(backgrounds) if len(boxes)},
    )
