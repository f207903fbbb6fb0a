"""What the readers of all label formats share: noting boxes and faults."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from facelab.errors import InputError
from facelab.files import loose
from facelab.media.pictures import picture_size
from facelab.parsing import number, require_utf8, tidy
from facelab.training.data.finding import Finder
from facelab.training.data.labels import Box, Labels

_SIZES_SAMPLED = 300


class _Entry(NamedTuple):
    label: str
    box: Box
    file: int  # in `Collector.files`


@lru_cache(maxsize=1024)
def class_name(text: str) -> str:
    return tidy(require_utf8(text))


def same_class(one: str, other: str) -> bool:
    """Apart from how it was typed. Single letters, such as A and a, may well be classes apart."""
    return one == other or (len(one) > 1 and loose(one).rstrip(".") == loose(other).rstrip("."))


def check_box(box: Box) -> Box:
    if box.w <= 0 or box.h <= 0:
        raise InputError(f"the box is empty ({box.w:g} by {box.h:g} pixels)")
    if box.w < 1 and max(abs(box.x), abs(box.y), box.h) <= 1:
        raise InputError("the numbers must be pixels, not shares of the picture")
    return box


class Collector:
    """Gathers the boxes of every class from any number of files."""

    def __init__(self) -> None:
        self.find = Finder()
        self.files: list[Path] = []  # the last is the one being read
        self.problems: list[str] = []
        self.doubtful = False
        self._pictures: dict[Path, list[_Entry]] = {}
        self._sizes: dict[Path, tuple[Path, object, object]] = {}

    @contextmanager
    def at(self, place: str = "") -> Iterator[None]:
        """Note bad input inside the block as a problem at `place`, and carry on after it."""
        try:
            yield
        except InputError as error:
            self.problems.append(f"{place}: {error}" if place else str(error))

    def add_picture(self, picture: Path) -> None:
        self._pictures.setdefault(picture, [])

    def add(self, picture: Path, box: Box, label: str = "") -> None:
        entry = _Entry(class_name(label), check_box(box), len(self.files))
        self._pictures.setdefault(picture, []).append(entry)

    def note_size(self, picture: Path, width: object, height: object) -> None:
        """The size at which the file being read says that it was labelled, if it says."""
        if width and height:
            self._sizes[picture] = self.files[-1], width, height

    def drop_resized(self) -> None:
        """Boxes no longer fit a picture that was resized or turned after it was labelled.

        Opening every picture is slow, so in a large set that waits until a sample shows one.
        """
        boxed = [picture for picture in self._sizes if self._pictures.get(picture)]
        if any(map(self._size_fault, boxed[:: len(boxed) // _SIZES_SAMPLED + 1])):
            for picture in boxed:
                if fault := self._size_fault(picture):
                    self.problems.append(fault)
                    del self._pictures[picture]

    def _size_fault(self, picture: Path) -> str | None:
        file, *stated = self._sizes[picture]
        with suppress(InputError):  # a bad picture is reported when its pixels are read
            (w, h), (width, height) = map(number, stated), picture_size(picture)
            if min(w, h) > 0 and max(abs(w - width), abs(h - height)) > 1:
                return (
                    f"{file}: it gives {picture.name} as {w:g}x{h:g}, but upright that is "
                    f"{width}x{height}; if it was not resized or turned since, correct the size"
                )
        return None

    def classes(self) -> list[str]:
        names = {entry.label for entries in self._pictures.values() for entry in entries}
        return sorted(names - {""})

    def labels(self, label: str | None) -> Labels:
        """The boxes of one class, with those of no class. Other objects are background."""
        pictures = {
            picture: tuple(e.box for e in _once(entries) if label is None or e.label in ("", label))
            for picture, entries in self._pictures.items()
        }
        return Labels(pictures, tuple(self.problems), tuple(self.files), self.doubtful)


def _once(entries: list[_Entry]) -> list[_Entry]:
    """Less what one file repeats of another, as a copy or COCO's file of keypoints does."""
    if not entries or entries[0].file == entries[-1].file:
        return entries
    first: dict[tuple[str, Box], int] = {}
    return [e for e in entries if first.setdefault((e.label, e.box), e.file) == e.file]
