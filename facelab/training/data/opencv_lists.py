"""The text files of OpenCV's trainer: `info.dat` for boxes and `bg.txt` for backgrounds."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from facelab.errors import InputError
from facelab.files import is_clutter, relative_names, write_text
from facelab.media.pictures import PICTURE_SUFFIXES
from facelab.parsing import filled_lines, number, place
from facelab.training.data.collecting import Collector
from facelab.training.data.labels import Box, Labels

INFO_SUFFIXES = (".dat", ".txt", ".lst", ".info", ".idx")
# A name may hold spaces and digits, so it runs to the last picture suffix that numbers follow.
_ENDING = "|".join(map(re.escape, PICTURE_SUFFIXES))
_INFO_LINE = re.compile(rf"(.{{0,4096}}(?:{_ENDING})[\"']?)\s+(\d+)(\s.*)?", re.IGNORECASE)


def is_info(path: Path) -> bool:
    return any(_INFO_LINE.fullmatch(line) for _, line in _lines(path) if line[0] != "#")


def read_info(path: Path, found: Collector) -> None:
    folders = [path.parent, Path.cwd()]
    for where, line in _lines(path):
        with _noting(where, line, found):
            if not (parts := _INFO_LINE.fullmatch(line)):
                raise InputError("expected a picture, a count of boxes, and x y w h for each")
            picture = found.find.named(_unquoted(parts[1]), folders)
            values = [number(word) for word in (parts[3] or "").partition("#")[0].split()]
            if len(values) != 4 * (count := number(parts[2])):
                raise InputError(
                    f"a count of {count:g} needs {4 * count:g} numbers after it, not {len(values)}"
                )
            if not values:
                found.add_picture(picture)
            for start in range(0, len(values), 4):
                x, y, w, h = values[start : start + 4]
                with found.at(where):
                    found.add(picture, Box(x, y, w, h))


def read_backgrounds(path: Path) -> Labels:
    """The pictures of a list such as `bg.txt`, with a problem for each line that fails."""
    found, folders = Collector(), [path.parent, Path.cwd()]
    for where, line in _lines(path):
        name = _unquoted(line)
        parts = name.replace("\\", "/").split("/")
        # A folder's listing, which is how these files are made, has all that in it.
        if not any(map(is_clutter, parts)) and parts[-1] != path.name:
            with _noting(where, line, found):
                found.add_picture(found.find.named(name, folders))
    return found.labels(None)


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    return ((place(path, count), line) for count, line in filled_lines(path, file_names=True))


def _noting(where: str, line: str, found: Collector) -> AbstractContextManager[None]:
    """A line that begins with # is a comment, unless it names a picture such as #1.jpg."""
    return suppress(InputError) if line[0] == "#" else found.at(where)


def _unquoted(name: str) -> str:
    return name[1:-1] if len(name) > 1 and name[0] == name[-1] in "\"'" else name


def write_info(path: Path, objects: dict[Path, list[tuple[int, int, int, int]]]) -> None:
    names = dict(zip(objects, map(relative_names(path.parent), objects), strict=True))
    if spaced := [name for name in names.values() if re.search(r"\s", name)]:
        raise InputError(
            f"{path}: OpenCV's tools cannot read a path with a space, such as {spaced[0]!r} "
            f"({len(spaced):,} in all). Rename them, or write a .vec file, which holds no names"
        )
    lines = []
    for picture, boxes in objects.items():
        name = "./" * names[picture].startswith("#") + names[picture]
        lines.append(" ".join(map(str, [name, len(boxes), *(v for box in boxes for v in box)])))
    write_text(path, "\n".join(lines) + "\n")
