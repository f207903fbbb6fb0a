"""What the user has opened: pictures to label, or crops that are ready to train on."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from facelab.arrays import Image
from facelab.errors import InputError
from facelab.files import files_in, real_paths
from facelab.gui.data.journal import Journal, Pictures, changes_between
from facelab.gui.data.storage import LabelFile, Shelf, fingerprint, why_not_write
from facelab.gui.widgets.words import counted
from facelab.media.pictures import PICTURE_SUFFIXES, load_image, picture_size
from facelab.training.data.editing import Document
from facelab.training.data.inventory import take_inventory
from facelab.training.data.labels import LABEL_FILE, Labels
from facelab.training.data.reading import read_labels, read_one_class
from facelab.training.data.source import DataSource
from facelab.training.data.vec import read_vec

KEPT_APART = "facelab keeps your changes apart, and brings them back whenever you open this."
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
    notice: str = ""  # a warning
    news: str = ""
    needs_backgrounds: bool = False
    window: tuple[int, int] | None = None  # that of a .vec file
    recovered: bool = False  # it opened with changes that `origin` lacks

    @property
    def edited(self) -> bool:
        return self.recovered or self.document.revision > 0

    @property
    def positives(self) -> Path | None:
        """Ask after the autosave has been flushed, since that may turn to the spare file."""
        if not self.file or not self.edited:
            return self.origin
        if not self.document.labelled_count:
            return None
        return self.folder if self.file.path == self.folder / LABEL_FILE else self.file.path

    def crop(self, number: int) -> Image:
        crop = self.crops[number]
        return load_image(crop) if isinstance(crop, Path) else crop


def open_collection(
    path: Path, label: str | None, as_crops: bool | None, window: tuple[int, int] | None
) -> Collection:
    """Unless told, it takes a folder of small pictures with no labels to hold crops.

    `window` is the shape of a `.vec` file's samples, needed only if they are not square.
    """
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.suffix.lower() == ".vec" and path.is_file():
        return _samples(path, window)
    if not path.is_dir():
        return _labelled(path, path.parent, path, label)
    own = path / LABEL_FILE
    collection = _labelled(path, path, own if own.exists() else path, label)
    if collection.positives or as_crops is False or (own.exists() and collection.notice):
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
    found = read_one_class(source, label)
    return (found.labels, (), None) if label is None and len(found.classes) < 2 else found


def _labelled(opened: Path, folder: Path, source: Path, label: str | None) -> Collection:
    """The labels of `source` with the user's earlier changes, and a safe place for new ones."""
    home = folder / LABEL_FILE
    known, obstacle = fingerprint(home), ""
    notes: list[str] = []
    news: list[str] = []
    classes: Sequence[str] = ()
    try:
        labels, classes, label = _read(source, label)
    except InputError as error:
        if source != home or opened != folder:
            raise
        labels, obstacle = Labels({}), f"{LABEL_FILE} could not be read ({error})."
    origin = opened if source == home else source
    shelf = Shelf(opened, label, classes)
    if (chosen := shelf.chosen) and chosen.is_file():
        known = fingerprint(chosen)
        labels, obstacle = read_labels(chosen), ""
        home = source = origin = chosen
        news.append(f"These labels are kept in {chosen}.")
    elif chosen:
        obstacle = f"{chosen}, where these labels were kept, is missing."

    journal = Journal(shelf.folder, labels.pictures)
    boxes = journal.recover()
    obstacle = obstacle or _obstacle(home, source, labels, boxes)
    if shelf.old_spare.exists() and not chosen:
        if obstacle and not shelf.folder.exists():
            boxes = read_labels(shelf.old_spare).pictures
        elif not obstacle:
            notes.append(
                f"Earlier changes, which could not be saved here, are in {shelf.old_spare}."
            )
    if changes := {} if boxes is labels.pictures else changes_between(labels.pictures, boxes):
        news.append(f"Your earlier changes to {counted(len(changes), 'picture')} are back.")
    notes += [f"Earlier changes in {path} could not be read." for path in journal.damaged]
    if obstacle:
        notes.append(f"{obstacle} It is left as it is. {KEPT_APART}")
    if labels.problems and source != home:
        notes.append(
            f"{len(labels.problems):,} entries were left out, such as: {labels.problems[0]}"
        )

    whole_folder = opened in (folder, folder / LABEL_FILE)
    listed = real_paths(files_in(folder, PICTURE_SUFFIXES)) if whole_folder else []
    reopened = source == home or opened == folder
    return Collection(
        opened,
        folder,
        Document(dict.fromkeys([*listed, *boxes]), boxes),
        LabelFile(shelf.spare if obstacle else home, known, reopened, shelf, journal),
        origin if labels.pictures else None,
        classes=classes,
        label=label,
        notice=" ".join(notes),
        news=" ".join(news),
        recovered=bool(changes),
    )


def _obstacle(home: Path, source: Path, labels: Labels, edited: Pictures) -> str:
    """Why changes cannot go to the label file `home`, if they cannot."""
    if source == home or not home.exists():
        return why_not_write(home, labels)
    with suppress(InputError):  # it may be just what an earlier edit of `source` wrote
        if not changes_between((there := read_labels(home)).pictures, edited):
            return why_not_write(home, there)
    return f"{home.parent.name} has a {LABEL_FILE} of its own."
