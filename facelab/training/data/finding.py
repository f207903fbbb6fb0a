"""Finding the picture that a label file names, however the name was spelled."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path, PureWindowsPath

from facelab.errors import InputError
from facelab.files import loose, real_path
from facelab.media.pictures import PICTURE_SUFFIXES
from facelab.parsing import require_utf8

_DEEPEST = 64  # folders in one name
_RANK = {suffix: rank for rank, suffix in enumerate(PICTURE_SUFFIXES)}


class Finder:
    """Gives resolved paths. It reads each folder once, and asks the disk nothing per picture."""

    def __init__(self) -> None:
        self._listings: dict[Path, _Listing] = {}
        self._places: dict[tuple[object, ...], list[_Listing]] = {}

    def named(self, name: str, folders: Sequence[Path]) -> Path:
        if not name:
            raise InputError("the picture's name is missing")
        # Only on Windows is a backslash sure to part folders.
        for spelling in dict.fromkeys((name, name.replace("\\", "/"))):
            head, slash, tail = spelling.rpartition("/")
            for listing in self._places_for(head + slash, folders):
                if found := listing.file(tail):
                    return found
        raise InputError(f"no picture named {require_utf8(name)[:200]}")

    def with_stem(self, stem: str, folders: Sequence[Path]) -> list[Path]:
        """The pictures of that name in the first folder that has any, the likeliest first."""
        for listing in self._places_for("", folders):
            if found := listing.pictures(stem):
                return found
        return []

    def _places_for(self, head: str, folders: Sequence[Path]) -> list["_Listing"]:
        if (key := (head, *folders)) not in self._places:
            typed = PureWindowsPath(head)
            # An absolute path may be from the machine where the labels were made.
            ends = range(1, len(typed.parts) + 1) if typed.anchor else ()
            heads = [head, *("/".join(typed.parts[start:]) for start in ends[:_DEEPEST])]
            places = (f / head for head in heads for f in folders if len(typed.parts) <= _DEEPEST)
            self._places[key] = [each for each in map(self._listing, places) if each.entries]
        return self._places[key]

    def _listing(self, folder: Path) -> "_Listing":
        if folder not in self._listings:
            actual = folder
            # Path.is_dir would raise on an overlong name.
            if not os.path.isdir(folder) and folder != folder.parent:  # noqa: PTH112
                actual = self._listing(folder.parent).subfolder(folder.name) or folder
            self._listings[folder] = _Listing(actual)
        return self._listings[folder]


class _Listing:
    def __init__(self, folder: Path) -> None:
        self._paths: dict[str, Path] = {}
        try:
            with os.scandir(folder) as entries:
                self.entries = {entry.name: entry for entry in entries}
            self._folder = real_path(folder)
        except (OSError, ValueError):
            self.entries = {}

    def file(self, name: str) -> Path | None:
        names = [name] if name in self.entries else self._by_name.get(loose(name), [])
        if len(names) > 1:
            raise InputError(f"{name} could be {' or '.join(sorted(names))}")
        return self._path(names[0]) if names and not self.entries[names[0]].is_dir() else None

    def subfolder(self, name: str) -> Path | None:
        names = self._by_name.get(loose(name), [])
        return self._path(names[0]) if len(names) == 1 else None

    def pictures(self, stem: str) -> list[Path]:
        found = self._by_stem.get(loose(stem), [])
        exact = [each for each in found if each[1] == stem]
        return [self._path(name) for _, _, name in sorted(exact or found)]

    def _path(self, name: str) -> Path:
        if name not in self._paths:
            path = self._folder / name
            self._paths[name] = real_path(path) if self.entries[name].is_symlink() else path
        return self._paths[name]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.entries:
            names.setdefault(loose(name), []).append(name)
        return names

    @cached_property
    def _by_stem(self) -> dict[str, list[tuple[int, str, str]]]:
        pictures: dict[str, list[tuple[int, str, str]]] = {}
        for name in self.entries:
            stem, dot, suffix = name.rpartition(".")
            if (rank := _RANK.get(dot + suffix.lower())) is not None:
                pictures.setdefault(loose(stem), []).append((rank, stem, name))
        return pictures
