"""What the user has opened: pictures to label, or crops that are ready to train on."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from facelab.arrays import Image
from facelab.errors import InputError
from facelab.files import check_writable, files_in
from facelab.gui.data.storage import LabelFile, what_saving_would_lose
from facelab.media.pictures import PICTURE_SUFFIXES, load_image, picture_size
from facelab.training.data.editing import Document
from facelab.training.data.inventory import take_inventory
from facelab.training.data.labels import LABEL_FILE, Labels
from facelab.training.data.reading import label_classes, read_labels
from facelab.training.data.source import DataSource
from facelab.training.data.vec import read_vec

_LARGEST_CROP = 160  # pixels; unlabelled pictures no larger are taken to be crops
_SAMPLED = 50


@dataclass(eq=False)
class Collection:
    opened: Path
    folder: Path
    document: Document = field(default_factory=lambda: Document([], {}))
    file: LabelFile | None = None  # where changes go; None for crops
    origin: Path | None = None  # what training reads, until something is changed
    crops: Sequence[Path | Image] = ()
    crop_sizes: Sequence[tuple[float, float]] = ()  # of a few of them
    classes: Sequence[str] = ()
    label: str | None = None
    notice: str = ""
    needs_backgrounds: bool = False
    window: tuple[int, int] | None = None  # that of a .vec file

    @property
    def positives(self) -> Path | None:
        """Ask after the autosave has been flushed, since that may turn to the spare file."""
        if not self.file or not self.document.revision:
            return self.origin
        if not self.document.labelled_count:
            return None
        return self.folder if self.file.path == self.folder / LABEL_FILE else self.file.path

    def crop(self, number: int) -> Image:
        crop = self.crops[number]
        return load_image(crop) if isinstance(crop, Path) else crop


def open_collection(
    path: Path,
    spare: Path,
    label: str | None,
    as_crops: bool | None,
    window: tuple[int, int] | None,
) -> Collection:
    """Unless told, it takes a folder of small pictures with no labels to hold crops.

    `window` is the shape of a `.vec` file's samples, needed only if they are not square.
    """
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.suffix.lower() == ".vec" and path.is_file():
        return _samples(path, window)
    if not path.is_dir():
        return _labelled(path, path.parent, path, spare, label)
    own = path / LABEL_FILE
    collection = _labelled(path, path, own if own.exists() else path, spare, label)
    if collection.origin or as_crops is False or (own.exists() and collection.notice):
        return collection
    crops, paired = collection.document.pictures, False
    if any(path.glob("[nN]*/")):  # perhaps p/ beside n/
        found = take_inventory(DataSource((path,)))
        crops, paired = found.crops, bool(found.backgrounds)
    sizes = _sizes(crops)
    if sizes and (paired or as_crops or max(map(max, sizes)) <= _LARGEST_CROP):
        return Collection(
            path, path, origin=path, crops=crops, crop_sizes=sizes, needs_backgrounds=not paired
        )
    return collection


def _samples(path: Path, window: tuple[int, int] | None) -> Collection:
    try:
        samples = read_vec(path, window)
    except InputError:
        samples = read_vec(path, None)
    crops, window = list(samples), (samples.shape[2], samples.shape[1])
    return Collection(
        path, path.parent, origin=path, crops=crops, needs_backgrounds=True, window=window
    )


def _sizes(pictures: list[Path]) -> list[tuple[int, int]]:
    sizes = []
    for path in pictures[:: len(pictures) // _SAMPLED + 1]:
        with suppress(InputError):
            sizes.append(picture_size(path))
    return sizes


def _read(source: Path, label: str | None) -> tuple[Labels, Sequence[str], str | None]:
    """The labels of one class, all the classes if there are several, and the one that was taken."""
    if label is None:
        with suppress(InputError):  # most files have one class, and are read only once
            return read_labels(source), (), None
    classes = label_classes(source)
    label = label if label in classes else next(iter(classes), None)
    return read_labels(source, label), classes, label


def _labelled(
    opened: Path, folder: Path, source: Path, spare: Path, label: str | None
) -> Collection:
    own = folder / LABEL_FILE
    classes: Sequence[str] = ()
    obstacle = ""
    try:
        labels, classes, label = _read(source, label)
    except InputError as error:
        if source != own or opened != folder:
            raise
        obstacle = f"{LABEL_FILE} could not be read ({error})."
        labels = Labels({})
    obstacle = obstacle or _obstacle(own, source, labels)
    notice = ""
    if obstacle:
        if label:  # each class is edited apart
            spare = spare.with_stem(f"{spare.stem}-{classes.index(label)}")
        notice = f"{obstacle} It is left as it is: changes are kept in {spare}."
        notice += " “Keep labels elsewhere…” chooses another place."
        if spare.exists():
            source, labels = spare, read_labels(spare)
    elif labels.problems:
        notice = f"{len(labels.problems):,} entries were left out, such as: {labels.problems[0]}"
    elif spare.exists():
        notice = f"Earlier changes, which could not be saved in this folder, are in {spare}."
    boxes = labels.pictures
    listed = files_in(folder, PICTURE_SUFFIXES) if opened in (folder, own) else []
    pictures = [path.resolve() if path.is_symlink() else path for path in listed]
    document = Document(dict.fromkeys([*pictures, *boxes]), boxes)
    origin = (opened if source == own else source) if boxes else None
    file = LabelFile(spare if obstacle else own, spare)
    return Collection(opened, folder, document, file, origin, (), (), classes, label, notice)


def _obstacle(own: Path, source: Path, labels: Labels) -> str:
    """Why changes cannot go to the folder's own label file, if they cannot."""
    if own.exists() and source != own:
        return f"{own.parent.name} has a {LABEL_FILE} of its own."
    if own.exists() and (loss := what_saving_would_lose(own, labels)):
        return f"{LABEL_FILE} {loss}."
    if own.exists() and not os.access(own, os.W_OK):
        return f"{LABEL_FILE} is read-only."
    try:
        check_writable(own)
    except InputError:
        return f"The folder {own.parent.name} is read-only."
    return ""
