"""Yes-or-no questions about a face, such as whether it smiles."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Floats, Image, Ints
from facelab.cascade.channels import PATCH
from facelab.cascade.forest import Frames, checked_forest, forest_sums
from facelab.cascade.loading import read_model_file
from facelab.cascade.model import Cascade
from facelab.cascade.model_file import cascade_entry, document_text, opened_document, read_cascade
from facelab.cascade.patches import cut_patches
from facelab.errors import InputError
from facelab.faces.locating import face_frames, shipped_locator
from facelab.faces.portraits import portraits
from facelab.files import RESOURCES, write_text

FORMAT, VERSION = "facelab-attribute", 1
_FOLDER = RESOURCES / "attributes"
_ZOOMS = np.array([0.97, 0.97, 1.03, 1.03])  # of the looks that are averaged; every second mirrored


class Region(NamedTuple):
    """A square of an aligned face, in face widths."""

    zoom: float
    drop: float = 0.0  # of its centre, below the face's

    def cut(self, pictures: Image, owners: Ints, faces: Frames, side: int = PATCH) -> Image:
        frames = faces.moved(np.tile([0, self.drop], (len(owners), 1)))
        return cut_patches(pictures, owners, frames.maps(self.zoom, side), (side, side))


@dataclass(frozen=True, eq=False)
class Attribute:
    name: str
    answers: tuple[str, str]  # in words, for a score below 0 and above it
    regions: tuple[Region, ...]
    trees: Cascade  # a stage for each region. The score is the mean of their sums less thresholds

    def __post_init__(self) -> None:
        checked_forest(self.trees, len(self.regions))
        if not all(0.2 <= zoom <= 2 and abs(drop) <= 1 for zoom, drop in self.regions):
            raise InputError("one of its regions is not on the face")

    @property
    def column(self) -> str:
        """Its heading in a table: never one of the detection's own."""
        return re.sub(r"\W+", "_", self.name) + "_score"

    def score(self, image: ArrayLike, boxes: ArrayLike, rolls: ArrayLike = 0.0) -> Floats:
        """(n,) for the faces in (n, 4) boxes: above 0 means yes. Each is aligned first."""
        faces = portraits(image, boxes, rolls)
        if not len(faces.pixels):
            return np.empty(0)
        return self.score_aligned(faces.pixels, face_frames(shipped_locator().locate(faces)))

    def score_aligned(self, pictures: Image, faces: Frames) -> Floats:
        """For one face frame in each of a stack of pictures."""
        count, looks = len(pictures), len(_ZOOMS)
        frames = faces.repeated(looks).moved(np.zeros((count * looks, 2)), np.tile(_ZOOMS, count))
        frames.flips[1::2] *= -1
        owners = np.repeat(np.arange(count), looks)
        patches = np.concatenate([region.cut(pictures, owners, frames) for region in self.regions])
        sums = forest_sums(self.trees, patches).reshape(-1, len(self.regions), count, looks)
        scores: Floats = np.diagonal(sums).mean(axis=(1, 2))
        return scores - float(np.mean([stage.threshold for stage in self.trees.stages]))


def shipped_attributes() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.json"))


def load_attribute(attribute: str | os.PathLike[str]) -> Attribute:
    """Open "smile", "glasses", "gender" or a file saved from the Train panel.

    "gender" predicts the label that its data set's annotators gave, not anyone's identity.
    """
    path = _FOLDER / f"{attribute}.json" if attribute in shipped_attributes() else Path(attribute)
    if not path.exists():
        names = ", ".join(shipped_attributes())
        raise InputError(f"{attribute}: no such file, and not a built-in attribute ({names})")
    return read_model_file(path, read_attribute)


def read_attribute(content: bytes) -> Attribute:
    with opened_document(content, {FORMAT: VERSION}) as document:
        no, yes = map(str, document["answers"])
        return Attribute(
            str(document["name"]),
            (no, yes),
            tuple(Region(float(zoom), float(drop)) for zoom, drop in document["regions"]),
            read_cascade(document),
        )


def save_attribute(path: Path, attribute: Attribute) -> None:
    write_text(path, attribute_json(attribute))


def attribute_json(attribute: Attribute) -> str:
    entries = {"name": attribute.name, "answers": attribute.answers, "regions": attribute.regions}
    return document_text(FORMAT, VERSION, entries | cascade_entry(attribute.trees))
