"""The text files of OpenCV's trainer: `info.dat` for boxes and `bg.txt` for backgrounds."""

import re
from pathlib import Path

from facelab.errors import InputError
from facelab.files import write_text
from facelab.media.pictures import PICTURE_SUFFIXES
from facelab.training.data.box_table import relative_name
from facelab.training.data.collecting import Collector
from facelab.training.data.labels import Box, Labels
from facelab.training.data.text import content_lines, number

INFO_SUFFIXES = (".dat", ".txt", ".lst", ".info", ".idx")
# A name may hold spaces and digits, so it runs to the last picture suffix that numbers follow.
_ENDING = "|".join(map(re.escape, PICTURE_SUFFIXES))
_INFO_LINE = re.compile(rf"(.*(?:{_ENDING})[\"']?)\s+(\d+)(\s.*)?", re.IGNORECASE)


def _picture(name: str, listing: Path, found: Collector) -> Path:
    if len(name) > 1 and name[0] == name[-1] in "\"'":
        name = name[1:-1]
    return found.find.named(name, [listing.parent, Path.cwd()])


def is_info(path: Path) -> bool:
    try:
        return any(_INFO_LINE.fullmatch(line) for _, line in content_lines(path))
    except InputError:
        return False


def read_info(path: Path, found: Collector) -> None:
    for where, line in content_lines(path):
        with found.at(where):
            if not (parts := _INFO_LINE.fullmatch(line)):
                raise InputError("expected a picture, a count of boxes, and x y w h for each")
            picture = _picture(parts[1], path, found)
            values = [number(word) for word in (parts[3] or "").partition("#")[0].split()]
            if len(values) != 4 * (count := number(parts[2])):
                raise InputError(f"{count:g} boxes need {4 * count:g} numbers, not {len(values)}")
            if not values:
                found.add_picture(picture)
            for start in range(0, len(values), 4):
                x, y, w, h = values[start : start + 4]
                with found.at(where):
                    found.add(picture, Box(x, y, w, h))


def read_backgrounds(path: Path) -> Labels:
    """The pictures of a list such as `bg.txt`, with a problem for each line that fails."""
    found = Collector()
    for where, line in content_lines(path):
        with found.at(where):
            found.add_picture(_picture(line, path, found))
    return found.labels(None)


def write_info(path: Path, objects: dict[Path, list[tuple[int, int, int, int]]]) -> None:
    names = {picture: relative_name(picture, path) for picture in objects}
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
