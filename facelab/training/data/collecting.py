"""What the readers of all label formats share: finding pictures, and noting boxes and faults."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path, PureWindowsPath

from facelab.errors import InputError
from facelab.media.pictures import PICTURE_SUFFIXES
from facelab.training.data.labels import Box, Labels


def _loose(name: str) -> str:
    """Systems differ in letter case, and in whether an accent is a character of its own."""
    return unicodedata.normalize("NFKC", name).casefold().strip()


class Finder:
    """Turns the names in label files into the resolved paths of pictures."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, Path]] = {}
        self._real_folder = cache(Path.resolve)
        self._found: dict[tuple[str, tuple[Path, ...]], Path] = {}

    def named(self, name: str, folders: Sequence[Path]) -> Path:
        key = name, tuple(folders)
        if key not in self._found:
            self._found[key] = self._resolved(self._search(name, folders))
        return self._found[key]

    def with_stem(self, stem: str, folders: Sequence[Path]) -> Path | None:
        names = [_loose(stem) + suffix for suffix in PICTURE_SUFFIXES]
        for listing in map(self._listing, folders):
            if found := next(filter(None, map(listing.get, names)), None):
                return found.resolve()
        return None

    def _resolved(self, path: Path) -> Path:
        """Thousands of pictures share a few folders, which need resolving only once."""
        return path.resolve() if path.is_symlink() else self._real_folder(path.parent) / path.name

    def _search(self, name: str, folders: Sequence[Path]) -> Path:
        if not name:
            raise InputError("the picture's name is missing")
        if os.path.isfile(as_typed := folders[0] / name):  # noqa: PTH113 - see below
            return as_typed
        typed = PureWindowsPath(name)  # which takes both kinds of slash
        spellings = [name, typed.as_posix()]
        if typed.anchor:  # an absolute path may be from the machine where the labels were made
            spellings += ["/".join(typed.parts[start:]) for start in range(1, len(typed.parts))]
        for path in (folder / spelling for spelling in spellings for folder in folders):
            if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on an overlong name
                return path
            if found := self._listing(path.parent).get(_loose(path.name)):
                return found
        raise InputError(f"no picture named {name[:200]}")

    def _listing(self, folder: Path) -> dict[str, Path]:
        if folder not in self._listings:
            try:
                paths = sorted(path for path in folder.iterdir() if not path.is_dir())
            except (OSError, ValueError):
                paths = []
            self._listings[folder] = {_loose(path.name): path for path in paths}
        return self._listings[folder]


class Collector:
    """Gathers the boxes of every class from any number of files."""

    def __init__(self) -> None:
        self.find = Finder()
        self.problems: list[str] = []
        self._pictures: dict[Path, list[tuple[str, Box]]] = {}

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
        if box.w <= 0 or box.h <= 0:
            raise InputError(f"the box is empty ({box.w:g} by {box.h:g} pixels)")
        self._pictures.setdefault(picture, []).append(
            (unicodedata.normalize("NFC", label.strip()), box)
        )

    def classes(self) -> list[str]:
        return sorted({label for boxes in self._pictures.values() for label, _ in boxes if label})

    def labels(self, label: str | None) -> Labels:
        """The boxes of one class, with those of no class. Other objects are background."""
        pictures = {
            picture: tuple(box for name, box in boxes if label is None or name in ("", label))
            for picture, boxes in self._pictures.items()
        }
        return Labels(pictures, tuple(self.problems))
